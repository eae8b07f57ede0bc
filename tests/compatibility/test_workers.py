"""The release's workers under today's tiers. test_runs.py plays back what its C++ workers answered."""

import shlex
import sys
from pathlib import Path

import pytest
from program import TIERS
from release import HERE, TODAY, read_lines, read_verdicts


def test_the_python_package_passes_the_smoke_tier(release: Path, tmp_path: Path) -> None:
    worker = shlex.join(["env", f"PYTHONPATH={release}/python", sys.executable, "-B", "-m", "gpuconform.numpy"])
    TODAY.output(f"gpuconform --worker {shlex.quote(worker)} --tier smoke --report .", tmp_path)
    passed = {(each["op"], each["precision"]) for each in read_verdicts(tmp_path).values() if each["status"] == "pass"}
    ops = ("gemm", "syrk", "spmv", "spmm", "spgemm", "modulus", "int_divide")
    assert passed >= {(op, precision) for op in ops for precision in ("float", "double")}


# A C++ worker parses the text of a case, and answers `fail` to a key or a word that it does not know.
@pytest.mark.parametrize("tier", TIERS)
def test_a_cpp_worker_can_read_every_built_in_case_that_it_gets(release: Path, tier: str) -> None:
    worker = shlex.join([sys.executable, "-B", str(HERE / "replay.py"), str(release / "exchanges/tier.jsonl.xz")])
    known = set(read_lines(release / "vocabulary.txt"))
    ops = {each.split()[0] for each in known}
    keys_with_words = {each.split("=")[0] for each in known if "=" in each}
    used = set()
    for test in TODAY.tests(f"--tier {tier} --worker {shlex.quote(worker)}"):
        _name, op, _precision, *settings = test.split()
        for setting in settings if op in ops else []:
            key = f"{op} {setting.split('=')[0]}"
            used.add(f"{op} {setting}" if key in keys_with_words else key)
    assert {each.split()[0] for each in used} == ops
    assert used - known == set()
