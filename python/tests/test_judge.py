"""judge() and assert_conforms(), in this process."""

import signal
import subprocess
import sys
import threading

import ml_dtypes
import numpy as np
import pytest
from scipy import sparse

import gpuconform
from conftest import needed
from gpuconform._ops import INPUTS
from worked_calls import worked_calls

RANDOM = np.random.default_rng(1)
A, B = RANDOM.standard_normal((48, 200), np.float32), RANDOM.standard_normal((200, 32), np.float32)


def stored(value, dtype):
    if sparse.issparse(value):  # SciPy has no narrow types
        return gpuconform.Csr(value.indptr, value.indices, value.data.astype(dtype), value.shape)
    return value if isinstance(value, float) else value.astype(dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("op", INPUTS)
def test_a_right_result_passes_and_one_wrong_element_fails(op, dtype):
    call = worked_calls(dtype)[op]
    actual, inputs = stored(call.exact, dtype), [stored(each, dtype) for each in call.inputs]

    assert gpuconform.assert_conforms(op, actual, *inputs, **call.options).op == op

    values = actual.data if isinstance(actual, gpuconform.Csr) else actual
    values[np.unravel_index(np.abs(values.astype(float)).argmax(), values.shape)] *= dtype(1.125)
    assert gpuconform.judge(op, actual, *inputs, **call.options).status == "fail"


@pytest.mark.parametrize(
    ("dtype", "out"),
    [(ml_dtypes.float8_e4m3fn, ml_dtypes.bfloat16), (ml_dtypes.float8_e5m2, np.float32), (np.int8, np.int32)],
)
def test_products_of_8_bits(dtype, out):
    a, b = (4 * A).astype(dtype), (4 * B).astype(dtype)
    exact = a.astype(float) @ b.astype(float)

    assert gpuconform.judge("gemm", exact.astype(out), a, b)
    assert not gpuconform.judge("gemm", (a[:, 1:].astype(float) @ b[1:].astype(float)).astype(out), a, b)


def test_scales_a_bias_and_an_old_result():
    a, b = A.astype(ml_dtypes.float8_e4m3fn), B.astype(ml_dtypes.float8_e4m3fn)
    rows, columns, bias, old = np.abs(A[:, :1]), np.abs(B[:1]), B[1], A[:, :32]
    result = (2 * (a.astype(float) * rows) @ (b.astype(float) * columns) - old + bias).astype(np.float32)
    options = {"a_scale": rows, "b_scale": columns, "old": old, "alpha": 2, "beta": -1}

    assert "scale=vector" in gpuconform.assert_conforms("gemm", result, a, b, bias=bias, **options).case
    assert not gpuconform.judge("gemm", result, a, b, **options)


@pytest.mark.parametrize(
    "restrided",
    [
        np.asfortranarray,
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.repeat(3, axis=1)[:, ::3],
        lambda x: x.astype(">f4"),
        lambda x: np.frombuffer(b"x" + x.tobytes(), np.float32, offset=1).reshape(x.shape),
    ],
)
def test_strides_do_not_change_the_verdict(restrided):
    wrong = A @ B
    wrong[5, 7] += 0.01

    assert gpuconform.judge("gemm", *map(restrided, (A @ B, A, B)))
    assert "at [5, 7]" in gpuconform.judge("gemm", *map(restrided, (wrong, A, B))).evidence


@pytest.mark.parametrize(("left", "right"), [((3, 1, 5, 40), (2, 40, 4)), ((40,), (3, 40, 4)), ((2, 5, 40), (40,))])
def test_products_broadcast_as_matmul_does(left, right):
    a, b = RANDOM.standard_normal(left), RANDOM.standard_normal(right)

    assert gpuconform.judge("gemm", a @ b, a, b)
    assert not gpuconform.judge("gemm", (a @ b)[::-1], a, b)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_tensors_of_pytorch(torch, device, dtype):
    x = torch.randn(30, 70, dtype=getattr(torch, dtype), device=device, requires_grad=True).t()[::2]

    assert gpuconform.judge("softmax", x.float().softmax(-1).to(x.dtype), x)
    assert not gpuconform.judge("softmax", x.softmax(0), x)


def test_sparse_tensors_of_pytorch(torch, device):
    a, b = torch.from_numpy(A).to(device).relu().to_sparse(), torch.from_numpy(B).to(device)

    assert gpuconform.judge("spmm", a @ b, a, b)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_arrays_of_jax(dtype):
    x = needed("jax.numpy").asarray(A, dtype)

    assert gpuconform.judge("reduce", x.max(1), x, fn="max")
    assert not gpuconform.judge("reduce", x.min(1), x, fn="max")


def test_arrays_of_cupy():
    cupy = pytest.importorskip("cupy")
    a, b = cupy.asarray(A), cupy.asarray(B, order="F")
    csr = pytest.importorskip("cupyx.scipy.sparse").csr_matrix(a)

    assert gpuconform.judge("gemm", a @ b, a, b)
    assert gpuconform.judge("spmm", csr @ b, csr, b)
    assert not gpuconform.judge("gemm", a[:, 1:] @ b[1:], a, b)


def test_a_narrow_norm_may_have_its_weights_in_float():
    x, weight = A.astype(np.float16), B[:, 0]
    normalised = x / np.sqrt((x.astype(float) ** 2).mean(1, keepdims=True) + 1e-5)

    assert (
        "weight_type=float"
        in gpuconform.assert_conforms("rms_norm", (normalised * weight).astype(x.dtype), x, weight).case
    )
    assert not gpuconform.judge("rms_norm", (normalised * weight.astype(x.dtype)).astype(x.dtype), x, weight)


@pytest.mark.parametrize("axis", [None, (0, 2), -2])
def test_a_reduction_takes_its_axes_as_numpy_does(axis):
    x = A.reshape(6, 8, 200)

    assert gpuconform.judge("reduce", x.max(axis), x, fn="max", axis=axis)
    assert not gpuconform.judge("reduce", x.min(axis), x, fn="max", axis=axis)


def test_the_bias_of_a_product_with_a_vector():
    assert gpuconform.judge("gemm", A @ B[:, 0] + A[:, 0], A, B[:, 0], bias=A[:, 0])


def attended(q, k, v, *, normalises_first):
    """With the weights rounded to the type of the inputs, as kernels do."""
    scores = q.astype(float) @ k.astype(float).T / 8
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    before, after = (powers.sum(-1, keepdims=True), 1) if normalises_first else (1, powers.sum(-1, keepdims=True))
    return ((powers / before).astype(q.dtype).astype(float) @ v.astype(float) / after).astype(q.dtype)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_a_lost_chunk_of_a_long_context_shows(dtype):
    q, k, v = (RANDOM.standard_normal((length, 64)).astype(dtype) for length in (1, 32768, 32768))

    assert gpuconform.judge("attention", attended(q, k, v, normalises_first=False), q, k, v)
    assert not gpuconform.judge("attention", attended(q, k[:-128], v[:-128], normalises_first=False), q, k, v)


@pytest.mark.parametrize("normalises_first", [False, True])
@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize(("kinds", "size_of_q"), [(2, 1), (7, 3), (50, 1), (20000, 1e-3), (20000, 0.02), (20000, 4)])
def test_keys_that_are_alike_may_round_alike(dtype, normalises_first, kinds, size_of_q):
    q = (size_of_q * RANDOM.standard_normal((4, 64))).astype(dtype)
    k = np.resize(RANDOM.standard_normal((kinds, 64)), (20000, 64)).astype(dtype)

    gpuconform.assert_conforms("attention", attended(q, k, k, normalises_first=normalises_first), q, k, k)


def test_a_mask_of_booleans_broadcasts():
    call = worked_calls(np.float64)["attention"]

    assert gpuconform.judge("attention", call.exact, *call.inputs, attn_mask=np.tri(9, dtype=bool))
    assert not gpuconform.judge("attention", call.exact, *call.inputs, attn_mask=np.tri(9, k=1, dtype=bool))


def test_a_failure_reads_as_that_of_check(suite):
    files = {"a": A, "b": B, "actual": A[:, :-1] @ B[:-1]}
    for name, array in files.items():
        np.save(suite.folder / name, array)
    command = [suite.program, "check", "--case", "gemm float a=a.npy b=b.npy layout=row", "--actual", "actual.npy"]
    checked = subprocess.run(command, cwd=suite.folder, capture_output=True, text=True)

    with pytest.raises(AssertionError, match="likely cause: the last term") as raised:
        gpuconform.assert_conforms("gemm", files["actual"], A, B)
    assert str(raised.value).partition("\n")[2] in checked.stdout


def test_a_pass_states_its_figures():
    verdict = gpuconform.judge("gemm", A @ B, A, B)

    assert 0 < verdict.error <= verdict.threshold
    assert 0 < verdict.blind_spot < 1e-4
    assert verdict.bits > 20
    assert verdict.case == "gemm float m=48 n=32 k=200 layout=row"


def test_a_class_and_a_tolerances_file_loosen_the_rule(tmp_path):
    through_half = A.astype(np.float16).astype(np.float32) @ B.astype(np.float16).astype(np.float32)
    sines = np.sin(A) * np.float32(1 + 2**-18)
    (tmp_path / "mine.yaml").write_text("version: 1\nunary:\n  float: {sin: 100}\n")

    assert gpuconform.judge("gemm", through_half, A, B).cause == "inputs_rounded"
    assert gpuconform.judge("gemm", through_half, A, B, arithmetic="tf32")
    assert not gpuconform.judge("unary", sines, A, fn="sin")
    assert gpuconform.judge("unary", sines, A, fn="sin", tolerances=tmp_path / "mine.yaml")


def test_an_empty_result_has_not_passed():
    assert gpuconform.judge("gemm", A[:0] @ B, A[:0], B).status == "skipped"
    with pytest.raises(AssertionError, match="nothing was checked"):
        gpuconform.assert_conforms("gemm", A[:0] @ B, A[:0], B)


@pytest.mark.parametrize(
    ("op", "operands", "options", "words"),
    [
        ("gemm", (A @ B, A, B[1:]), {}, "^b: .*200 rows"),
        ("gemm", ((A @ B).T, A, B), {}, "^actual: its shape"),
        ("gemm", (A @ B, A, B.astype(float)), {}, "^b: it is double"),
        ("gemm", ((A @ B).astype(float), A, B), {}, "^actual: it is double"),
        ("gemm", (A @ B, A.astype(np.complex64), B), {}, "^a: it is complex64"),
        ("gemm", (A @ B, A, "text"), {}, "^b: "),
        ("gemm", (A @ B, A), {}, "takes actual and then a, b"),
        ("gemm", (A @ B, A, B), {"bias": B[:, 0]}, "^bias: "),
        ("gemm", (A @ B, A, B), {"beta": 1}, "give it as old"),
        ("gemm", (A @ B, A, B), {"old": A @ B}, "beta"),
        ("gemm", (A @ B, A, B), {"alhpa": 2}, "alhpa"),
        ("gemm", (A @ B, A, B), {"k": 100}, "100"),
        ("gemm", (A @ B, A, B), {"alpha": "1 beta=0"}, "one word or number"),
        ("matmul", (A @ B, A, B), {}, "no op"),
        ("spmm", (A @ B, A, sparse.csr_array(B[1:])), {}, "b"),
        ("softmax", (A, A), {"axis": 2}, "axis is 2"),
        ("rms_norm", (A, A, B[0]), {}, "^weight: "),
        ("attention", (A, A, A, B), {}, "^v: "),
    ],
)
def test_what_does_not_fit_is_named(op, operands, options, words):
    with pytest.raises(ValueError, match=words):
        gpuconform.judge(op, *operands, **options)


def test_the_callers_flushing_to_zero_does_not_reach_the_reference(torch):
    tiny = np.full(8, 1e-40, np.float32)
    torch.set_flush_denormal(True)
    try:
        verdict = gpuconform.judge("unary", np.zeros_like(tiny), tiny, fn="relu")
    finally:
        torch.set_flush_denormal(False)

    assert verdict.status == "fail"


def test_it_leaves_the_signals_alone():
    def caught_signals():
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1], 16) for line in status if line.startswith("SigCgt"))

    before = caught_signals()
    gpuconform.judge("gemm", A[:, 1:] @ B[1:], A, B)

    assert (caught_signals() ^ before) & ((1 << signal.SIGSYS) - 1) == 0


def test_other_threads_run_meanwhile():
    a = RANDOM.standard_normal((600, 600))
    product, is_judging = a @ a, threading.Event()
    seen = []

    def watch():
        is_judging.wait()
        seen.append(sys._current_frames()[threading.main_thread().ident].f_code.co_name)

    watcher = threading.Thread(target=watch)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # so that only a release of the lock lets the watcher in
    try:
        watcher.start()
        sys.setprofile(
            lambda frame, event, _: event == "return" and frame.f_code.co_name == "import_module" and is_judging.set()
        )
        gpuconform.judge("gemm", product, a, a)
    finally:
        sys.setprofile(None)
        sys.setswitchinterval(interval)
    watcher.join()

    assert seen == ["judge"]


def test_a_volume_of_one_plane_takes_three_strides() -> None:
    x = np.arange(50.0).reshape(1, 2, 1, 5, 5)
    weights = np.ones((1, 2, 1, 1, 1))
    right = x.sum(axis=1, keepdims=True)[..., ::2, ::2]
    assert gpuconform.judge("conv_forward", right, x, weights, stride=(1, 2, 2), pad=(0, 0, 0))
    assert not gpuconform.judge("conv_forward", right + 1, x, weights, stride=(1, 2, 2))


@pytest.mark.parametrize("steps", [0, 1])
def test_one_step_in_one_element_of_a_large_narrow_product_fails(steps: int) -> None:
    a, b = np.random.default_rng(1).normal(size=(2, 512, 512)).astype(ml_dtypes.bfloat16)
    exact = a.astype(float) @ b.astype(float)
    actual = exact.astype(ml_dtypes.bfloat16)
    nearest = np.argmin(np.where(abs(exact) > 1, abs(actual - exact), np.inf))  # far from a tie
    actual.view(np.uint16).flat[nearest] += steps
    assert gpuconform.judge("gemm", actual, a, b).passed == (steps == 0)


def test_spikes_that_cancel_in_one_element_count_in_the_blind_spot() -> None:
    random = np.random.default_rng(0)
    a, b = (random.choice([-1, 1], (2, 32, 65536)) * random.uniform(0.8, 1.2, (2, 32, 65536))).astype(np.float16)
    a[5, :2], b[7, :2] = (140, 140), (140, -140)
    exact = a.astype(float) @ b.T.astype(float)
    actual = exact.astype(np.float16)
    blind_spot = gpuconform.judge("gemm", actual, a, b.T).blind_spot
    actual[5, 7] += 1.1 * blind_spot * np.sqrt(np.mean(exact**2))
    assert not gpuconform.judge("gemm", actual, a, b.T).passed
