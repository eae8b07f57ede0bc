"""The hunt finds faults that no case was written for, and says what they need."""

import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

from conftest import BAD_WORKER, PROGRAM, gpuconform, recorded, rerun_of

WORKER = BAD_WORKER.replace("bad_worker", "hunted_worker")


def flags(subject, count=1500, worker=WORKER):
    return ["hunt", "--worker", worker, "--subject", subject, "--count", str(count), "--minutes", "5"]


def hunt(subject, *more, count=1500):
    return recorded(*flags(subject, count), *more)


def found_cases():
    return [line for line in Path("report/found.cases").read_text().splitlines() if line and line[0] != "#"]


def reruns(run):
    findings = run.out[run.out.index("Finding 1") :]
    return [shlex.split(line)[1:] for line in re.findall("rerun: (.*)", findings)]


@pytest.mark.parametrize("subject", ["right", "picky"])
def test_correct_code_passes(subject):
    run = hunt(subject)
    assert (run.status, found_cases(), run.verdicts) == (0, [], [])
    assert "Tried 1,500 cases" in run.out
    assert run.last_line.startswith("PASSED")


def test_every_op_and_type_of_the_host_subjects_is_hunted_without_an_alarm():
    run = gpuconform("hunt", "--subject", "thrust_host", "--count", "1500", "--minutes", "5")
    assert run.status == 0, run.out


def test_a_rare_fault_is_found_shrunk_and_described():
    run = hunt("rare", count=6000)
    assert run.status == 1
    (case,) = found_cases()
    assert re.fullmatch(r"gemm float m=1 n=1 k=\d+ trans=tn", case)
    assert re.search(r"only with .*trans=tn.*: (\d+) of \1,", run.out)
    assert gpuconform(*reruns(run)[0]).status == 1
    assert gpuconform("--worker", WORKER, "--subject", "rare", "--cases", "report/found.cases").status == 1


def test_two_faults_of_one_subject_are_two_findings():
    hunt("twice_wrong")
    assert sorted(case.split()[5:] for case in found_cases()) == [["ld_pad=1"], ["trans=tt"]]


def test_two_faults_that_share_a_key_are_two_findings():
    hunt("twice_wrong_with_beta")
    assert sorted(("trans=tn" in case, "ld_pad" in case) for case in found_cases()) == [(False, True), (True, False)]


def test_empty_products_that_pass_add_no_condition():
    assert "only with k >= 9:" in hunt("wrong_when_deep").out


def test_a_plan_that_is_kept_for_other_transposes_is_found():
    run = hunt("keeps_a_plan", count=6000)
    assert run.status == 1


def test_what_a_known_crash_leaves_out_is_counted():
    Path("known.yaml").write_text(
        "version: 1\nfaults: [{op: gemm, subject: crashes, status: crash, when: {trans: nt}, reason: it does}]"
    )
    run = hunt("crashes", "--known-faults", "known.yaml", count=200)
    assert run.status == 0
    assert re.search(r"known.yaml:2: \d+ runs left out", run.out)
    assert "loosened by: known.yaml" in run.last_line


def test_a_fault_that_needs_an_option_is_named_by_it():
    run = hunt("tunable")
    assert "tunable plain" not in run.out
    assert "only with option splits" in run.out
    for rerun in reruns(run):
        assert re.fullmatch(r"tiled:splits=\d", rerun[rerun.index("--variant") + 1])
        assert gpuconform(*rerun).status == 1


@pytest.mark.parametrize(
    ("subject", "stress"), [("trusts_nan", "dirty_workspace"), ("reads_past_workspace", "tight_workspace")]
)
def test_a_fault_that_needs_a_stress_is_named_by_it(subject, stress):
    run = hunt(subject)
    assert f"only with stress {stress}" in run.out
    (rerun,) = reruns(run)
    assert rerun[rerun.index("--stress") + 1] == stress
    assert gpuconform(*rerun).status == 1


@pytest.mark.parametrize("subject", ["tunable", "trusts_nan", "crashes"])
def test_the_entries_excuse_what_was_found_and_no_other_subject(subject):
    run = hunt(subject, count=600)
    excused = ["--known-faults", "report/found-faults.yaml"]
    for rerun in reruns(run):
        again = gpuconform(*rerun, *excused)
        assert (again.status, again.err) == (0, "")
    assert gpuconform(*flags("twice_wrong", 200), *excused).status == 1


def test_an_entry_may_name_a_variant_with_its_options():
    variant = "tiled:splits=2"
    Path("known.yaml").write_text(f"faults: [{{op: gemm, subject: tunable, variant: '{variant}', reason: it is so}}]")
    choice = ["--subject", "tunable", "--variant", variant, "--case", "gemm float m=2 n=2 k=3"]
    run = recorded("--worker", WORKER, *choice, "--known-faults", "known.yaml")
    assert (run.statuses, run.err) == (["known_fault"], "")


@pytest.mark.parametrize(("subject", "status"), [("crashes", "crash"), ("hangs", "timeout")])
def test_it_goes_on_after_a_crash_or_a_hang(subject, status):
    run = hunt(subject, "--timeout", "0.3", count=300)
    assert (run.status, set(run.statuses)) == (1, {status})
    assert "Tried 300 cases" in run.out
    assert all("trans=nt" in case for case in found_cases())


def test_a_seed_repeats_and_another_differs():
    def failures(seed):
        return [verdict["case"] for verdict in hunt("twice_wrong", "--seed", seed, count=200).verdicts]

    assert failures("5") == failures("5") != failures("6")


def test_an_interrupted_hunt_keeps_its_findings():
    command = [PROGRAM, *flags("twice_wrong", 10**9), "--report", "report"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("found:"))
        assert found_cases()
        for _ in range(2):  # as `timeout` does
            process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert "Finding 1" in rest
    assert "INTERRUPTED" in rest
    assert "subject: twice_wrong" in Path("report/found-faults.yaml").read_text()


def test_a_failure_is_saved_before_it_is_shrunk():
    with subprocess.Popen([PROGRAM, *flags("slowly_wrong"), "--report", "report"], stdout=subprocess.PIPE) as process:
        while process.poll() is None and not (Path("report/found.cases").exists() and found_cases()):
            time.sleep(0.01)
        process.kill()
    assert "# not shrunk yet" in Path("report/found.cases").read_text()
    assert gpuconform("--worker", WORKER, "--subject", "slowly_wrong", "--cases", "report/found.cases").status == 1


def test_a_later_hunt_keeps_the_files_of_an_earlier_one():
    hunt("twice_wrong", count=200)
    earlier = Path("report/found.cases").read_text()
    hunt("right", count=10)
    assert Path("report/found.1.cases").read_text() == earlier


def test_each_device_has_a_hunter():
    run = recorded(*flags("wrong_on_device_2", 50, WORKER + " gpus"), "--device", "all")
    assert "Tried 150 cases" in run.out
    assert {verdict["device"] for verdict in run.verdicts} == {2}
    assert "--device" in reruns(run)[0]


def test_time_ends_a_hunt():
    run = gpuconform("hunt", "--worker", WORKER, "--subject", "right", "--minutes", "0.03")
    assert run.status == 0
    assert "progress: " in run.out


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (flags("declines", 50), 3),
        (flags("nobody"), 3),
        (["hunt", "--subject", "thrust_host", "--count", "3"], 3),
        ([*flags("right"), "--require-gpu"], 3),
        (["hunt", "--minutes", "0"], 2),
        (["hunt", "--op", "gem"], 2),
    ],
)
def test_a_hunt_that_checks_too_little_is_not_green(arguments, status):
    assert gpuconform(*arguments).status == status


def on_one_case(subject, *more):
    return recorded("--worker", WORKER, "--subject", subject, "--case", "gemm float m=2 n=2 k=5", *more)


def test_load_repeats_a_run_until_a_seldom_fault_shows():
    assert on_one_case("seldom_racy").statuses == ["pass"]
    (verdict,) = on_one_case("seldom_racy", "--stress", "load").verdicts
    assert (verdict["status"], verdict["stresses"]) == ("fail", ["load"])
    assert gpuconform(*rerun_of(verdict)).status == 1


def test_a_draw_gives_variants_that_their_names_bring_back():
    drawn = {verdict["variant"]: verdict["status"] for verdict in on_one_case("tunable", "--draw", "1").verdicts}
    assert set(drawn.values()) == {"pass", "fail"}
    for name, status in drawn.items():
        assert on_one_case("tunable", "--variant", name).statuses == [status]


@pytest.mark.parametrize(
    "more",
    [("--variant", "tiled:splits=9"), ("--variant", "plain:splits=2"), ("--variant", "x"), ("--stress", "graph")],
)
@pytest.mark.parametrize("subject", ["tunable", "right"])
def test_what_a_subject_does_not_offer_is_not_passed(subject, more):
    run = on_one_case(subject, *more)
    assert (run.status, run.statuses) == (3, ["unsupported"])
