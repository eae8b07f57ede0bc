"""The row ops in terms of a framework's calls."""

import numpy as np

from gpuconform._case import Array, Case
from gpuconform._errors import Unsupported
from gpuconform._framework import Framework, Tensor


def visible_keys(case: Case) -> Array:
    """For each query and key, whether the mask and the window leave it."""
    diagonal = np.arange(case.q_len)[:, None] + (case.kv_len - case.q_len if case.mask == "causal_end" else 0)
    keys = np.arange(case.kv_len)
    visible: Array = ((keys <= diagonal) | (case.mask == "none")) & (
        (keys > diagonal - case.window) | (case.window == 0)
    )
    return visible


class FrameworkRowOps:
    def __init__(self, framework: Framework) -> None:
        self._framework = framework

    def reduce(self, case: Case, x: Array) -> Array:
        result = self._framework.reduce(case.fn, self._framework.upload_factor(x), case.axis)
        return self._framework.download(result).astype(np.int32) if case.fn == "argmax" else self._stored(case, result)

    def scan(self, case: Case, x: Array) -> Array:
        return self._stored(case, self._framework.scan(self._framework.upload_factor(x), case.axis))

    def softmax(self, case: Case, x: Array) -> Array:
        if 0 in x.shape:
            raise Unsupported("a maximum of nothing is an error")
        return self._stored(case, self._framework.softmax(self._framework.upload_factor(x), case.axis, log=case.log))

    def layer_norm(self, case: Case, x: Array, weight: Array, bias: Array | None = None) -> Array:
        upload = self._framework.upload_factor
        return self._stored(
            case, self._framework.normalise(upload(x), upload(weight), None if bias is None else upload(bias), case.eps)
        )

    rms_norm = layer_norm

    def attention(self, case: Case, q: Array, k: Array, v: Array, attn_mask: Array | None = None) -> Array:
        upload = self._framework.upload_factor
        added = None if attn_mask is None else upload(attn_mask)
        return self._stored(case, self._framework.attend(case, upload(q), upload(k), upload(v), added))

    def unary(self, case: Case, x: Array) -> Array:
        function = self._framework.unary_functions().get(case.fn)
        if function is None:
            raise Unsupported(f"{self._framework.name} has no call for fn={case.fn}")
        return self._stored(case, function(self._framework.upload_factor(x)))

    def _stored(self, case: Case, result: Tensor) -> Array:
        """Rounds the result of inputs that had to be widened. One of any other wrong type is refused as it is."""
        values = self._framework.download(result)
        return values.astype(case.out_dtype) if values.dtype == np.float32 and case.dtype.itemsize == 2 else values
