"""Flags, exit statuses and what GoogleTest adds."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conftest import BAD_WORKER, HARMLESS, HOST_WORKER, TRIGGER, Run, bad, cases, gpuconform, recorded, scripted

SMOKE = ["--worker", HOST_WORKER, "--tier", "smoke"]


def test_the_built_in_host_subjects_pass_every_op_and_say_that_no_gpu_was_tested() -> None:
    run = recorded("--subject", "thrust_host", "--subject", "open*", "--tier", "smoke")
    assert (run.status, set(run.statuses)) == (0, {"pass"})
    assert len({(verdict["op"], verdict["precision"]) for verdict in run.verdicts}) == 17 * 4 + 3
    assert run.last_line.startswith(f"PASSED: {len(run.verdicts)} verdicts, 0 failed. No GPU was tested")
    assert re.search(r"^gemm +openblas +\d+ pass +\d+ pass$", run.out, re.MULTILINE)


def test_help_and_version_succeed() -> None:
    usage, version = gpuconform("--help"), gpuconform("--version")
    assert (usage.status, version.status) == (0, 0)
    assert "Examples:" in usage.out
    assert re.fullmatch(r"gpuconform \d+\.\d+\.\d+\n", version.out)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--teir", "smoke"], "--teir"),
        (["--tier", "smok"], "did you mean 'smoke'?"),
        (["--seed", "-1"], "--seed"),
        (["--seed", "99999999999999999999"], "--seed"),
        (["--device", "first"], "--device"),
        (["--timeout", "0"], "--timeout"),
        (["--timeout", "nan"], "--timeout"),
        (["--gtest_filtre=x"], "did you mean 'filter'?"),
        (["--gtest_filter"], "--gtest_flag=VALUE"),
        (["--gtest_repeat=often"], "--gtest_repeat"),
        (["--gtest_output=html"], "--gtest_output"),
        (["--gtest_output=xml:."], "--gtest_output"),
        (["--gtest_output=xml:file/in.xml"], "--gtest_output"),
        (["--case", "gemm float m=1 n=1 k=1 trnas=nt"], "did you mean 'trans'?"),
        (["--case", "gemm float m=1 m=2 n=1 k=1"], "twice"),
        (["--case", "gemm float m=9999999999 n=9999999999 k=9999999999"], "smaller"),
        (["--case", "gemm float m=3000000 n=3000000 k=1"], "smaller"),
        (["--cases", "absent.txt"], "absent.txt: cannot be read"),
        (["--tolerances", "absent.yaml"], "absent.yaml: cannot be read"),
        (["--tolerances", "file"], "file:1: unknown key 'what'"),
        (["--known-faults", "file"], "file:1: unknown key 'what'"),
        (["--report", "file"], "--report"),
        (["--dump", "file"], "--dump"),
        (["--worker", "./absent"], "does not start"),
        (["--worker", BAD_WORKER], "two subjects"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_bad_usage_is_status_2_and_one_line(flags: list[str], words: str) -> None:
    Path("file").write_text("what: ever\n")
    run = gpuconform(*bad("wrong", TRIGGER), *flags)
    assert run.status == 2
    assert re.fullmatch(r"gpuconform: .*\n", run.err)
    assert words in run.err


def test_a_worker_that_does_not_start_shows_all_its_last_words() -> None:
    run = gpuconform("--worker", "echo one; echo two; exit 5")
    assert run.status == 2
    assert run.err.endswith("exited with status 5, saying: one\ntwo\n")


@pytest.mark.parametrize(
    "flags",
    [
        [*bad("right", TRIGGER), "--gtest_filter=half/*"],
        [*bad("right", TRIGGER), "--gtest_repeat=0"],
        [*bad("right", TRIGGER), "--gtest_repeat=0", "--gtest_output=xml"],
        bad("nobody", TRIGGER),
        bad("right", "modulus float count=1"),
        bad("right", f"{TRIGGER} batch=2"),
        bad("greedy", TRIGGER),
    ],
    ids=["filter", "repeat", "repeat_with_xml", "subject", "op", "unsupported", "skipped"],
)
def test_checking_nothing_is_status_3(flags: list[str]) -> None:
    run = gpuconform(*flags)
    assert run.status == 3
    assert re.search("nothing (was )?checked", run.out + run.err, re.IGNORECASE)


def test_a_required_gpu_is_not_met_by_host_subjects() -> None:
    by_flag = gpuconform(*bad("right", HARMLESS), "--require-gpu")
    by_variable = gpuconform(*bad("right", HARMLESS), GPUCONFORM_REQUIRE_GPU="1")
    assert (by_flag.status, by_variable.status) == (3, 3)
    assert "a GPU is required" in by_flag.err
    assert gpuconform(*bad("right", HARMLESS), GPUCONFORM_REQUIRE_GPU="0").status == 0


def test_a_required_gpu_must_really_be_tested() -> None:
    flags = [*scripted(), "--worker", HOST_WORKER, *cases(HARMLESS), "--require-gpu", "--device", "2"]
    tested = gpuconform(*flags)
    assert tested.status == 0
    assert "GPU: Paper GPU 2" in tested.out
    assert tested.last_line.endswith("1 ran on the GPU.")
    assert gpuconform(*flags, "--gtest_filter=*openblas*").status == 3


def test_an_absent_gpu_is_a_skip_unless_it_is_required() -> None:
    flags = [*scripted("absent"), "--subject", "scripted", *bad("right", HARMLESS)]
    run = recorded(*flags)
    assert (run.status, run.statuses) == (0, ["skipped", "pass"])
    assert run.last_line.endswith("No GPU was tested: the driver is absent.")
    assert gpuconform(*flags, "--require-gpu").status == 3


def test_a_broken_driver_is_never_a_skip() -> None:
    run = gpuconform(*scripted("broken"), "--worker", HOST_WORKER, *cases(HARMLESS))
    assert run.status == 3
    assert "the driver is broken" in run.err


def names_of(*flags: str) -> list[str]:
    assert gpuconform(*flags, "--gtest_output=xml:tests.xml").status == 0
    return [f"{test.get('classname')}.{test.get('name')}" for test in ElementTree.parse("tests.xml").iter("testcase")]


def test_a_name_spells_the_precision_op_subject_and_case() -> None:
    texts = ["gemm float m=64 n=33 k=1966 trans=nt", f"{HARMLESS} alpha=-0.5", "GEMM float k=1 n=1 m=1 alpha=-.5"]
    assert names_of(*bad("right", *texts)) == [
        "float/Gemm.Conforms/right_m64_n33_k1966_nt",
        "float/Gemm.Conforms/right_m1_n1_k1_alpham0p5",
    ]


def test_listing_runs_nothing() -> None:
    run = gpuconform(*bad("segfaults", TRIGGER), "--gtest_list_tests")
    assert run.status == 0
    assert "Conforms/segfaults_m3_n2_k5" in run.out


def test_a_filter_picks_an_op_and_a_precision() -> None:
    run = recorded(*SMOKE, "--gtest_filter=double/IntDivide.*")
    assert {(verdict["op"], verdict["precision"]) for verdict in run.verdicts} == {("int_divide", "double")}


def test_a_file_of_cases_replaces_the_built_in_ones() -> None:
    Path("mine.cases").write_text(f"# mine\n{HARMLESS}\n\n{TRIGGER}  # again\n")
    run = recorded(*bad("right"), "--cases", "mine.cases")
    assert [verdict["case"] for verdict in run.verdicts] == [HARMLESS, TRIGGER]


def test_xml_holds_failures_and_skips() -> None:
    gpuconform(*bad("wrong", HARMLESS, TRIGGER, f"{TRIGGER} batch=2"), "--gtest_output=xml:out/tests.xml")
    passed, failed, skipped = ElementTree.parse("out/tests.xml").iter("testcase")
    assert list(passed) == []
    assert "rerun: gpuconform" in failed.findtext("failure", "")
    assert "no batches" in skipped.findtext("skipped", "")


def results_of(run: Run) -> list[tuple[str, str, str]]:
    return sorted((verdict["case"], verdict["subject"], verdict["hash"]) for verdict in run.verdicts)


def test_shards_share_no_case_and_together_equal_one_run() -> None:
    shards = [results_of(recorded(*SMOKE, GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX=index)) for index in "01"]
    assert all(shards)
    assert {case for case, *_ in shards[0]}.isdisjoint(case for case, *_ in shards[1])
    assert sorted(shards[0] + shards[1]) == results_of(recorded(*SMOKE))


def test_a_shard_that_does_not_exist_is_bad_usage() -> None:
    assert gpuconform(*SMOKE, GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX="2").status == 2


def test_the_seed_changes_the_results_and_the_order_of_tests_does_not() -> None:
    flags = [*SMOKE, "--gtest_filter=*/Gemm.*"]
    second_seed = results_of(recorded(*flags, "--seed", "2"))
    assert results_of(recorded(*flags, "--gtest_shuffle", GPUCONFORM_SEED="2")) == second_seed
    assert set(results_of(recorded(*flags))).isdisjoint(second_seed)


def test_the_number_of_threads_changes_no_input() -> None:
    texts = [
        "gemm float m=300 n=2 k=400 ld_pad=1 beta=1",
        "spmv double m=2 k=100000 density=0.5 columns=shuffled data=spike_a",
        "modulus double count=200000 data=wide",
    ]
    flags = ["--worker", HOST_WORKER, "--subject", "thrust_host", *cases(*texts)]
    alone, together = (recorded(*flags, OMP_NUM_THREADS=threads) for threads in "13")
    assert alone.statuses == ["pass"] * 3
    assert results_of(alone) == results_of(together)
