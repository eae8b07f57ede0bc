"""`check` on the operands and results of a user."""

import json
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from conftest import cases, gpuconform, recorded

FROM_FILES = "gemm float a=a.npy b=b.npy"


def save_product(k=512):
    random = np.random.default_rng(1)
    a, b = random.standard_normal((16, k), np.float32), random.standard_normal((k, 16), np.float32)
    for name, values in {"a": a, "b": b, "c": a @ b}.items():
        np.save(f"{name}.npy", values)
    return a @ b


def check(*flags, case=FROM_FILES, actual="c.npy"):
    return gpuconform("check", "--case", case, "--actual", actual, *flags)


def test_an_empty_result_checks_nothing():
    for name, shape in {"a": (0, 4), "b": (4, 3), "c": (0, 3)}.items():
        np.save(f"{name}.npy", np.ones(shape, np.float32))
    assert check().status == 3
    assert json.loads(check("--json").out)["status"] == "skipped"


def test_a_sparse_result_without_entries_passes_where_that_is_right():
    for name, body in {"a": "40 3 0", "b": "3 1 1\n2 1 1", "c": "40 1 0"}.items():
        Path(f"{name}.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{body}\n")
    assert check(case="spgemm double a=a.mtx b=b.mtx", actual="c.mtx").status == 0


def test_a_mask_of_booleans_is_true_for_a_visible_key():
    np.save("mask.npy", np.array([[True, False]]))
    case = "attention float q=1 k=1;1 v=3;4 additive_mask=true attn_mask=mask.npy"
    for result, status in [(3, 0), (3 + 1 / (1 + np.e), 1)]:
        np.save("c.npy", np.float32([[result]]))
        assert check(case=case).status == status


def test_a_pass_states_its_blind_spot_in_text_json_and_records():
    product = save_product()
    stated = json.loads(check("--json").out)["blind_spot"]
    assert float(re.search(r"blind spot (\S+) of the result's RMS", check().out)[1]) == pytest.approx(stated, rel=0.05)
    assert recorded("--subject", "openblas", *cases(FROM_FILES)).verdicts[0]["blind_spot"] == pytest.approx(stated)
    assert stated < 1e-4

    product[3, 4] += 1.1 * stated * np.sqrt(np.mean(product**2))
    np.save("c.npy", product)
    assert check().status == 1


def test_a_pass_names_what_loosened_the_rule():
    save_product()
    Path("loose.yaml").write_text("gemm: {float: {scaled: 9}}\noverrides: [{op: gemm, subject: other, rms: 9}]")
    run = check("--class", "tf32", "--flush-to-zero", "--tolerances", "loose.yaml")
    assert run.last_line == "  rule loosened by: class tf32, flush_to_zero, loose.yaml"
    assert "'other'" in run.err
    assert "loosened" not in check().out


def test_a_class_that_would_pass_zeros_checks_nothing():
    np.save("c.npy", np.float32([[2e-12]]))
    run = check("--class", "half", case="gemm float a=1e-6 b=2e-6")
    assert (run.status, "zeros would pass" in run.out) == (3, True)


def test_one_remainder_from_a_reciprocal_is_named():
    np.save("c.npy", np.float32([41]))
    assert "x * (1 / y)" in check(case="modulus float rule=trunc x=41 y=41").out


@pytest.mark.parametrize(
    ("data", "alpha"),
    [
        *((data, 1) for data in ("signed", "positive", "spike_a", "cross", "integers", "rounding", "ones", "int8")),
        ("powers", 0.7),
    ],
)
def test_the_dump_of_a_failure_fails_check(data, alpha, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2] / "python"))
    fault = "c[1, 2] += 0.25" if data in ("signed", "positive") else "c[1, 2] = np.nextafter(c[1, 2], np.float32(9e9))"
    Path("w.py").write_text(f"""import gpuconform, numpy as np
@gpuconform.subject("mine", op="gemm")
def gemm(case, a, b, c):
    c = case.alpha * (a @ b)
    {fault}
    return c
gpuconform.serve()
""")
    worker = shlex.join([sys.executable, "w.py"])
    generated = f"gemm float m=9 n=8 k=9000 data={data} alpha={alpha}"
    assert gpuconform("--worker", worker, *cases(generated), "--dump", "d").status == 1
    (folder,) = Path("d").iterdir()
    case = f"gemm float a={folder}/a.npy b={folder}/b.npy alpha={alpha}"
    assert check(case=case, actual=f"{folder}/actual.npy").status == 1
    assert check(case=case, actual=f"{folder}/expected.npy").status == 0
