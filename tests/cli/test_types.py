"""Narrow types in each command."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from conftest import cases, gpuconform, recorded

ml_dtypes = pytest.importorskip("ml_dtypes")

DTYPES = {
    "half": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
}
FUSED = "gemm bfloat16 m=20 n=9 k=70 layout=row bias_axis=n"


def check(case, *flags):
    return gpuconform("check", "--case", case, "--actual", "c.npy", *flags)


@pytest.fixture
def cutting_worker(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "python"))
    Path("w.py").write_text("""import gpuconform, numpy as np, sys
@gpuconform.subject("mine", op="gemm", precisions="bfloat16", features=["layout", "bias_axis"])
def gemm(case, a, b, c, bias=0):
    sums = a.astype("f4") @ b.astype("f4") + bias
    return (sums if "right" in sys.argv else (sums.view("u4") & 0xFFFF0000).view("f4")).astype(case.out_dtype)
gpuconform.serve()
""")
    return shlex.join([sys.executable, "w.py"])


@pytest.mark.parametrize("name", DTYPES)
def test_check_reads_every_bit_pattern_as_ml_dtypes_does(name):
    width = np.dtype(DTYPES[name]).itemsize
    patterns = np.arange(256**width).astype(f"u{width}").view(DTYPES[name]).reshape(-1, 1)
    np.save("a.npy", patterns)
    np.save("c.npy", patterns.astype(np.float32))
    assert check(f"gemm {name} out=float a=a.npy b=1").status == 0

    np.save("c.npy", np.roll(patterns, 1).astype(np.float32))
    assert check(f"gemm {name} out=float a=a.npy b=1").status == 1


@pytest.mark.parametrize("name", ["half", "bfloat16"])
def test_check_holds_a_users_product_to_its_last_bit(name):
    random = np.random.default_rng(1)
    a, b = (random.standard_normal(shape).astype(DTYPES[name]) for shape in ((32, 512), (512, 32)))
    np.save("a.npy", a)
    np.save("b.npy", b)
    case = f"gemm {name} a=a.npy b=b.npy"

    def product(part):
        return (a[:, part].astype("f4") @ b[part].astype("f4")).astype(DTYPES[name])

    np.save("c.npy", product(slice(None)))
    assert check(case).status == 0

    np.save("c.npy", product(slice(256)) + product(slice(256, None)))
    assert json.loads(check(case, "--json").out)["cause"] == "narrow_partials"
    assert check(case, "--class", "narrow_partials", "--splits", "2").status == 0


def test_check_refuses_a_result_of_a_wider_type():
    np.save("c.npy", np.float32([[0.1]]))
    run = check("gemm half a=1 b=0.1")
    assert (run.status, "round the array to half" in run.err) == (2, True)


def test_a_dump_holds_the_further_operands_and_fails_check(cutting_worker):
    run = recorded("--worker", cutting_worker, *cases(FUSED), "--dump", "d")
    assert run.verdicts[0]["cause"] == "output_cut"
    (folder,) = Path("d").iterdir()
    case = f"gemm bfloat16 layout=row bias_axis=n a={folder}/a.npy b={folder}/b.npy bias={folder}/bias.npy"
    assert gpuconform("check", "--case", case, "--actual", f"{folder}/actual.npy").status == 1
    assert gpuconform("check", "--case", case, "--actual", f"{folder}/expected.npy").status == 0


def test_a_failure_on_files_is_diagnosed_with_reruns_at_other_sizes(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "python"))
    Path("w.py").write_text("""import gpuconform, numpy as np
@gpuconform.subject("mine", op="gemm", precisions="e4m3")
def gemm(case, a, b, c):
    return (a.astype("f4") @ b.astype("f4") + np.sin(np.arange(case.n))).astype(case.out_dtype)
gpuconform.serve()
""")
    np.save("a.npy", np.random.default_rng(1).standard_normal((16, 256)).astype(DTYPES["e4m3"]))
    run = recorded("--worker", shlex.join([sys.executable, "w.py"]), *cases("gemm e4m3 n=32 a=a.npy"))
    assert (run.status, run.verdicts[0]["status"]) == (1, "fail")


def test_shrink_drops_the_features_that_do_not_matter(cutting_worker):
    run = gpuconform("shrink", "--worker", cutting_worker, "--subject", "mine", *cases(FUSED))
    smallest = [line for line in run.out.splitlines() if "gemm bfloat16 m=" in line][-1]
    assert "layout" not in smallest
    assert "bias" not in smallest


def test_diff_and_the_page_show_a_narrow_regression(cutting_worker):
    for folder, worker in {"old": f"{cutting_worker} right", "new": cutting_worker}.items():
        gpuconform("--worker", worker, *cases(FUSED), "--report", folder)
    run = gpuconform("diff", "old", "new")
    assert (run.status, "bfloat16" in run.out) == (1, True)
    assert FUSED in Path("new/report.html").read_text()
