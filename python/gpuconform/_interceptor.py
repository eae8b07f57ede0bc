"""Gets at each call of a kernel that PyTorch makes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch._C import DispatchKey
from torch.utils._python_dispatch import TorchDispatchMode

from gpuconform._aten_calls import translator_of

_FUSED_LAYERS = ("aten::_transformer_encoder_layer_fwd", "aten::_native_multi_head_attention")


class Interceptor(TorchDispatchMode):  # type: ignore[misc]
    """It sits below autocast and autograd, and so sees what the kernels get."""

    supports_higher_order_operators = True

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        """Or torch.compile would give up on the model for good, and run it eagerly."""
        return True

    def __init__(self, run: Callable[[Any, Sequence[Any], dict[str, Any]], Any]) -> None:
        """`run` makes a call, given its operator and its arguments."""
        super().__init__()
        self._run = run

    def __torch_dispatch__(
        self, operator: Any, types: Any, positional: Sequence[Any] = (), keywords: dict[str, Any] | None = None
    ) -> Any:
        keywords = keywords or {}
        kernel = None if translator_of(name_of(operator), keywords) else _kernel_made_of_others(operator, positional)
        if kernel is None:
            return self._run(operator, positional, keywords)
        # Without this key, the view of a parameter would not require a gradient, and matmul would take another path.
        views = torch._C._SetExcludeDispatchKeyGuard(DispatchKey.ADInplaceOrView, not torch.is_inference_mode_enabled())
        with self, views:
            return operator._op_dk(getattr(DispatchKey, kernel), *positional, **keywords)


def name_of(operator: Any) -> str:
    return str(operator.name()).partition(".")[0].removeprefix("aten::")


def is_view(operator: Any) -> bool:
    return bool(getattr(operator, "is_view", False))  # one that takes a function, such as cond, has no schema


def _kernel_made_of_others(operator: Any, positional: Sequence[Any]) -> str | None:
    """The key of the kernel that the call would get, if that only calls other operators."""
    nested = [each for each in positional if torch.is_tensor(each) and each.is_nested]
    if any(each.layout != torch.strided for each in nested):
        return None
    # TransformerEncoder nests a padded batch, and these kernels then multiply its plain parts.
    if operator.name() in _FUSED_LAYERS or (nested and operator.name() == "aten::linear"):
        device = {"cpu": "CPU", "cuda": "CUDA"}.get(positional[0].device.type)
        return f"NestedTensor{device}" if device and nested else device
    if is_view(operator) or nested:
        return None
    # In inference mode, such operators as linear arrive whole. One with a kernel of its own must keep that.
    has_kernel = partial(torch._C._dispatch_has_kernel_for_dispatch_key, operator.name())
    if not torch._C._dispatch_has_kernel(operator.name()) or any(
        map(has_kernel, ("CPU", "CUDA", "CompositeExplicitAutograd"))
    ):
        return None
    return "CompositeImplicitAutograd" if has_kernel("CompositeImplicitAutograd") else None
