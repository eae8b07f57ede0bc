"""The functions under test, and what they declare about themselves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import currentframe
from traceback import walk_stack
from types import FunctionType, ModuleType
from typing import Any, Literal, TypeVar, get_args

from gpuconform._needs import listing_of
from gpuconform._ops import Op, expect_op
from gpuconform._types import WIDE_TYPES, Precision, is_installed

Feature = Literal["out", "b_type", "layout", "scale", "bias_axis", "activation", "additive_mask", "weight_type"]
Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Subject:
    function: Callable[..., object]
    key: tuple[str, str, str]  # the name, the op and the precision
    traits: dict[str, Any]  # for the worker's greeting
    in_place: bool
    framework: str
    home: str | None  # the module whose import registered it


registered: list[Subject] = []


def subjects_of(module: ModuleType) -> list[Subject]:
    """Those that it has registered, under whatever name, and those whose functions it has imported."""
    return [each for each in registered if each.home == module.__name__ or functions_of(each, module)]


def functions_of(subject: Subject, module: ModuleType) -> list[object]:
    return [each for each in vars(module).values() if is_function_of(subject, each)]


def is_function_of(subject: Subject, candidate: object) -> bool:
    """Other decorators may have wrapped it since."""
    return candidate is subject.function or (
        isinstance(candidate, FunctionType) and is_function_of(subject, getattr(candidate, "__wrapped__", None))
    )


def _module_being_run() -> str | None:
    frames = (frame for frame, _ in walk_stack(currentframe()))
    return next((frame.f_globals.get("__name__") for frame in frames if frame.f_code.co_name == "<module>"), None)


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def subject(
    name: str,
    *,
    op: Op,
    precisions: Precision | Sequence[Precision] = WIDE_TYPES,
    features: Feature | Sequence[Feature] = (),
    needs: Mapping[str, object] | None = None,
    framework: Literal["numpy", "torch"] = "numpy",
    arithmetic: str = "ieee",
    splits: int = 16,
    repeatable: bool = False,
    atomics: bool = False,
    flush_to_zero: bool = False,
    may_lose_nan: bool = False,
    in_place: bool = False,
) -> Callable[[Function], Function]:
    """Registers the decorated function as the subject `name` for one op.

    It gets a case with a key such as `out` or `bias_axis` off its default only if `features` lists that key. The
    operands that such a key adds then come by name: `a_scale`, `b_scale`, `bias` and `attn_mask`.

    `needs` has the values that it takes of some keys: {"k": multiple_of(32), "trans": ["nt"]}. The cases of a tier are
    fitted to them. With framework="torch" the operands are tensors on the device, with the strides of the case.

    `arithmetic` is its class, such as "ieee" or "tf32", which decides the rule that it is held to; under
    "narrow_partials" it may split a sum into `splits` parts. `repeatable`
    promises the same bits on every run. `atomics` says that it adds with atomics, which flush subnormal floats to zero.
    `flush_to_zero` says that it may take any subnormal input, step or result for zero. `may_lose_nan` promises nothing
    for an element that a NaN or an infinity reaches.

    With `in_place`, the function answers for the whole output, as a BLAS routine does: it writes to its last operand,
    or returns what that is to hold. So it fails if it touches the triangle that syrk must leave alone.
    """
    expect_op(op)
    if in_place and op == "spgemm":
        raise ValueError("a function for spgemm does not get the output, so it cannot work in place")
    if framework not in ("numpy", "torch"):
        raise ValueError(f"{framework!r} is no framework that operands come in; use 'numpy' or 'torch'")
    types = _as_list(precisions)
    if missing := [name for name in types if not is_installed(name)]:
        raise ModuleNotFoundError(f"arrays of {missing[0]} need ml_dtypes; run: pip install ml_dtypes")
    if unknown := [name for name in _as_list(features) if name not in get_args(Feature)]:
        raise ValueError(f"{unknown[0]!r} is no feature; use some of {', '.join(get_args(Feature))}")
    traits = {
        "features": _as_list(features),
        "needs": listing_of(needs or {}),
        "class": arithmetic,
        "splits": splits,
        "repeatable": repeatable,
        "atomics": atomics,
        "flush_to_zero": flush_to_zero,
        "may_lose_nan": may_lose_nan,
    }

    def register(function: Function) -> Function:
        home = _module_being_run()
        for precision in types:
            key = (name, op, precision)
            # Two test modules may use one name.
            if any(each.key == key and each.home == home for each in registered):
                raise ValueError(f"the subject {name} already has a function for {op} in {precision}")
            registered.append(Subject(function, key, traits, in_place, framework, home))
        return function

    return register
