"""What a subject demands of its cases."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from gpuconform._types import as_case_text


@dataclass(frozen=True)
class Sizes:
    multiple_of: int = 1
    at_least: int = 0
    at_most: int = (1 << 63) - 1


def multiple_of(step: int, *, at_least: int = Sizes.at_least, at_most: int = Sizes.at_most) -> Sizes:
    """A need for whole tiles: needs={"k": multiple_of(32)}. 0 is a multiple too, unless `at_least` is more."""
    sizes = Sizes(*map(operator.index, (step, at_least, at_most)))
    if step < 1 or at_least < 0 or at_most // step * step < at_least:
        raise ValueError(f"no size is a multiple of {step} from {at_least} to {at_most}")
    return sizes


def between(lowest: int, highest: int) -> Sizes:
    """A need for sizes in a range, its ends included."""
    return multiple_of(1, at_least=lowest, at_most=highest)


def listing_of(needs: Mapping[str, object]) -> list[dict[str, Any]]:
    """As the greeting has them."""
    return [{"key": key, **_demand_of(key, need)} for key, need in needs.items()]


def _demand_of(key: str, need: object) -> dict[str, Any]:
    if isinstance(need, Sizes):
        return asdict(need)
    values = list(need) if isinstance(need, Iterable) and not isinstance(need, str) else [need]
    if not values or any(map(callable, values)):
        raise ValueError(f"needs: give {key} a list of values, multiple_of() or between()")
    texts = [as_case_text(value) for value in values]
    return {"one_of": sorted(texts) if isinstance(need, set | frozenset) else texts}
