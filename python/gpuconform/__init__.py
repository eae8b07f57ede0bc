"""Tells whether numerical code computes the right numbers, and if not, why not."""

from importlib import import_module
from types import ModuleType

from gpuconform._case import Array, Case, Csr
from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._errors import DeviceAbsent, Unsupported
from gpuconform._judge import assert_conforms, judge
from gpuconform._needs import between, multiple_of
from gpuconform._serve import serve
from gpuconform._subjects import subject
from gpuconform._verdict import Verdict

__version__ = "0.2.0"
__all__ = [
    "Array",
    "Case",
    "Csr",
    "Cuda",
    "Device",
    "DeviceAbsent",
    "Unsupported",
    "Verdict",
    "assert_conforms",
    "between",
    "judge",
    "multiple_of",
    "serve",
    "subject",
]


def __getattr__(name: str) -> ModuleType:
    """So that gpuconform.torch needs no import of its own, and PyTorch none until then."""
    if name == "torch":
        return import_module("gpuconform.torch")
    raise AttributeError(f"module 'gpuconform' has no attribute {name!r}")
