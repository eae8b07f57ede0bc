"""What a subject is given, and what it may return."""

import pytest

from conftest import Suite

GEMM = "gemm float m=3 n=2 k=4"
SPGEMM = "spgemm float m=1 k=1 n=1 density=1"


def test_operands_are_read_only_views_in_logical_shape_with_the_real_strides(suite: Suite) -> None:
    worker = suite.worker("""
        @gpuconform.subject("mine", op="gemm")
        def gemm(case, a, b, c):
            assert (case.m, case.trans, case.ld_pad, case.batch, case.dtype) == (3, "tn", 1, 1, np.float32)
            assert (a.shape, a.strides, b.strides) == ((3, 4), (20, 4), (4, 20))
            assert not any(operand.flags.writeable for operand in (a, b, c))
            return a @ b
    """)

    run = suite.run(worker, f"{GEMM} trans=tn ld_pad=1 offset=1")

    assert run.statuses == ["pass"], run.output


def test_a_sparse_operand_comes_as_stored(suite: Suite) -> None:
    worker = suite.worker("""
        @gpuconform.subject("mine", op="spmv")
        def spmv(case, a, x, y):
            assert a.shape == (case.k, case.m)
            assert a.is_canonical() == (case.columns == "sorted")
            dense = np.zeros(a.shape, case.dtype)
            dense[a.row_indices(), a.indices] = a.data
            return dense.T @ x
    """)

    run = suite.run(worker, *(f"spmv double m=9 k=5 trans=t density=0.5 columns={c}" for c in ("sorted", "reversed")))

    assert run.statuses == ["pass", "pass"], run.output


def test_images_have_the_same_axes_in_either_layout(suite: Suite) -> None:
    worker = suite.worker("""
        @gpuconform.subject("mine", op="conv_backward_filter")
        def gradient(case, x, dy, dw):
            windows = np.lib.stride_tricks.sliding_window_view(x, (case.r, case.s), axis=(2, 3))
            return np.einsum("ncpqrs,nkpq->kcrs", windows, dy)
    """)
    case = "conv_backward_filter float n=2 c=3 h=6 w=5 k=4 r=3 s=2"

    assert suite.run(worker, case, f"{case} layout=nhwc").statuses == ["pass", "pass"]


def test_a_subject_runs_in_the_precisions_and_class_that_it_declares(suite: Suite) -> None:
    worker = suite.worker("""
        def rounded(case, a, b, c):
            return a.astype(np.float16).astype(case.dtype) @ b

        gpuconform.subject("honest", op="gemm", precisions="float", arithmetic="tf32")(rounded)
        gpuconform.subject("boastful", op="gemm", precisions=["float"])(rounded)
    """)

    run = suite.run(worker, GEMM, "gemm double m=3 n=2 k=4")

    found = sorted((verdict["subject"], verdict["precision"], verdict["status"]) for verdict in run.verdicts)
    assert found == [("boastful", "float", "fail"), ("honest", "float", "pass")]


def test_registering_twice_is_refused(suite: Suite) -> None:
    run = suite.run(suite.worker("for _ in range(2): gpuconform.subject('mine', op='gemm')(print)"), GEMM)

    assert run.status == 2
    assert "the subject mine already has a function for gemm in float" in run.output


@pytest.mark.parametrize(
    ("case", "result", "complaint"),
    [
        (GEMM, "None", "the function returned None"),
        (GEMM, "np.ones(2, 'f4')", "has shape (2,), but the case needs (3, 2)"),
        (GEMM, "np.ones((3, 2))", "has dtype float64, but the case needs float32"),
        (SPGEMM, "np.ones((1, 1), 'f4')", "return something with indptr, indices and data"),
        (SPGEMM, "sparse(format='csc')", "has the format csc"),
        (SPGEMM, "sparse(shape=(1, 2))", "has shape (1, 2), but the case needs (1, 1)"),
        (SPGEMM, "sparse(data=[1.0])", "data has dtype float64, but the case needs float32"),
        (SPGEMM, "sparse(data=np.ones(1 << 22, 'f4'))", "has 4194304 entries"),
        (SPGEMM, "sparse(indptr=[1])", "indptr has shape (1,), but the case needs (2,)"),
        (SPGEMM, "sparse(indices=[0.5])", "indices has dtype float64"),
        (SPGEMM, "sparse(indices=[1 << 32])", "do not fit 32 bits"),
    ],
)
def test_what_is_no_result_of_the_case_fails(suite: Suite, case: str, result: str, complaint: str) -> None:
    worker = suite.worker(f"""
        from types import SimpleNamespace

        def sparse(**changes):
            return SimpleNamespace(**dict(indptr=[0, 1], indices=[0], data=np.ones(1, "f4")) | changes)

        gpuconform.subject("mine", op="{case.split()[0]}")(lambda *operands: {result})
    """)

    run = suite.run(worker, case)

    assert run.statuses == ["fail"]
    assert complaint in run.output


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("np.copyto(c, a @ a.T, where=wanted)", "pass"),
        ("return np.where(wanted, a @ a.T, c)", "pass"),
        ("c[...] = a @ a.T", "fail"),
        ("return a @ a.T", "fail"),
        ("np.copyto(c, a @ a.T, where=wanted); c[~wanted] += 0", "fail"),
    ],
)
def test_a_subject_that_works_in_place_must_leave_the_other_triangle_alone(
    suite: Suite, body: str, status: str
) -> None:
    worker = suite.worker(f"""
        @gpuconform.subject("mine", op="syrk", in_place=True)
        def syrk(case, a, c):
            wanted = np.tri(case.n, dtype=bool) if case.fill == "lower" else np.tri(case.n, dtype=bool).T
            {body}
    """)

    run = suite.run(worker, "syrk float n=4 k=3 fill=upper", "syrk double n=4 k=3 fill=lower ld_pad=1")

    assert run.statuses == [status, status], run.output
    assert ("alone, but it was written" in run.output) == (status == "fail")


def test_an_op_whose_function_does_not_get_the_output_cannot_work_in_place(suite: Suite) -> None:
    run = suite.run(suite.worker("gpuconform.subject('mine', op='spgemm', in_place=True)"), GEMM)

    assert run.status == 2
    assert "cannot work in place" in run.output


def test_the_row_ops_give_their_inputs_in_order_and_the_keys_that_follow_from_others(suite: Suite) -> None:
    worker = suite.worker("""
        @gpuconform.subject("mine", op="layer_norm", precisions="double")
        def norm(case, x, gamma, shift):
            return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + case.eps) * gamma + shift

        @gpuconform.subject("mine", op="attention", precisions="double", features="additive_mask")
        def attention(case, q, k, v, *, attn_mask=0):
            k, v = (each.repeat(case.heads // case.kv_heads, 1) for each in (k, v))
            weights = np.exp(case.scale * q @ k.swapaxes(2, 3) + attn_mask)
            return weights / weights.sum(3, keepdims=True) @ v

        @gpuconform.subject("mine", op="reduce", precisions="double")
        def argmax(case, x):
            return x.argmax(case.axis).astype(case.out_dtype)
    """)
    cases = [
        "layer_norm double m=3 n=9 ld_pad=1",
        "attention double heads=2 q_len=3 kv_len=9 d=5 layout=bshd",
        "attention double heads=6 kv_heads=2 q_len=3 kv_len=9 d=5 additive_mask=true",
        "reduce double m=3 n=9 fn=argmax",
    ]

    assert suite.run(worker, *cases).statuses == ["pass"] * len(cases)


def test_subjects_whose_names_differ_only_in_signs_get_a_dump_each(suite: Suite) -> None:
    worker = suite.worker("""
        for name in ("gemm", "gemm+"):
            gpuconform.subject(name, op="gemm")(lambda case, a, b, c: a @ b + 1)
    """)

    suite.run(worker, GEMM, flags=("--dump", str(suite.folder)))

    assert len(list(suite.folder.glob("*/actual.npy"))) == 2


@pytest.mark.parametrize(("version", "status"), [("2.11.0+cu130", "known_fault"), ("nightly", "fail")])
def test_a_known_fault_goes_by_the_numbers_of_a_version(suite: Suite, version: str, status: str) -> None:
    source = f"""
        import types
        tiles = types.ModuleType("tiles")
        tiles.__version__ = "{version}"
        gpuconform.subject("mine", op="gemm")(lambda case, a, b, c: a @ b + 1)
    """
    faults = suite.folder / "known.yaml"
    faults.write_text("faults: [{op: gemm, subject: mine, library: tiles, from: 2.0, reason: it adds 1}]")

    worker = suite.worker(source, "gpuconform.serve(libraries=[tiles])")
    run = suite.run(worker, "gemm float m=2 n=2 k=2", flags=("--known-faults", str(faults)))

    assert run.statuses == [status]
    assert ("'nightly' starts with no number" in run.output) == (status == "fail")
