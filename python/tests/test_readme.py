"""The README's ways in, as they stand there. They use the GPU if there is one."""

import re
import shlex
import subprocess
import sys

from conftest import ROOT, Suite

BLOCKS = re.findall(r"```\w+\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def block_with(words: str) -> str:
    (block,) = (each for each in BLOCKS if words in each)
    return block


def run_pytest(suite: Suite, source: str) -> str:
    (suite.folder / "test_kernel.py").write_text(source)
    _, *arguments = shlex.split(source.splitlines()[0].removeprefix("#"))
    return suite.pytest(*arguments).stdout


def test_a_kernel_through_pytest(suite: Suite, torch) -> None:
    source = block_with("@gpuconform.subject")

    assert "2 passed" in run_pytest(suite, source)
    assert "2 failed" in run_pytest(suite, source.replace("a @ b", "a[:, 1:] @ b[1:]"))


def test_a_model_through_the_audit(suite: Suite, torch) -> None:
    done = subprocess.run([sys.executable, "-c", block_with("torch.audit()")], capture_output=True, text=True)

    assert re.search(r"^self_attn +attention +bfloat16.*^PASSED", done.stdout, re.DOTALL | re.MULTILINE), done
