"""The exceptions that mean something other than a failure, and the words for those that do."""

import traceback

# PyTorch, JAX and the CUDA libraries raise a RuntimeError, which only its text tells from a fault.
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "_status_alloc_failed")


class Unsupported(Exception):
    """Raised by a subject that does not offer a case. The message says why."""


class DeviceAbsent(Exception):
    """There is no such hardware, or no driver for it. Any other failure to open a device means that it is broken."""


class BadResult(Exception):
    """A subject returned something that is no result of its case, or wrote where it must not."""

    def __init__(self, reason: str, cause: str = "") -> None:
        super().__init__(reason)
        self.cause = cause


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, RuntimeError):
        return any(words in str(error).lower() for words in _OUT_OF_MEMORY)
    return isinstance(error, MemoryError)


def headline(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


def with_traceback(error: Exception) -> str:
    return headline(error) + "\n" + "".join(traceback.format_exception(error))
