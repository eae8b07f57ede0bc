"""Small wrong subjects, and the causes that they get."""

import pytest

GEMM = "gemm float m=33 n=17 k=65"


def gemm_worker(suite, result, options=""):
    return suite.worker(f"""
        @gpuconform.subject("mine", op="gemm"{options})
        def gemm(case, a, b, c):
            half = np.float16
            flushed = np.where(abs(a) < np.finfo(a.dtype).tiny, 0, a)
            return ({result}).astype(case.dtype)
    """)


@pytest.mark.parametrize(
    ("result", "case", "cause"),
    [
        ("0 * (a @ b)", GEMM, "zeros"),
        ("0 * (a @ b)", f"{GEMM} data=int8", "zeros"),
        ("(a @ b).astype(half)", GEMM, "output_rounded"),
        ("(a @ b).astype(half)", f"{GEMM} data=large", "output_rounded"),
        ("(a @ b).astype(np.float32)", GEMM.replace("float", "double"), "output_rounded"),
        ("sum((np.outer(x, y).astype(half) for x, y in zip(a.T, b)), half(0))", GEMM, "narrow_accumulator"),
        ("np.where(np.isinf(a @ b), np.nan, a @ b)", f"{GEMM} data=nonfinite", "infinity_to_nan"),
        ("np.where(np.isinf(a @ b), np.nan, a @ b + 1)", f"{GEMM} data=nonfinite", None),
        ("flushed @ b", f"{GEMM} data=subnormal", "flush_to_zero"),
    ],
)
def test_a_product_gets_its_cause(suite, result, case, cause):
    (verdict,) = suite.run(gemm_worker(suite, result), case, flags=()).verdicts
    assert (verdict["status"], verdict["cause"]) == ("fail", cause)


def test_a_term_added_twice_is_not_taken_for_an_ignored_alpha_of_one_half(suite):
    worker = gemm_worker(suite, "2 * case.alpha * (a @ b)")
    (verdict,) = suite.run(worker, "gemm float m=33 n=17 k=1 alpha=0.5", flags=()).verdicts
    assert (verdict["status"], verdict["cause"]) == ("fail", None)


def test_a_bias_that_grows_with_the_sum_is_not_taken_for_cut_inputs(suite):
    worker = gemm_worker(suite, "(a @ b) * (1 - 2e-8 * np.count_nonzero(a, axis=1, keepdims=True))")
    (verdict,) = suite.run(worker, "gemm float m=3 n=3 k=32992 data=positive", flags=()).verdicts
    assert verdict["status"] == "fail"
    assert verdict["cause"] != "inputs_rounded"


def test_sorted_columns_are_named_where_a_spike_dwarfs_the_lost_terms(suite):
    worker = suite.worker("""
        @gpuconform.subject("mine", op="spmm")
        def spmm(case, a, b, c):
            in_order = np.logical_and.accumulate(np.diff(a.indices, prepend=-1) > 0)
            return (a.data * in_order) @ b[a.indices] + np.zeros((1, 1), case.dtype)
    """)
    run = suite.run(worker, "spmm float m=1 k=4 n=2557 density=1 columns=shuffled data=spike_a", flags=())
    assert run.verdicts[0]["cause"] == "sorted_columns_assumed"


def test_flushing_may_be_declared(suite):
    run = suite.run(gemm_worker(suite, "flushed @ b", ", flush_to_zero=True"), f"{GEMM} data=subnormal", flags=())
    assert run.statuses == ["pass"]
    assert run.verdicts[0]["blind_spot"] > 1


@pytest.mark.parametrize("combine", ["b.sum(axis=0) + np.zeros((2, 1))", "b[::-1].copy()"])
def test_the_width_taken_for_the_leading_dimension_reads_padding(suite, combine):
    worker = suite.worker(f"""
        @gpuconform.subject("mine", op="spmm")
        def spmm(case, a, b, c):
            right = b.sum(axis=0) + np.zeros((2, 1))
            b = np.lib.stride_tricks.as_strided(b, strides=(case.n * b.itemsize, b.itemsize))
            return np.where(np.isnan({combine}), {combine}, right)
    """)
    run = suite.run(worker, "spmm double m=2 k=2 n=1 density=1 layout=row ld_pad=1 data=ones", flags=())
    assert run.verdicts[0]["cause"] == "reads_padding"


@pytest.mark.parametrize(
    ("op", "result"), [("modulus", "x - np.trunc(x * (1 / y)) * y"), ("int_divide", "np.trunc(x * (1 / y))")]
)
def test_one_quotient_from_a_reciprocal_is_named(suite, op, result):
    worker = suite.worker(f"""
        @gpuconform.subject("mine", op="{op}")
        def divide(case, x, y):
            return {result}
    """)
    assert suite.run(worker, f"{op} float rule=trunc x=41 y=41", flags=()).verdicts[0]["cause"] == "reciprocal"


def test_padding_is_named_where_some_elements_read_only_the_wrong_values(suite):
    packed = "np.lib.stride_tricks.as_strided(b, strides=(b.itemsize, case.k * b.itemsize))"
    run = suite.run(gemm_worker(suite, f"a @ {packed}"), "gemm float m=9 n=30 k=9 ld_pad=1", flags=())
    assert run.verdicts[0]["cause"] == "reads_padding"


def attention_worker(suite, diagonal="case.kv_len - case.q_len", hiding="-np.inf", precision="float"):
    return suite.worker(f"""
        @gpuconform.subject("mine", op="attention", precisions="{precision}", features="additive_mask")
        def attention(case, q, k, v, attn_mask=0):
            is_hidden = np.arange(case.kv_len) > np.arange(case.q_len)[:, None] + {diagonal}
            scores = q.astype(float) @ k.swapaxes(-1, -2) * case.scale + attn_mask + np.where(is_hidden, {hiding}, 0)
            with np.errstate(invalid="ignore"):
                weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
            return (weights @ v / weights.sum(axis=-1, keepdims=True)).astype(case.dtype)
    """)


@pytest.mark.parametrize("additive_mask", ["false", "true"])
def test_the_wrong_corner_is_named_with_or_without_an_additive_mask(suite, additive_mask):
    case = f"attention float q_len=35 kv_len=131 d=32 mask=causal_end additive_mask={additive_mask}"
    assert suite.run(attention_worker(suite), case, flags=()).statuses == ["pass"]
    assert suite.run(attention_worker(suite, diagonal="0"), case, flags=()).verdicts[0]["cause"] == "wrong_corner"


def test_a_finite_mask_shows_on_wide_scores(suite):
    case = "attention float q_len=67 kv_len=67 d=32 mask=causal_end scale=1 data=wide"
    assert suite.run(attention_worker(suite), case, flags=()).statuses == ["pass"]
    assert suite.run(attention_worker(suite, hiding="-1e4"), case, flags=()).verdicts[0]["cause"] == "finite_mask"


@pytest.mark.parametrize(("precision", "cause"), [("float", "fast_math"), ("double", None)])
def test_fast_math_is_named_only_where_there_are_intrinsics(suite, precision, cause):
    worker = suite.worker("""
        @gpuconform.subject("mine", op="unary")
        def unary(case, x):
            return np.sin(x) + np.spacing(case.dtype.type(1))
    """)
    (verdict,) = suite.run(worker, f"unary {precision} fn=sin count=1000 data=small", flags=()).verdicts
    assert (verdict["status"], verdict["cause"]) == ("fail", cause)


def test_a_lost_last_key_is_not_taken_for_a_short_mask(suite):
    diagonal = "np.minimum(case.kv_len - case.q_len, case.kv_len - 2 - np.arange(case.q_len)[:, None])"
    worker = attention_worker(suite, diagonal, precision="half")
    cases = [f"attention half q_len=4 kv_len={kv_len} d=8 mask=causal_end" for kv_len in range(8000, 8020)]
    failures = [each for each in suite.run(worker, *cases, flags=()).verdicts if each["status"] == "fail"]
    assert failures
    assert {each["cause"] for each in failures} <= {"lost_key", None}


def test_a_cut_output_is_not_taken_for_a_loss_on_the_way(suite):
    pytest.importorskip("ml_dtypes")
    worker = suite.worker("""
        @gpuconform.subject("mine", op="softmax", precisions="bfloat16")
        def softmax(case, x):
            powers = np.exp(x.astype("f8") - x.astype("f8").max(case.axis, keepdims=True))
            y = (powers / powers.sum(case.axis, keepdims=True)).astype("f4")
            return (y.view("u4") >> 16).astype("u2").view(case.dtype)
    """)
    run = suite.run(worker, *(f"softmax bfloat16 m=1 n={n}" for n in (2, 3, 4, 5, 64)), flags=())
    assert {verdict["cause"] for verdict in run.verdicts} == {None, "output_cut"}


def test_a_sum_that_is_a_little_off_is_not_taken_for_a_cut_output(suite):
    worker = suite.worker("""
        @gpuconform.subject("mine", op="softmax", precisions="half")
        def softmax(case, x):
            total = np.exp(x.astype("f8")).sum(case.axis, keepdims=True) * (1 - 2.0**-11)
            return (x - np.log(total)).astype(case.dtype)
    """)
    run = suite.run(worker, *(f"softmax half m=1 n={n} log=true" for n in (100, 300)), flags=())
    assert {verdict["status"] for verdict in run.verdicts} == {"fail"}
    assert "output_cut" not in {verdict["cause"] for verdict in run.verdicts}
