"""The answers to the client's requests. docs/protocol.md describes both."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, TypeAlias

from gpuconform._case import Case, Csr
from gpuconform._device import Device
from gpuconform._errors import BadResult, DeviceAbsent, Unsupported, headline, is_out_of_memory, with_traceback
from gpuconform._libraries import describe_libraries
from gpuconform._memory import SharedMemory
from gpuconform._results import store_dense, store_sparse
from gpuconform._subjects import OPS_WITHOUT_BETA, registered

PROTOCOL = 1

# The input families that a worker may be given. No subject reads their names, but the client needs the list.
FAMILIES = (
    *("signed", "positive", "ones", "large", "small", "nonfinite", "int8", "spike_a", "spike_b", "cross", "integers"),
    *("rounding", "rounding_sum", "powers", "subnormal", "underflow", "near_multiple", "special", "wide"),
    *("cancel", "ties", "negative", "shifted", "ascending", "peak", "masked", "lookup", "census", "all"),
)

# A function gets these by name, in the cases that have them.
FURTHER_OPERANDS = {"gemm": ("a_scale", "b_scale", "bias"), "conv_forward": ("bias",), "attention": ("attn_mask",)}

Message: TypeAlias = dict[str, Any]


class Server:
    def __init__(self, device: Device, libraries: Sequence[ModuleType], memory_descriptor: int) -> None:
        self._device = device
        self._libraries = libraries
        # Native code ignores NumPy's read-only flag, so subjects get a mapping that cannot be written.
        self._inputs = SharedMemory(memory_descriptor, writable=False)
        self._outputs = SharedMemory(memory_descriptor, writable=True)

    def greeting(self) -> Message:
        subjects = [subject.listing for subject in registered.values()]
        return {"protocol": PROTOCOL, "gpu": self._device.is_gpu, "families": FAMILIES, "subjects": subjects}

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
        subject = registered[request["subject"], case.op, case.precision]
        described = request["operands"]
        written = next((i for i, each in enumerate(described) if each.get("role", "input") != "input"), -1)
        operands = {each["name"]: self._inputs.view(each, case.dtype, request["memory"]) for each in described}
        further = {name: operands.pop(name) for name in FURTHER_OPERANDS.get(case.op, ()) if name in operands}
        output = self._outputs.view(described[written], case.dtype, request["memory"])
        if subject.in_place:
            operands[described[written]["name"]] = output
        if case.op in OPS_WITHOUT_BETA:
            del operands[described[written]["name"]]

        result = subject.function(case, *operands.values(), **further)
        self._device.synchronize()

        if isinstance(output, Csr):
            return {"status": "ok", "entries": store_sparse(result, output)}
        if not subject.in_place:
            store_dense(result, output, getattr(case, "fill", "full"))
        elif result is not None:
            store_dense(result, output, "full")
        return {"status": "ok"}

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
    return {"status": "fail", "reason": str(error) if isinstance(error, BadResult) else with_traceback(error)}
