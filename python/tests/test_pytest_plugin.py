"""pytest collects the subjects of a test module."""

import subprocess
import sys
import textwrap
from xml.etree import ElementTree

import pytest

from conftest import Suite, needed

MODULE = """
import os
import pytest
import gpuconform
from helper import product

@gpuconform.subject("right", op="gemm")
def right(case, a, b, c):
    return product(case, a, b, c)

@gpuconform.subject("short", op="gemm", precisions="float")
def test_short(case, a, b, c):
    return product(case, a[..., :-1], b[..., :-1, :], c)

@gpuconform.subject("dying", op="gemm", precisions="float", needs={"m": [2], "n": [2], "k": [2], "data": ["ones"]})
def dying(case, a, b, c):
    os.abort()

@gpuconform.subject("idle", op="gemm", precisions="float")
def idle(case, a, b, c):
    raise gpuconform.Unsupported("never")

@pytest.mark.skip(reason="not today")
@gpuconform.subject("marked", op="scan", precisions="half")
def marked(case, x):
    return x

def test_plain():
    assert product
"""


@pytest.fixture
def outcomes(suite: Suite):
    (suite.folder / "test_kernels.py").write_text(MODULE)
    (suite.folder / "helper.py").write_text(
        "def product(case, a, b, c):\n    return case.alpha * (a @ b) + (case.beta * c if case.beta else 0)\n"
    )

    def run(*flags: str) -> dict[str, list[ElementTree.Element]]:
        suite.pytest("--gpuconform-tier=smoke", "--junitxml=out.xml", *flags)
        return {
            test.attrib["name"]: list(test) for test in ElementTree.parse(suite.folder / "out.xml").iter("testcase")
        }

    return run


def test_each_op_and_type_is_a_test_and_a_crash_costs_one(outcomes) -> None:
    needed("xdist")

    tests = outcomes("--numprocesses=2")

    tags = {name: [part.tag for part in parts if part.tag != "properties"] for name, parts in tests.items()}
    assert tags == {
        "right[right-gemm-float]": [],
        "right[right-gemm-double]": [],
        "test_short[short-gemm-float]": ["failure"],
        "dying[dying-gemm-float]": ["failure"],
        "idle[idle-gemm-float]": ["failure"],
        "marked[marked-scan-half]": ["skipped"],
        "test_plain": [],
    }
    assert "signal 6" in tests["dying[dying-gemm-float]"][0].text
    assert "NOTHING CHECKED" in tests["idle[idle-gemm-float]"][0].text


def test_no_subject_is_left_out(suite: Suite) -> None:
    source = """
        import functools, pytest, gpuconform

        def wrapped(function):
            return functools.wraps(function)(lambda *operands: function(*operands))

        def scan(name):
            return gpuconform.subject(name, op="scan", precisions="float")

        for error in (1, 0):
            @scan(f"off_by_{error}")
            def in_a_loop(case, x, error=error):
                return x.cumsum(case.axis) + error

        @wrapped
        @scan("wrapped")
        def test_wrapped(case, x):
            return x

        scan("nameless")(lambda case, x: x)

        @pytest.mark.parametrize("error", [0, 1])
        @scan("parametrized")
        def parametrized(case, x, error=0):
            return x.cumsum(case.axis) + error
    """
    (suite.folder / "test_scans.py").write_text(textwrap.dedent(source))

    output = suite.pytest("--gpuconform-tier=smoke").stdout

    assert "4 failed, 1 passed" in output
    assert "100%  test_scans.py::in_a_loop[off_by_0-scan-float]" in output


def test_k_selects_and_the_rerun_line_works_without_pytest(outcomes) -> None:
    (parts,) = outcomes("-k", "short and float").values()
    line = next(line for line in parts[0].text.splitlines() if "rerun: " in line).partition("rerun: ")[2]

    rerun = subprocess.run(f"{sys.executable} -m {line}", shell=True, capture_output=True, text=True)

    assert rerun.returncode == 1, rerun.stderr
    assert "likely cause: the last term" in rerun.stdout


def test_further_flags_reach_the_program(outcomes) -> None:
    (parts,) = outcomes("-k", "right and double", "--gpuconform-flags=--case 'gemm double m=2 n=2 k=2'").values()

    assert parts[0][0].attrib["value"].startswith("PASSED: 1 verdict,")
