"""Judges the calls that a model makes, on their real operands."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace, TracebackType
from typing import Any

import torch

from gpuconform._aten_calls import AtenCall, NotJudged, translator_of
from gpuconform._audit_findings import Findings
from gpuconform._interceptor import Interceptor, is_view, name_of
from gpuconform._judge import judge
from gpuconform._module_stack import ModuleStack
from gpuconform._result_shape import why_misshapen
from gpuconform._torch_settings import class_of
from gpuconform._types import precision_of
from gpuconform._verdict import Verdict


def audit(*, max_repeats: int | None = None, tolerances: str | None = None) -> "Audit":
    """Returns a context in which each call of an op that gpuconform has is judged. Print it afterwards.

    With `max_repeats`, only that many calls of one shape in one module are judged. `tolerances` is a file to lay over
    the built-in thresholds.
    """
    if max_repeats is not None and max_repeats < 1:
        raise ValueError(f"max_repeats is {max_repeats}; use 1 or more, or None to judge every call")
    judge("unary", torch.ones(1), torch.ones(1), fn="sign", tolerances=tolerances)  # a bad file is refused at once
    return Audit(max_repeats, tolerances)


class Audit(Findings):
    """It keeps no tensor, and changes none."""

    def __init__(self, max_repeats: int | None, tolerances: str | None) -> None:
        super().__init__()
        self._max_repeats = max_repeats
        self._tolerances = tolerances
        self._repeats: Counter[object] = Counter()
        self._modules = ModuleStack()
        self._interceptor = Interceptor(self._run)

    def __enter__(self) -> "Audit":
        self._modules.start()
        self._interceptor.__enter__()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._interceptor.__exit__(kind, error, traceback)
        self._modules.stop()

    def _run(self, operator: Any, positional: Sequence[Any], keywords: dict[str, Any]) -> Any:
        name = name_of(operator)
        translate = translator_of(name, keywords)
        if translate is None:
            if not is_view(operator):
                self.not_judged[name, "gpuconform has no such op"] += 1
            return operator(*positional, **keywords)
        given = _arguments_of(operator, positional, keywords)
        if why := self._why_left_out(name, given):
            self.not_judged[name, why] += 1
            return operator(*positional, **keywords)
        if operator._schema.is_mutable:  # it may overwrite its inputs
            given = {key: each.detach().clone() if torch.is_tensor(each) else each for key, each in given.items()}
        result = operator(*positional, **keywords)
        why_wrong = partial(why_misshapen, results=result, operator=operator, positional=positional, keywords=keywords)
        try:
            with torch.no_grad():
                for call in translate(SimpleNamespace(**given), result):
                    verdict = self._judged_in_any_shape(call, why_wrong)
                    self._add(name, replace(verdict, module=self._modules.current()))
        except (NotJudged, ValueError) as error:
            self.not_judged[name, str(error)] += 1
        return result

    def _why_left_out(self, name: str, given: dict[str, Any]) -> str | None:
        tensors = [each for each in given.values() if torch.is_tensor(each)]
        if any(not _is_plain(each, may_be_sparse=name in ("mm", "mv", "addmm", "addmv")) for each in tensors):
            return "its operands are no plain tensors"
        if name != "_int_mm" and not any(each.is_floating_point() for each in tensors):
            return "gpuconform has no such op on these types"
        if self._max_repeats is None:
            return None
        shapes = [(each.shape, each.dtype) if torch.is_tensor(each) else str(each) for each in given.values()]
        key = (self._modules.current(), name, *shapes)
        self._repeats[key] += 1
        return "its shape repeats in its module" if self._repeats[key] > self._max_repeats else None

    def _judged_in_any_shape(self, call: AtenCall, why_wrong: Callable[[Any], str | None]) -> Verdict:
        """judge() refuses a result of the wrong shape as it does a call in a form that it lacks."""
        try:
            return self._judged(call)
        except ValueError:
            if why := why_wrong(call.actual):
                return _failure_without_case(call, why)
            raise

    def _judged(self, call: AtenCall) -> Verdict:
        options: dict[str, Any] = {"arithmetic": _class_of(call), "tolerances": self._tolerances} | call.options
        verdict = judge(call.op, call.actual, *call.inputs, **options)
        if verdict.status != "fail":
            return verdict
        for arithmetic, why in _unannounced_classes(call):
            options |= {"arithmetic": arithmetic, "splits": 1}
            if other := judge(call.op, call.actual, *call.inputs, **options):
                return replace(other, reason=f"it meets only the class {arithmetic}: {why}")
        return verdict


def _precision_of(call: AtenCall) -> str | None:
    return precision_of(call.inputs[0].dtype)


def _class_of(call: AtenCall) -> str:
    return class_of(call.op, _precision_of(call), call.actual.device.type)


def _failure_without_case(call: AtenCall, why: str) -> Verdict:
    unmeasured = dict.fromkeys(("error", "threshold", "blind_spot", "bits", "cause"))
    precision = _precision_of(call) or str(call.inputs[0].dtype)
    return Verdict(call.op, precision, "", _class_of(call), "fail", why, evidence=f"  {why}\n", **unmeasured)


def _is_plain(tensor: Any, *, may_be_sparse: bool) -> bool:
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or tensor.is_meta or tensor.is_nested:
        return False
    return tensor.layout == torch.strided or (may_be_sparse and tensor.layout in (torch.sparse_coo, torch.sparse_csr))


def _unannounced_classes(call: AtenCall) -> list[tuple[str, str]]:
    """Those that PyTorch may use for this call, whatever its settings say."""
    if call.options.get("fn") in ("sqrt", "gelu") and call.actual.is_cpu:
        return [("fast_math", "PyTorch may take this function from a vector library")]
    if not call.op.startswith("conv_"):
        return []
    classes = []
    has_bias = call.options.get("bias") is not None or "old" in call.options
    if has_bias and call.actual.element_size() == 2:
        classes.append(("narrow_partials", "PyTorch may add the bias to a rounded result"))
    if max(call.options["stride"]) == 1 and max(call.options["dilation"]) == 1:
        why = "PyTorch does not say when it picks Winograd or FFT"
        classes.append(("fft", why))
        taps = max((call.actual if call.op == "conv_backward_filter" else call.inputs[1]).shape[2:])
        # Only cuDNN has it for 5 taps. Never with TF32, which would excuse errors of 1%, and was not seen in use.
        if taps == 3 or (taps == 5 and not call.actual.is_cpu):
            classes.append((f"winograd{taps}", why))
    return classes


def _arguments_of(operator: Any, positional: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    schema = operator._schema.arguments
    defaults = {argument.name: argument.default_value for argument in schema}
    return defaults | dict(zip((argument.name for argument in schema), positional, strict=False)) | keywords
