"""The answers to the client's requests. docs/protocol.md describes both."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, TypeAlias

from gpuconform._case import Case, Csr
from gpuconform._device import Device
from gpuconform._errors import BadResult, DeviceAbsent, Unsupported, headline, is_out_of_memory, with_traceback
from gpuconform._host_arrays import on_host
from gpuconform._libraries import describe_libraries
from gpuconform._memory import SharedMemory
from gpuconform._ops import FURTHER_OPERANDS, OPS_WITHOUT_BETA
from gpuconform._results import store_dense, store_sparse
from gpuconform._subjects import Subject, registered

PROTOCOL = 1

# The input families that a worker may be given. No subject reads their names, but the client needs the list.
FAMILIES = (
    *("signed", "positive", "ones", "large", "small", "nonfinite", "int8", "spike_a", "spike_b", "cross", "integers"),
    *("rounding", "rounding_sum", "powers", "subnormal", "underflow", "near_multiple", "special", "wide"),
    *("cancel", "ties", "negative", "shifted", "ascending", "peak", "masked", "lookup", "census", "all"),
)

Message: TypeAlias = dict[str, Any]


class Server:
    def __init__(self, device: Device, libraries: Sequence[ModuleType], memory_descriptor: int) -> None:
        self._device = device
        self._libraries = libraries
        self._subjects = {subject.key: subject for subject in registered}
        # Native code ignores NumPy's read-only flag, so subjects get a mapping that cannot be written.
        self._inputs = SharedMemory(memory_descriptor, writable=False)
        self._outputs = SharedMemory(memory_descriptor, writable=True)

    def greeting(self) -> Message:
        subjects = [dict(zip(("name", "op", "precision"), each.key, strict=True)) | each.traits for each in registered]
        facts = {"protocol": PROTOCOL, "gpu": self._device.is_gpu, "compiles": True}
        return {**facts, "families": FAMILIES, "subjects": subjects}

    def answer(self, request: Message) -> Message:
        if request["request"] == "open":
            return self._open(request["device"])
        try:
            return self._run(request)
        except Exception as error:
            return self._crash_if_poisoned(error) or _refusal(error)

    def _open(self, ordinal: int) -> Message:
        try:
            facts = self._device.open(ordinal)
            libraries = describe_libraries(self._libraries)
            return {"status": "ok", "device": facts, "devices": self._device.count, "libraries": libraries}
        except DeviceAbsent as error:
            return {"status": "absent", "reason": str(error)}
        except Exception as error:
            return {"status": "broken", "reason": headline(error)}

    def _run(self, request: Message) -> Message:
        case = Case(request["op"], request["precision"], request["case"], request["parameters"])
        subject = self._subjects[request["subject"], case.op, case.precision]
        described, size = {each["name"]: each for each in request["operands"]}, request["memory"]
        written = next((name for name, each in described.items() if each.get("role", "input") != "input"), None)
        written = written or list(described)[-1]
        output = self._outputs.view(described[written], case.dtype, size)
        operands = {name: self._inputs.view(each, case.dtype, size) for name, each in described.items()}
        if subject.in_place:
            operands[written] = output
        elif case.op in OPS_WITHOUT_BETA:
            del operands[written]

        if subject.framework == "torch":
            result = self._call_with_tensors(subject, case, operands, described, written, size)
        else:
            result = self._call(subject, case, operands)

        if isinstance(output, Csr):
            return {"status": "ok", "entries": store_sparse(result, output)}
        if not subject.in_place:
            store_dense(result, output, getattr(case, "fill", "full"))
        elif result is not None:
            store_dense(result, output, "full")
        return {"status": "ok"}

    def _call(self, subject: Subject, case: Case, operands: dict[str, Any]) -> object:
        further = {name: operands.pop(name) for name in FURTHER_OPERANDS.get(case.op, ()) if name in operands}
        result = subject.function(case, *operands.values(), **further)
        self._device.synchronize()
        return result

    def _call_with_tensors(
        self, subject: Subject, case: Case, views: dict[str, Any], described: Message, written: str, size: int
    ) -> object:
        from gpuconform._tensors import GuardedTensors  # PyTorch is optional

        tensors = GuardedTensors("cuda" if self._device.is_gpu else "cpu")
        operands, output = {}, None
        for name, view in views.items():
            if isinstance(view, Csr):
                operands[name] = tensors.upload_sparse(name, view)
            elif name == written:
                output = self._outputs.storage(described[name], view, size)
                operands[name] = tensors.upload_output(described[name], output)
            else:
                operands[name] = tensors.upload_input(
                    described[name], self._inputs.storage(described[name], view, size)
                )
        result = self._call(subject, case, operands)
        tensors.check()
        if output is not None:
            tensors.download_output(output)
        return None if result is None else on_host(result)

    # After an illegal address every later call fails, so the client must start a new process.
    def _crash_if_poisoned(self, error: Exception) -> Message | None:
        try:
            self._device.synchronize()
        except Exception as lasting:
            return {"status": "crash", "reason": f"{with_traceback(error)}the device is lost: {lasting}"}
        return None


def _refusal(error: Exception) -> Message:
    if isinstance(error, Unsupported):
        return {"status": "unsupported", "reason": str(error) or "the subject does not offer this case"}
    if is_out_of_memory(error):
        return {"status": "skipped", "reason": f"too little memory: {headline(error)}"}
    if isinstance(error, BadResult):
        return {"status": "fail", "reason": str(error), "cause": error.cause}
    return {"status": "fail", "reason": with_traceback(error)}
