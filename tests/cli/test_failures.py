"""What a user does with a failure: records, the rerun line, dumps and shrinking."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from conftest import HARMLESS, HOST_WORKER, TRIGGER, bad, cases, gpuconform, read_records, recorded, scripted


def test_records_have_a_header_a_line_per_verdict_and_an_end() -> None:
    run = recorded(*bad("wrong", HARMLESS, TRIGGER), "--seed", "7", NVIDIA_TF32_OVERRIDE="0")
    header, passed, failed, end = run.records
    assert (header["record"], header["version"], header["seed"]) == ("header", 1, 7)
    assert header["tolerances"]["gemm.float.scaled"] == 4
    assert header["libraries"] == [{"name": "badblas", "version": "1.2.3", "path": "/opt/libbadblas.so"}]
    assert header["environment"]["NVIDIA_TF32_OVERRIDE"] == "0"
    assert passed.items() >= {"op": "gemm", "subject": "wrong", "case": HARMLESS, "status": "pass", "bits": 24}.items()
    assert failed["error"] > failed["threshold"] > 0
    assert end == {"record": "end", "verdicts": 2, "exit_status": 1}


def test_later_runs_move_the_earlier_records_aside() -> None:
    runs = [recorded(*bad("right", HARMLESS), "--seed", seed) for seed in "123"]
    assert "results.2.jsonl" in runs[2].err
    assert read_records(Path("report/results.1.jsonl")) == runs[0].records
    assert read_records(Path("report/results.2.jsonl")) == runs[1].records


def test_many_failures_read_as_one_finding() -> None:
    run = gpuconform(*bad("writes_after", *(f"gemm float m={m} n=2 k=2" for m in range(3, 23))))
    assert run.out.count("float/Gemm.Conforms/") == 5
    assert "Findings:\n       20  writes_after, gemm: a write outside the output\n" in run.out
    assert run.last_line.startswith("FAILED: 20 verdicts, 20 failed")


def test_the_rerun_line_repeats_the_failure_with_its_seed_and_tolerances() -> None:
    Path("it's tight.yaml").write_text("gemm: {float: {relative: 0}}")
    first = recorded(*bad("wrong"), "--tier", "smoke", "--tolerances", "it's tight.yaml", GPUCONFORM_SEED="9")
    program, *arguments = shlex.split(re.findall(r"rerun: (.*)", first.out)[0])

    again = recorded(*arguments)

    assert (program, again.status) == ("gpuconform", 1)
    assert [verdict | {"seconds": 0} for verdict in again.verdicts] == [first.verdicts[0] | {"seconds": 0}]


def test_a_dump_holds_the_failing_case_for_numpy_and_for_gpuconform() -> None:
    settings = "trans=tn alpha=2 beta=-1 ld_pad=1"
    first = recorded(*bad("wrong", HARMLESS, f"{TRIGGER} {settings}"), "--dump", "dumps")
    (folder,) = Path("dumps").iterdir()
    a, b, c, expected, actual = (np.load(folder / f"{name}.npy") for name in ("a", "b", "c", "expected", "actual"))

    assert expected.dtype == np.float32
    np.testing.assert_allclose(expected, 2 * a.T @ b - c, atol=1e-5)
    np.testing.assert_allclose(actual - expected, [[0, 0], [0, 0], [1, 0]], atol=1e-5)
    assert (folder / "case.txt").read_text() == f"{TRIGGER} {settings}\n"

    from_files = f"gemm float {settings} a={folder}/a.npy b={folder}/b.npy c={folder}/c.npy"
    assert recorded(*bad("wrong", from_files)).verdicts[0]["hash"] == first.verdicts[1]["hash"]
    assert gpuconform("check", "--case", from_files, "--actual", f"{folder}/actual.npy").status == 1
    assert gpuconform("check", "--case", from_files, "--actual", f"{folder}/expected.npy").status == 0


def test_a_sparse_dump_gives_the_same_result_again() -> None:
    Path("tight.yaml").write_text("spgemm: {float: {versus_plain_sum: 0}}")
    flags = ["--worker", HOST_WORKER, "--tolerances", "tight.yaml"]
    first = recorded(*flags, *cases("spgemm float m=9 k=40 n=8 trans=t density=0.5 data=positive"), "--dump", "dumps")
    (folder,) = Path("dumps").iterdir()

    again = recorded(*flags, *cases(f"spgemm float trans=t a={folder}/a.mtx b={folder}/b.mtx"))

    assert again.verdicts[0]["hash"] == first.verdicts[0]["hash"]


@pytest.mark.parametrize(("subject", "kept"), [("wrong", ""), ("reads_after", " fence=end")])
def test_shrink_prints_the_smallest_case_and_a_line_that_reruns_it(subject: str, kept: str) -> None:
    run = gpuconform("shrink", *bad(subject, "gemm float m=70 n=33 k=20 trans=nt beta=1.3 fence=end"))
    assert run.status == 1
    assert f"smallest failing case: gemm float m=3 n=1 k=1{kept}\n" in run.out
    assert gpuconform(*shlex.split(run.last_line.partition("rerun: gpuconform")[2])).status == 1


def test_shrink_needs_one_subject_and_a_case_that_fails() -> None:
    assert gpuconform("shrink", *bad("*", TRIGGER)).status == 2
    assert gpuconform("shrink", *bad("right", TRIGGER)).status == 3


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ({"reason": "a fault", "cause": "misaligned_access"}, "alignment_assumed"),
        ({"reason": "cudaErrorMisalignedAddress: misaligned address (cuda/cuda_device.cpp:9)"}, "alignment_assumed"),
        ({"reason": "RuntimeError: CUDA error: misaligned address\nTraceback"}, "alignment_assumed"),
        ({"reason": "an illegal address in load_misaligned"}, "stray_access"),
    ],
)
def test_a_crash_at_a_fence_is_named_by_what_the_worker_says(said: dict, cause: str) -> None:
    worker = scripted(answer=json.dumps({"status": "crash", **said}))
    assert recorded(*worker, *cases("gemm float m=1 n=1 k=1 fence=end")).verdicts[0]["cause"] == cause
