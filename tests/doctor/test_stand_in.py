"""The real doctor and examiner, on the machines that stand_in/ makes up. They need no GPU, and use none."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path

import pytest

from conftest import ALL_CHECKS, PROGRAM, visit

STAND_INS = Path(os.environ["GPUCONFORM_STAND_INS"])
MEBIBYTE = 1 << 20


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """A copy of the program, with the stand-in for the CUDA worker beside it."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("gpuconform-cuda-examiner", "gpuconform-host-worker"):
        (folder / name).symlink_to(PROGRAM.with_name(name))
    worker = folder / "gpuconform-cuda-worker"
    command = shlex.join([sys.executable, str(Path(__file__).parent / "stand_in/worker.py")])
    worker.write_text(f"#!/bin/sh\nexec {command}\n")
    worker.chmod(0o755)
    return shutil.copy(PROGRAM, folder)


@pytest.fixture
def doctor(program, tmp_path, monkeypatch):
    """Lower-case keywords are the stand-in's settings, and others are variables. tmp_path may hold more libraries."""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def run(*arguments, **settings):
        variables = {f"STAND_IN_{key.upper()}" if key.islower() else key: str(settings[key]) for key in settings}
        if "hides" in settings:
            variables["LD_AUDIT"] = str(STAND_INS / "libgpuconform_hide_library.so")
        return visit(program, *arguments, LD_LIBRARY_PATH=f"{tmp_path}:{STAND_INS}", **variables)

    return run


def test_a_sound_machine_passes_every_check_and_a_soak(doctor):
    done = doctor("--json", "--soak", 0.1)
    assert (done.status, done.report["health"], done.findings) == (0, "healthy", [])
    assert done.passed() == ALL_CHECKS
    (device,) = done.report["devices"]
    assert device["attributes"]["uuid"] == "GPU-00112233-4455-6677-8899-aabbccddeeff"
    assert (device["sensors"]["celsius"], device["sensors"]["clock_mhz"]) == (41, None)
    assert device["soak"]["rounds"] >= 6
    assert device["soak"]["bytes"] > device["free_bytes"] / 2
    assert not device["trace"]["available"]
    assert device["trace"]["reason"]


def test_the_text_has_the_facts_and_ends_with_the_outcome(doctor):
    done = doctor(hides="libnvidia-ml.so.1")
    for fact in ("GPU 0: Stand-in", "at 0000:01:00.0", "32.0 MiB free of 32.0 MiB", "9.1.2", "no readings from NVML"):
        assert fact in done.out
    assert done.out.splitlines()[-1] == "HEALTHY: 8 checks passed on 1 GPU."


@pytest.mark.parametrize(
    ("machine", "finding", "words"),
    [
        ({"hides": "libcuda.so.1"}, "no_driver", "install"),
        ({"fails": "cuInit", "error": 34}, "stub_driver", "stubs folder"),
        ({"fails": "cuInit", "error": 803}, "driver_mismatch", "restart the machine"),
        ({"fails": "cuInit", "error": 802}, "no_fabric_manager", "nvidia-fabricmanager"),
        ({"fails": "cuInit"}, "driver_broken", "cuInit gave error 999"),
        ({"crashes": "cuInit"}, "crash", "signal 6"),
        ({"newer_by": -1000}, "old_driver", "upgrade the driver"),
        ({"gpus": 0}, "no_device", "lspci"),
        ({"gpus": 0, "CUDA_VISIBLE_DEVICES": "0"}, "no_device", "lspci"),
        ({"CUDA_VISIBLE_DEVICES": ""}, "hidden_device", "CUDA_VISIBLE_DEVICES='' hides every GPU; unset it"),
        ({"CUDA_VISIBLE_DEVICES": "3"}, "hidden_device", "CUDA_VISIBLE_DEVICES='3'"),
        ({"fails": "cuModuleLoadData", "error": 209}, "no_code", "-DCMAKE_CUDA_ARCHITECTURES=86"),
        ({"fails": "cuDevicePrimaryCtxRetain", "error": 46}, "device_busy", "compute mode"),
        ({"taken_percent": 90}, "no_memory", "3.2 MiB of 32.0 MiB is free"),
        ({"taken_percent": 100}, "no_memory", "0.0 MiB of 32.0 MiB is free"),
        ({"hides": "libcudnn.so.9"}, "library_missing", "install cudnn 9"),
    ],
)
def test_an_obstacle_is_named_with_its_fix(doctor, machine, finding, words):
    done = doctor("--json", **machine)
    assert (done.status, done.report["health"], done.findings) == (3, "untested", [("obstacle", finding)])
    assert words in done.advice


def test_a_library_of_another_major_version_is_told_from_a_missing_one(doctor, tmp_path):
    (tmp_path / "libcudnn.so.8").symlink_to(STAND_INS / "libcudnn.so.9")
    done = doctor("--json", hides="libcudnn.so.9")
    assert (done.status, done.findings) == (3, [("obstacle", "library_version")])
    assert "needs cudnn 9, and finds 8" in done.advice
    assert done.passed() == ["allocate", "copy", "launch"]


def test_a_library_under_a_false_name_is_not_used(doctor):
    done = doctor("--json", "--soak", 0.1, cublas_major=11)
    assert (done.status, set(done.findings)) == (3, {("obstacle", "library_version")})
    assert "finds 11 in /" in done.advice
    (device,) = done.report["devices"]
    assert device["speed"]["measured"]["float_flops"] is None
    assert device["soak"]["rounds"] >= 6


@pytest.mark.parametrize(
    ("machine", "finding", "words"),
    [
        ({"garbles": "cuMemcpyDtoD"}, "wrong_result", "the copy step gave a wrong result (word 0"),
        ({"fails": "cuLaunchKernel", "error": 719}, "error", "the launch step failed"),
        ({"crashes": "cuLaunchKernel"}, "crash", "the launch step crashed"),
        ({"blind": 1}, "wrong_result", "one flipped bit"),
        ({"wrong": "cusparse"}, "wrong_result", "cusparse on 'spmv float"),
    ],
)
def test_a_fault_is_named(doctor, machine, finding, words):
    done = doctor("--json", **machine)
    assert (done.status, done.report["health"], done.findings) == (1, "faulty", [("fault", finding)])
    assert words in done.advice


def test_a_hot_and_slow_gpu_is_faulty(doctor):
    done = doctor("--json", bus_bits=1 << 30, throttles=0x44)
    assert (done.status, done.findings) == (1, [("fault", "slow"), ("warning", "throttled")])
    assert done.report["devices"][0]["speed"]["sensors"]["throttles"] == ["power_cap", "hardware_thermal"]


def test_memory_that_is_partly_taken_and_a_partly_hidden_machine_only_warn(doctor):
    done = doctor("--json", taken_percent=60, gpus=2, CUDA_VISIBLE_DEVICES="1")
    assert (done.status, done.findings) == (0, [("warning", "hidden_device"), ("warning", "memory_taken")])


def test_one_crashing_gpu_does_not_spoil_the_other(doctor):
    done = doctor("--json", gpus=2, crashes="cuLaunchKernel")
    assert [finding["device"] for finding in done.report["findings"]] == [0]
    assert done.passed(1) == ALL_CHECKS


def test_a_peer_copy_is_checked_in_each_direction(doctor):
    done = doctor("--json", gpus=2, garbles="cuMemcpyPeer", faulty_device=1)
    assert done.report["devices"][0]["attributes"]["peers"] == [1]
    assert done.findings == [("fault", "wrong_result")]
    assert "peer copy to 1" in done.advice
    assert "peer copy to 0" in done.passed(1)


def test_one_device_can_be_chosen(doctor):
    done = doctor("--json", "--device", 1, gpus=2, crashes="cuLaunchKernel")
    assert (done.status, [device["number"] for device in done.report["devices"]]) == (0, [1])
    assert "give --device a number below 2" in doctor("--json", "--device", 2, gpus=2).advice


def test_the_soak_reports_a_stuck_bit_with_its_time_and_place(doctor):
    start = datetime.now(timezone.utc)
    done = doctor("--json", "--soak", 0.1, gpus=2, faulty_device=1, stuck_bit=37)
    assert (done.status, done.findings) == (1, [("fault", "flipped_bits")])
    sound, faulty = (device["soak"] for device in done.report["devices"])
    assert (sound["flipped_bits"], faulty["flipped_bits"]) == (0, len(faulty["flips"]))
    patterns = {flip["pattern"] for flip in faulty["flips"]}
    assert patterns & {"zeros", "ones"} == {"zeros"}
    assert patterns & {"random", "inverted"}
    (offset,) = {flip["offset"] for flip in faulty["flips"]}
    assert offset % MEBIBYTE == 8000
    for flip in faulty["flips"]:
        assert flip["bits"] == [37]
        assert int(flip["actual"], 16) == int(flip["expected"], 16) + (1 << 37)
        assert start < datetime.strptime(flip["time"], "%Y-%m-%dT%H:%M:%S.%f%z") < datetime.now(timezone.utc)
        assert f"GPU 1: {flip['time']} bit 37 at offset {offset:#x}" in done.err


@pytest.mark.parametrize(("size", "pattern"), [(4, "float_gemm"), (8, "double_gemm")])
def test_the_soak_catches_a_product_that_is_off_by_one(doctor, size, pattern):
    soak = doctor("--json", "--soak", 0.1, miscomputes_bytes=size).report["devices"][0]["soak"]
    assert {flip["pattern"] for flip in soak["flips"]} == {pattern}
    assert {flip["offset"] for flip in soak["flips"]} == set(range(0, soak["bytes"], MEBIBYTE))


def test_a_flood_of_flips_is_counted_but_not_all_listed(doctor):
    done = doctor("--soak", 0.1, stuck_bit=0, stuck_words=5000)
    assert done.out.count(" bit 0 at offset ") == 1000
    assert " more bits\n" in done.out
    assert done.out.splitlines()[-1].startswith("FAULTY")


def test_ctest_takes_the_resource_file(doctor, tmp_path):
    file = tmp_path / "gpus.json"
    assert doctor("--ctest-resources", file, gpus=2, crashes="cuDevicePrimaryCtxRetain").status == 0
    assert json.loads(file.read_text())["local"] == [{"gpus": [{"id": "0", "slots": 1}, {"id": "1", "slots": 1}]}]
    (tmp_path / "CTestTestfile.cmake").write_text(
        "add_test(both env)\nset_tests_properties(both PROPERTIES RESOURCE_GROUPS 2,gpus:1)\n"
    )
    shown = subprocess.check_output(["ctest", "-V", "--resource-spec-file", file], cwd=tmp_path, text=True)
    assert "_GPUS=id:1,slots:1" in shown


def test_no_resource_file_is_written_for_hidden_gpus_or_to_a_missing_folder(doctor, tmp_path):
    hidden = doctor("--ctest-resources", tmp_path / "gpus.json", CUDA_VISIBLE_DEVICES="")
    assert (hidden.status, list(tmp_path.iterdir())) == (3, [])
    assert "hides every GPU" in hidden.err
    assert doctor("--ctest-resources", tmp_path / "missing/gpus.json").status == 2
