"""A build without CUDA has no examiner beside the program."""

import shutil

import pytest

from conftest import PROGRAM, visit


@pytest.fixture
def alone(tmp_path):
    return shutil.copy(PROGRAM, tmp_path)


def test_it_says_so_and_could_not_test(alone):
    done = visit(alone)
    assert done.status == 3
    assert "this build has no CUDA" in done.out
    assert done.out.splitlines()[-1] == "COULD NOT TEST: 0 checks passed on 0 GPUs, 1 obstacle."


def test_the_json_has_the_variables_that_change_numerics(alone):
    done = visit(alone, "--json", NVIDIA_TF32_OVERRIDE="0")
    assert (done.status, done.report["health"], done.findings) == (3, "untested", [("obstacle", "no_examiner")])
    assert done.report["environment"]["NVIDIA_TF32_OVERRIDE"] == "0"


def test_no_resource_file_is_written(alone, tmp_path):
    done = visit(alone, "--ctest-resources", tmp_path / "gpus.json")
    assert done.status == 3
    assert "found no GPU" in done.err
    assert not (tmp_path / "gpus.json").exists()
