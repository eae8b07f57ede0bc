"""Tells a result of the wrong shape from a call in a form that we lack."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only


def why_misshapen(
    actual: Any, results: Any, operator: Any, positional: Sequence[Any], keywords: dict[str, Any]
) -> str | None:
    """`actual` is one of the operator's `results`. PyTorch's meta device knows their shapes, and runs no kernel."""
    try:
        with torch._C._DisableTorchDispatch():
            positional, keywords = tree_map_only(torch.Tensor, lambda each: each.to("meta"), (positional, keywords))
            expected = operator(*positional, **keywords)
    except (RuntimeError, AssertionError):  # it lacks this form too
        return None
    for result, right in zip(tree_leaves(results), tree_leaves(expected), strict=False):
        if result is actual and result.shape != right.shape:
            return f"the result has the shape {tuple(result.shape)}, but its operands make it {tuple(right.shape)}"
    return None
