"""What judge() and the audit find."""

from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Verdict:
    """It is true if it has passed, and prints as the suite's verdicts do."""

    op: str
    precision: str
    case: str  # of the same shape on generated inputs, for --case; empty if the shapes do not fit together
    arithmetic: str  # the class that the result was held to
    status: str  # "pass", "fail", "reference_fault" or "skipped"
    reason: str  # what is wrong, or why nothing was checked; on a pass, a remark or nothing
    error: float | None  # the one that comes closest to its threshold, or lies furthest beyond it
    threshold: float | None
    blind_spot: float | None  # on a pass: the largest error that would have passed too, over the RMS of the result
    bits: float | None  # of the output's significand, that agree with the reference
    cause: str | None  # the id of a likely cause, such as "inputs_rounded"
    evidence: str  # indented lines
    module: str | None = None  # in an audit

    @property
    def passed(self) -> bool:
        """A skipped verdict has not."""
        return self.status == "pass"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        place = "" if self.module is None else f" in {self.module}"
        return f"{self.status}{place}: {self.case or self.op}\n{self.evidence.rstrip()}"
