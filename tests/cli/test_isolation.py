"""A bad subject or worker costs one verdict, and nothing outlives the run."""

import os
import resource
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pytest

from conftest import (
    BAD_WORKER,
    HARMLESS,
    MANY_VARIANTS_WORKER,
    PROGRAM,
    TRIGGER,
    bad,
    cases,
    gpuconform,
    read_records,
    recorded,
    scripted,
    sly,
)


@pytest.mark.parametrize(
    ("subject", "status", "words"),
    [
        ("wrong", "fail", "one element of 6 differs; the same on a rerun"),
        ("throws", "fail", "status 13 from the library"),
        ("segfaults", "crash", "died of signal 11"),
        ("exits", "crash", "exited with status 0"),
        ("writes_before", "fail", "4 bytes before c"),
        ("writes_after", "fail", "at byte 0 past the end of c"),
        ("overruns_workspace", "fail", "past the end of the workspace"),
        ("trusts_workspace", "fail", "a NaN or an infinity is wrong"),
        ("changes_input", "fail", "input b was changed, at byte 4"),
        ("breaks_promise", "fail", "two runs gave different bits"),
        ("wrong_on_rerun", "fail", "the first run passed; this is the second"),
    ],
)
def test_a_fault_fails_its_own_case_only(subject: str, status: str, words: str) -> None:
    run = recorded(*bad(subject, TRIGGER, HARMLESS))
    assert (run.status, run.statuses) == (1, [status, "pass"])
    assert words in run.out


def test_a_crash_shows_the_last_words() -> None:
    assert "last words:\n    about to fall\n" in gpuconform(*bad("segfaults", TRIGGER)).out


def test_a_hang_times_out_with_its_last_words() -> None:
    run = recorded(*bad("hangs", TRIGGER, HARMLESS), "--timeout", "2")
    assert (run.status, run.statuses) == (1, ["timeout", "pass"])
    assert "about to hang" in run.out
    assert "--timeout 2 " in run.verdicts[0]["rerun"]


@pytest.mark.parametrize(
    ("subject", "statuses"),
    [("right", ["pass"] * 3), ("reads_before", ["pass", "crash", "pass"]), ("reads_after", ["pass", "pass", "crash"])],
)
def test_a_stray_read_faults_at_the_fenced_end(subject: str, statuses: list[str]) -> None:
    run = recorded(*bad(subject, TRIGGER, f"{TRIGGER} fence=start", f"{TRIGGER} fence=end"))
    assert run.statuses == statuses
    assert ("unmapped page" in run.out) == ("crash" in statuses)


def test_varying_bits_are_recorded_where_nothing_was_promised() -> None:
    run = recorded(*bad("drifts", TRIGGER, HARMLESS))
    assert run.status == 0
    assert [verdict["repeats"] for verdict in run.verdicts] == [False, True]


@pytest.mark.parametrize("case", [HARMLESS, TRIGGER], ids=["status_0", "status_2"])
def test_a_worker_that_dies_while_its_child_holds_the_socket_has_crashed(case: str) -> None:
    run = recorded(*sly("forks_and_dies", case))
    assert run.statuses == ["crash"]
    assert "exited with status" in run.verdicts[0]["reason"]


def test_a_worker_may_outlive_its_launcher() -> None:
    assert gpuconform("--worker", f"(sleep 0.5; {scripted()[1]}) &", *cases(HARMLESS)).status == 0


@pytest.mark.parametrize(
    "answer", ["", "hello", "[1]", "{}", '{"status": "fine"}', '{"status": 0}', '{"status": "fail", "reason": []}']
)
def test_a_worker_that_answers_nonsense_is_replaced(answer: str) -> None:
    run = recorded(*scripted(answer=answer), *cases(TRIGGER, HARMLESS))
    assert (run.status, run.statuses) == (1, ["crash", "pass"])
    assert "nonsense" in run.verdicts[0]["reason"]


def test_a_worker_that_answers_twice_is_replaced() -> None:
    run = recorded(*scripted(answer='{"status": "unsupported"}\n{"status": "ok"}'), *cases(TRIGGER, HARMLESS))
    assert run.statuses == ["crash", "pass"]


def test_success_without_an_output_fails() -> None:
    run = recorded(*scripted(answer='{"status": "ok"}'), *cases(TRIGGER))
    assert run.statuses == ["fail"]
    assert "6 of 6 elements were never written" in run.out


@pytest.mark.parametrize("forgotten", ["nothing", "indptr", "indices", "data"])
def test_a_sparse_output_keeps_nothing_of_the_last_run(forgotten: str) -> None:
    worker = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("forgetful_worker.py")), forgotten])
    run = recorded("--worker", worker, *cases("spgemm float m=1 k=1 n=1 density=1"))
    assert run.statuses == ["pass" if forgotten == "nothing" else "fail"]


def test_a_workers_control_characters_do_not_reach_the_terminal() -> None:
    run = gpuconform(*scripted(answer='{"status": "fail", "reason": "a\\u001b[2Jb"}'), *cases(TRIGGER))
    assert "a?[2Jb" in run.out


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(group: int) -> bool:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
            if int(its_group) == group and state != "Z":
                return True
    return False


@pytest.mark.parametrize(
    ("stop", "command"),
    [
        (signal.SIGINT, f"sleep 120 & {BAD_WORKER}"),
        (signal.SIGTERM, f"sleep 120 & {BAD_WORKER}"),
        (signal.SIGQUIT, f"sleep 120 & {BAD_WORKER}"),
        (signal.SIGUSR1, f"sleep 120 & {BAD_WORKER}"),
        (signal.SIGKILL, f"{BAD_WORKER}; true"),
    ],
    ids=["ctrl-c", "term", "quit", "usr1", "kill"],
)
def test_a_stopped_run_sums_up_and_leaves_no_process_and_no_end_record(stop: signal.Signals, command: str) -> None:
    arguments = [PROGRAM, "--worker", command, "--subject", "hangs", *cases(HARMLESS, TRIGGER), "--report", "report"]
    marker = Path("hanging")

    def as_from_a_terminal() -> None:
        # A shell starts its background jobs with these ignored, and that is inherited.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, preexec_fn=as_from_a_terminal) as process:
        wait_until(lambda: marker.exists() and marker.read_text().endswith("\n"))
        wait_until(lambda: Path("report/results.jsonl").read_text().count("\n") == 2)
        group = int(marker.read_text())
        assert is_alive(group)
        process.send_signal(stop)
        out, _ = process.communicate()

    assert process.returncode == -stop
    if stop != signal.SIGKILL:
        assert "gemm  hangs    1 pass" in out
        assert f" s  hangs on {TRIGGER}\n" in out.partition("\nUnder way:\n")[2]
        assert out.splitlines()[-1].startswith(f"INTERRUPTED by signal {stop.value} ")
        assert "after 1 of 2 tests: 1 verdict, 0 failed" in out
    wait_until(lambda: not is_alive(group))
    assert [record["record"] for record in read_records(Path("report/results.jsonl"))] == ["header", "verdict"]


def test_time_in_which_the_job_is_suspended_does_not_count() -> None:
    command = f"echo $$ > group; MISDEED=dawdles RUN=1 exec {MANY_VARIANTS_WORKER}"
    with subprocess.Popen([PROGRAM, "--worker", command, *cases(HARMLESS), "--timeout", "3"]) as process:
        wait_until(lambda: Path("runs").exists() and "v3" in Path("runs").read_text())
        group = int(Path("group").read_text())
        os.killpg(group, signal.SIGSTOP)
        process.send_signal(signal.SIGSTOP)
        time.sleep(3.5)
        process.send_signal(signal.SIGCONT)
        os.killpg(group, signal.SIGCONT)

    assert process.returncode == 0


def test_a_run_that_is_ending_does_not_replace_the_worker_that_it_killed() -> None:
    command = f"echo $$ >> groups; exec {BAD_WORKER}"
    environment = os.environ | {
        "LD_PRELOAD": str(PROGRAM.with_name("gpuconform_slow_raise.so")),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + " verify_asan_link_order=0",
    }
    arguments = [PROGRAM, "--worker", command, "--subject", "hangs", *cases(TRIGGER, HARMLESS)]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=environment) as process:
        wait_until(Path("hanging").exists)
        started = Path("groups").read_text()
        process.terminate()

    assert process.returncode == -signal.SIGTERM
    assert Path("groups").read_text() == started
