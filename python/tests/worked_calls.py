"""A call of each op, with its result worked out in double by NumPy alone."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse, special


@dataclass
class WorkedCall:
    op: str
    exact: np.ndarray
    inputs: tuple
    options: dict = field(default_factory=dict)


def windows_of(x, r, s):
    return np.lib.stride_tricks.sliding_window_view(x, (r, s), axis=(2, 3))


def normalised(x, eps):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps)


def worked_calls(dtype) -> dict[str, WorkedCall]:
    random = np.random.default_rng(1)

    def draw(*shape):
        return random.standard_normal(shape).astype(dtype).astype(np.float64)

    a, b, row = draw(2, 24, 40), draw(40, 16), draw(40)
    holes = a[0] * (random.random((24, 40)) < 0.3)
    x, filters, dy = draw(2, 3, 8, 7), draw(4, 3, 3, 2), draw(2, 4, 6, 6)
    padded_dy = np.pad(dy, [(0, 0), (0, 0), (2, 2), (1, 1)])
    q, k, v = draw(2, 4, 9, 16), draw(2, 2, 9, 16), draw(2, 2, 9, 16)
    scores = np.where(np.tri(9, dtype=bool), q @ k.repeat(2, 1).swapaxes(2, 3) / 4, -np.inf)
    centred = a - a.mean(-1, keepdims=True)
    calls = [
        WorkedCall("gemm", a @ b, (a, b)),
        WorkedCall("syrk", a[0] @ a[0].T, (a[0],)),
        WorkedCall("spmv", holes @ row, (sparse.csr_array(holes), row)),
        WorkedCall("spmm", holes @ b, (sparse.csr_array(holes), b)),
        WorkedCall("spgemm", sparse.csr_array(holes @ b), (sparse.csr_array(holes), sparse.csr_array(b))),
        WorkedCall("conv_forward", np.einsum("ncpqrs,kcrs->nkpq", windows_of(x, 3, 2), filters), (x, filters)),
        WorkedCall(
            "conv_backward_data",
            np.einsum("nkhwrs,kcrs->nchw", windows_of(padded_dy, 3, 2), filters[..., ::-1, ::-1]),
            (dy, filters),
        ),
        WorkedCall("conv_backward_filter", np.einsum("ncpqrs,nkpq->kcrs", windows_of(x, 3, 2), dy), (x, dy)),
        WorkedCall("modulus", np.fmod(a, row), (a, row), {"rule": "trunc"}),
        WorkedCall("int_divide", np.abs(a) // 0.25, (np.abs(a), 0.25)),
        WorkedCall("reduce", a.sum(1), (a,), {"axis": 1}),
        WorkedCall("scan", a.cumsum(-1), (a,)),
        WorkedCall("softmax", special.softmax(a, 0), (a,), {"axis": 0}),
        WorkedCall("layer_norm", normalised(centred, 1e-3) * row + b[:, 0], (a, row, b[:, 0]), {"eps": 1e-3}),
        WorkedCall("rms_norm", normalised(a, 1e-3) * row, (a, row), {"eps": 1e-3}),
        WorkedCall("attention", special.softmax(scores, -1) @ v.repeat(2, 1), (q, k, v), {"mask": "causal"}),
        WorkedCall("unary", np.tanh(a), (a,), {"fn": "tanh"}),
    ]
    return {call.op: call for call in calls}
