"""Whatever a subject does, it costs one verdict."""

import os
import select
import shlex
import signal
import subprocess
import sys

import pytest

from conftest import Suite

CASES = ("gemm float m=1 n=2 k=4", "gemm float m=2 n=2 k=4")


def misbehaving_in_the_first_case(statement: str) -> str:
    return f"""
        import ctypes, os

        @gpuconform.subject("mine", op="gemm")
        def gemm(case, a, b, c):
            if case.m == 1:
                {statement}
            return a @ b
    """


@pytest.mark.parametrize(
    ("statement", "status", "words"),
    [
        ("raise gpuconform.Unsupported('no vectors')", "unsupported", "no vectors"),
        ("np.empty(1 << 56)", "skipped", "too little memory"),
        ("raise RuntimeError('CUDA out of memory.')", "skipped", "CUDA out of memory"),
        ("raise ValueError('bad \\udcff name')", "fail", "ValueError: bad ? name"),
        ("a[0, 0] = 0", "fail", "read-only"),
        ("ctypes.memset(a.ctypes.data, 0, 4)", "crash", "in gemm"),
        ("print('so far so good'); os._exit(7)", "crash", "so far so good"),
        ("print('{}\\n' * 100_000, '\\udcff')", "pass", ""),
    ],
)
def test_the_next_case_passes(suite: Suite, statement: str, status: str, words: str) -> None:
    run = suite.run(suite.worker(misbehaving_in_the_first_case(statement)), *CASES)

    assert run.statuses == [status, "pass"], run.output
    assert words in run.output


def test_an_exception_is_the_reason_and_its_traceback_follows(suite: Suite) -> None:
    run = suite.run(suite.worker(misbehaving_in_the_first_case("raise ValueError('no luck')")), CASES[0])

    assert run.verdicts[0]["reason"] == "ValueError: no luck"
    assert "raise ValueError('no luck')" in run.output.partition("Traceback")[2]


def test_a_worker_whose_device_is_lost_is_replaced(suite: Suite) -> None:
    source = (
        misbehaving_in_the_first_case("Fragile.lost = True")
        + """
        class Fragile(gpuconform.Device):
            lost = False

            def synchronize(self):
                if self.lost:
                    raise RuntimeError("illegal address")
    """
    )

    run = suite.run(suite.worker(source, "gpuconform.serve(Fragile())"), *CASES)

    assert run.statuses == ["crash", "pass"]
    assert run.verdicts[0]["reason"] == "RuntimeError: illegal address"


@pytest.mark.parametrize(
    ("command", "hang"),
    [
        pytest.param("{}; true", "ctypes.PyDLL(None).sleep(60)", id="holding the interpreter's lock"),
        pytest.param("({}; true); true", "ctypes.CDLL(None).sleep(60)", id="under a launcher that stays"),
    ],
)
def test_a_hung_worker_ends_with_a_killed_client(suite: Suite, command: str, hang: str) -> None:
    # The worker holds the only writing end of this pipe, so the pipe ends when the worker does.
    pipe = suite.folder / "pipe"
    os.mkfifo(pipe)
    source = misbehaving_in_the_first_case(f"os.write(os.open({str(pipe)!r}, os.O_WRONLY), b'hung'); {hang}")
    arguments = [suite.program, "--worker", command.format(suite.worker(source)), "--case", CASES[0]]

    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as watch:
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as client:
            select.select([watch], [], [], 30)
            client.send_signal(signal.SIGKILL)
        assert watch.read(4) == b"hung"
        select.select([watch], [], [], 10)
        assert watch.read(1) == b""


def test_a_worker_started_by_hand_says_how_to_run_it(suite: Suite) -> None:
    command = [sys.executable, "-m", "gpuconform.numpy"]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 2
    assert f"gpuconform --worker {shlex.quote(shlex.join(command))}" in done.stderr


def test_compiling_on_first_use_is_no_hang_but_a_hang_still_is(suite: Suite) -> None:
    worker = suite.worker(misbehaving_in_the_first_case("__import__('time').sleep(1 if case.k == 4 else 60)"))

    run = suite.run(worker, *CASES, "gemm float m=1 n=2 k=5", flags=("--timeout", "0.3"))

    assert run.statuses == ["pass", "pass", "timeout"], run.output


@pytest.mark.parametrize(
    ("source", "words"), [("import no_such_module", "ModuleNotFoundError"), ("def f(:", "SyntaxError")]
)
def test_a_mistake_in_the_script_shows_its_traceback(suite: Suite, source: str, words: str) -> None:
    run = suite.run(suite.worker(source))

    assert run.status == 2
    assert 'worker.py", line 3' in run.output
    assert words in run.output
    assert "--worker" not in run.output


def test_a_script_that_never_serves_is_told_to(suite: Suite) -> None:
    run = suite.run(suite.worker("gpuconform.subject('mine', op='gemm')(print)", serve=""))

    assert run.status == 2
    assert "that it calls serve()" in run.output
