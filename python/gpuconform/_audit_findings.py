"""What an audit has found, and its table."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from gpuconform._verdict import Verdict

_MOST_FAILURES_KEPT = 100  # of one op in one module
_MOST_FAILURES_SHOWN = 10


@dataclass
class Summary:
    """Of the judged calls of one op and type in one module."""

    calls: int = 0
    failures: int = 0
    worst: Verdict | None = None  # a failure if there is one, and else the closest to its threshold
    bits: float | None = None  # the fewest that a call kept
    remarks: set[str] = field(default_factory=set)

    def add(self, verdict: Verdict) -> None:
        self.calls += 1
        self.failures += not verdict.passed
        self.worst = verdict if self.worst is None else max(self.worst, verdict, key=_gravity_of)
        self.bits = min((bits for bits in (self.bits, verdict.bits) if bits is not None), default=None)
        if verdict.passed and verdict.reason:
            self.remarks.add(verdict.reason)


class Findings:
    def __init__(self) -> None:
        self.failures: list[Verdict] = []  # the first 100 of each summary
        self.summaries: dict[tuple[str, str, str], Summary] = {}  # by module, op and type, in the order of the calls
        self.not_judged: Counter[tuple[str, str]] = Counter()  # by PyTorch's operator and the reason
        self._cases: dict[str, None] = {}

    @property
    def calls_judged(self) -> int:
        return sum(summary.calls for summary in self.summaries.values())

    def assert_conforms(self) -> None:
        """Raises an AssertionError if a call has failed, or none was judged."""
        __tracebackhide__ = True  # for pytest
        if self.failures or not self.summaries:
            raise AssertionError(str(self))

    def write_cases(self, path: str | os.PathLike[str]) -> None:
        """Writes each shape that was judged, for gpuconform --cases."""
        Path(path).write_text("".join(f"{case}\n" for case in self._cases if case))

    def __str__(self) -> str:
        remarks = [
            f"  {module}, {op}: {remark}"
            for (module, op, _), summary in self.summaries.items()
            for remark in sorted(summary.remarks)
        ]
        left_out = [f"  {count:>7,}  {name}: {why}" for (name, why), count in self.not_judged.most_common()]
        worst = [each.worst for each in self.summaries.values() if each.failures]
        failures = [str(verdict) for verdict in worst[:_MOST_FAILURES_SHOWN]]
        sections = {"Passed with a remark": remarks, "Not judged": left_out, "Failures, the first of them": failures}
        parts = [self._table(), *("\n".join([f"{title}:", *lines]) for title, lines in sections.items() if lines)]
        return "\n\n".join([*filter(None, parts), self._last_line()])

    def _add(self, operator: str, verdict: Verdict) -> None:
        if verdict.status == "skipped":
            self.not_judged[operator, verdict.reason] += 1
            return
        summary = self.summaries.setdefault((verdict.module or "", verdict.op, verdict.precision), Summary())
        summary.add(verdict)
        self._cases[verdict.case] = None
        if not verdict.passed and summary.failures <= _MOST_FAILURES_KEPT:
            self.failures.append(verdict)

    def _table(self) -> str:
        rows = [["module", "op", "type", "class", "calls", "worst error", "threshold", "bits kept", "failures"]]
        for key, each in self.summaries.items():
            assert each.worst is not None
            figures = [_shown(each.worst.error, ".1e"), _shown(each.worst.threshold, ".1e"), _shown(each.bits, ".1f")]
            rows.append([*key, each.worst.arithmetic, f"{each.calls:,}", *figures, f"{each.failures:,}"])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows) if self.summaries else ""

    def _last_line(self) -> str:
        failed = sum(summary.failures for summary in self.summaries.values())
        outcome = "FAILED" if failed else "PASSED" if self.summaries else "NOTHING CHECKED"
        left_out = self.not_judged.total()
        return f"{outcome}: calls judged: {self.calls_judged:,}; failed: {failed:,}; not judged: {left_out:,}."


def _gravity_of(verdict: Verdict) -> tuple[bool, float]:
    return not verdict.passed, (verdict.error or 0) / verdict.threshold if verdict.threshold else 0


def _shown(number: float | None, style: str) -> str:
    return "-" if number is None else format(number, style)
