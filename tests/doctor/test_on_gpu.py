"""The doctor on a real GPU. Without one these are skipped."""

import json
import os
import subprocess

import pytest

from conftest import ALL_CHECKS, PROGRAM, visit


@pytest.fixture(scope="module")
def done():
    done = visit(PROGRAM, "--json", "--device", 0, "--soak", 1)
    if not done.report["devices"] and not os.environ.get("GPUCONFORM_REQUIRE_GPU"):
        pytest.skip("no GPU")
    return done


def test_every_check_passes(done):
    assert (done.status, done.passed()) == (0, ALL_CHECKS)


def test_the_soak_covers_most_of_the_free_memory_and_finds_nothing(done):
    (device,) = done.report["devices"]
    assert device["soak"]["bytes"] > device["free_bytes"] / 2
    assert device["soak"]["flipped_bits"] == 0


def test_it_names_the_libraries_that_a_run_loads(done, tmp_path):
    command = [PROGRAM, "--subject", "cublas", "--case", "gemm float m=1 n=1 k=1", "--report", tmp_path]
    subprocess.run(command, check=True)
    header = json.loads((tmp_path / "results.jsonl").read_text().splitlines()[0])
    for library in done.report["toolkit"]["libraries"]:
        assert {key: library[key] for key in ("name", "version", "path")} in header["libraries"]


@pytest.mark.usefixtures("done")
def test_the_real_driver_shows_a_hidden_device():
    hidden = visit(PROGRAM, "--json", CUDA_VISIBLE_DEVICES="")
    assert (hidden.status, hidden.findings) == (3, [("obstacle", "hidden_device")])
