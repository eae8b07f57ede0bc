"""Opening a GPU, against a stand-in for the driver."""

import numpy as np

from conftest import Run, Suite

WORKER = """
    import ctypes

    class Driver:
        def __getattr__(self, function):
            return lambda *arguments: 0

        def cuInit(self, flags):
            return {status}

        def cuDeviceGetCount(self, count):
            count._obj.value = 2
            return 0

        def cuDeviceGet(self, device, ordinal):
            device._obj.value = ordinal
            return 0

        def cuDeviceGetName(self, name, length, device):
            name.value = b"Mock GPU %d" % device
            return 0

    load = ctypes.CDLL
    ctypes.CDLL = lambda name: Driver() if name == "libcuda.so.1" else load(name)
    gpuconform.subject("mine", op="gemm")(lambda case, a, b, c: a @ b)
"""


def run_with_driver(suite: Suite, *flags: str, status: str = "0") -> Run:
    worker = suite.worker(WORKER.format(status=status), "gpuconform.serve(gpuconform.Cuda())")
    return suite.run(worker, "gemm float m=3 n=2 k=4", flags=flags)


def test_the_chosen_device_and_the_libraries_are_recorded(suite: Suite) -> None:
    run = run_with_driver(suite, "--device", "1", "--require-gpu")

    assert run.status == 0, run.output
    assert [device["name"] for device in run.header["devices"]] == ["Mock GPU 1"]
    assert {"name": "numpy", "version": np.__version__, "path": np.__path__[0]} in run.header["libraries"]


def test_without_a_gpu_the_cases_are_skipped(suite: Suite) -> None:
    run = run_with_driver(suite, status="100")

    assert run.statuses == ["skipped"]
    assert "the driver shows no GPU" in run.output


def test_a_broken_driver_ends_the_run(suite: Suite) -> None:
    run = run_with_driver(suite, status="999")

    assert (run.status, run.statuses) == (3, [])
    assert "cuInit answers 999" in run.output


def test_a_device_that_does_not_exist_ends_the_run(suite: Suite) -> None:
    run = run_with_driver(suite, "--device", "2")

    assert (run.status, run.statuses) == (3, [])
    assert "there is no device 2" in run.output


def test_listing_does_not_start_the_driver(suite: Suite) -> None:
    started = suite.folder / "started"

    run = run_with_driver(suite, "--gtest_list_tests", status=f"open({str(started)!r}, 'w').write('')")

    assert "mine_m3_n2_k4" in run.output
    assert not started.exists()
