"""Subjects in narrow types, and the features that they opt in to."""

import re
import subprocess

import pytest

from conftest import Suite

pytest.importorskip("ml_dtypes")

LINEAR = """
    def linear(case, a, b, c, a_scale=np.float32(1), b_scale=np.float32(1), bias=None):
        sums = (a.astype("f4") @ b.astype("f4")) * np.reshape(a_scale, (-1, 1)) * b_scale
        if bias is not None:
            sums += bias.astype("f4").reshape((-1, 1) if case.bias_axis == "m" else (1, -1))
        return (np.maximum(sums, 0) if case.activation == "relu" else sums).astype(case.out_dtype)
"""


def test_operands_come_in_their_own_types_and_the_further_ones_by_name(suite: Suite) -> None:
    worker = suite.worker("""
        @gpuconform.subject("mine", op="gemm", precisions="e4m3", features=["out", "b_type", "scale", "bias_axis"])
        def gemm(case, a, b, c, *, a_scale, b_scale, bias):
            found = [(each.dtype.name, each.shape) for each in (a, b, c, a_scale, b_scale, bias)]
            raise gpuconform.Unsupported(str(found))
    """)

    run = suite.run(worker, "gemm e4m3 m=3 n=200 k=300 b_type=e5m2 out=half scale=block bias_axis=n")

    factors = [("float8_e4m3fn", (3, 300)), ("float8_e5m2", (300, 200)), ("float16", (3, 200))]
    further = [("float32", (3, 3)), ("float32", (3, 2)), ("float16", (200,))]
    assert run.verdicts[0]["reason"] == str(factors + further)


def test_a_subject_gets_only_the_features_that_it_lists(suite: Suite) -> None:
    worker = suite.worker(f"""{LINEAR}
    for name, features in dict(plain=[], fused=["bias_axis", "activation", "scale", "layout"]).items():
        gpuconform.subject(name, op="gemm", precisions=["bfloat16", "e4m3"], features=features)(linear)
    """)
    plain = "gemm bfloat16 m=5 n=4 k=33"
    fused = [f"{plain} bias_axis=m activation=relu", "gemm e4m3 m=5 n=4 k=33 layout=row scale=vector bias_axis=n"]

    run = suite.run(worker, plain, *fused)

    assert set(run.statuses) == {"pass"}, run.output
    assert sorted(verdict["subject"] for verdict in run.verdicts) == ["fused", "fused", "fused", "plain"]


@pytest.mark.parametrize(
    ("case", "change", "cause"),
    [
        ("gemm half m=9 n=9 k=33 bias_axis=n", "case.bias_axis = 'm'", "wrong_bias"),
        (
            "gemm e4m3 m=9 n=9 k=33 scale=vector",
            "more = dict(a_scale=more['b_scale'], b_scale=more['a_scale'])",
            "wrong_scale",
        ),
        ("gemm half m=9 n=9 k=33 activation=relu", "case.activation = 'none'", "wrong_activation"),
    ],
)
def test_a_wrong_epilogue_is_named(suite: Suite, case: str, change: str, cause: str) -> None:
    worker = suite.worker(f"""{LINEAR}
    @gpuconform.subject("mine", op="gemm", precisions=["half", "e4m3"], features=["bias_axis", "activation", "scale"])
    def wrong(case, a, b, c, **more):
        {change}
        return linear(case, a, b, c, **more)
    """)

    (verdict,) = suite.run(worker, case).verdicts

    assert (verdict["status"], verdict["cause"]) == ("fail", cause)


def test_a_result_in_the_accumulators_type_is_refused(suite: Suite) -> None:
    worker = suite.worker("""
        gpuconform.subject("mine", op="gemm", precisions="half")(lambda case, a, b, c: a.astype("f4") @ b)
    """)

    run = suite.run(worker, "gemm half m=3 n=2 k=4")

    assert run.statuses == ["fail"]
    assert "has dtype float32, but the case needs float16" in run.output


# Their right results have the bits that the output is filled with.
@pytest.mark.parametrize("case", ["gemm e4m3 out=e4m3 a=nan b=1", "gemm int8 a=1 b=1 alpha=2141562277"])
def test_an_unwritten_output_is_noticed_in_a_type_without_spare_bits(suite: Suite, case: str) -> None:
    worker = suite.worker("""
        def idle(case, a, b, c):
            pass

        def right(case, a, b, c):
            c[...] = (case.alpha * a.astype("f8") @ b.astype("f8")).astype(c.dtype)

        for each in (idle, right):
            declared = dict(op="gemm", precisions=["e4m3", "int8"], features="out", in_place=True)
            gpuconform.subject(each.__name__, **declared)(each)
    """)

    run = suite.run(worker, case)

    assert [(each["subject"], each["status"]) for each in run.verdicts] == [("idle", "fail"), ("right", "pass")]
    assert run.verdicts[0]["cause"] == "never_written"


def test_an_unknown_feature_is_refused(suite: Suite) -> None:
    run = suite.run(suite.worker("gpuconform.subject('mine', op='gemm', features='bias')"), "gemm float m=1 n=1 k=1")

    assert run.status == 2
    assert "'bias' is no feature" in run.output


def test_a_worker_asks_for_every_family(suite: Suite) -> None:
    refusal = subprocess.run([suite.program, "--case", "gemm half data=?"], capture_output=True, text=True).stderr
    worker = suite.worker("from gpuconform._server import FAMILIES; raise SystemExit(', '.join(FAMILIES))", "")

    assert re.search(r"\(choices: (.*)\)", refusal)[1] in suite.run(worker).output


def test_attention_that_holds_anything_in_half_fails_where_half_has_no_room(suite: Suite) -> None:
    worker = suite.worker("""
        def attention_with(narrowed):
            def held(name, values):
                return values.astype(np.float16 if name == narrowed else np.float32).astype(np.float32)

            def attention(case, q, k, v):
                scores = held("q", q) @ held("k", k).T * np.float32(case.scale)
                weights = np.exp(scores - scores.max(-1, keepdims=True))
                return held("sum", weights @ held("v", v)) / weights.sum(-1, keepdims=True)

            return lambda case, q, k, v: attention(case, q[0, 0], k[0, 0], v[0, 0])[None, None].astype(case.out_dtype)

        def subject(name, **options):
            return gpuconform.subject(name, op="attention", features=["out"], **options)

        np.seterr(all="ignore")
        for name in ("nothing", "q", "k", "v", "sum"):
            subject(name, precisions=["half", "bfloat16"])(attention_with(name))
        subject("declared", precisions="half", arithmetic="narrow_partials")(attention_with("sum"))
    """)
    shape = "q_len=8 kv_len=256 d=64"
    types = ("half", "half out=bfloat16", "bfloat16")

    run = suite.run(worker, *(f"attention {t} {shape} data={data}" for t in types for data in ("small", "shifted")))

    failed = {(verdict["precision"], verdict["subject"]) for verdict in run.verdicts if verdict["status"] == "fail"}
    assert failed == {("half", "sum"), *(("bfloat16", name) for name in ("q", "k", "v", "sum"))}, run.output


def test_narrow_steps_may_underflow_in_half_on_their_way_to_bfloat16(suite: Suite) -> None:
    worker = suite.worker("""
        def rms_norm(case, x, weight):
            wide = x.astype("f4")
            z = wide / np.sqrt((wide * wide).mean(-1, keepdims=True) + np.float32(case.eps))
            return (weight * z.astype(x.dtype)).astype(case.out_dtype)

        for name in ("ieee", "narrow_partials"):
            gpuconform.subject(name, op="rms_norm", precisions="half", features=["out"], arithmetic=name)(rms_norm)
    """)

    run = suite.run(worker, "rms_norm half m=108 n=106 out=bfloat16 data=peak")

    assert {each["subject"]: each["status"] for each in run.verdicts} == {"ieee": "fail", "narrow_partials": "pass"}
