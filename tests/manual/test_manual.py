"""Follows each page of the manual from top to bottom, as a reader would. A block's language says what it must do:

sh          Every command succeeds, unless its line ends in "# exits with N".
python      It runs. If its first line is a comment with a file's name, it is saved instead, for a later command.
yaml        It has such a name.
text        The block before it printed these lines. Numbers may differ in their fifth digit, and … is any word.
cpp, cmake  Its lines stand in a file that the build compiles.
json        It parses.

A block that needs a GPU, installs something or takes long has "<!-- not run: REASON -->" on the line before it. Its
gpuconform commands are still parsed.
"""

import json
import math
import os
import re
import shlex
import subprocess
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from pages import BLOCKS, MANUAL, ROOT, Block, Page, files

RUN = ("sh", "python", "yaml", "text")
QUOTED = ("cpp", "cmake")
COMMANDS = ("hunt", "check", "shrink", "import", "report", "diff", "doctor")
NUMBER = r"(-?\d+\.\d+(?:e[-+]\d+)?)"


def output_of(*command: str, place: str = "") -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600)
    assert done.returncode == 0, f"{place}: {command[-1]}\n{done.stdout}"
    return done.stdout


def run_shell(block: Block) -> str:
    script = re.sub(r"(?m)^(.*?) +# exits with (\d)$", r"status=0; \1 || status=$?; test $status = \2", block.text)
    return output_of("bash", "-e", "-o", "pipefail", "-c", script, place=block.place)


def says_the_same(shown: str, printed: str) -> bool:
    """The reference's last bits depend on the CPU."""
    parts = re.split(NUMBER, shown)
    pattern = NUMBER.join(re.escape(part).replace("…", r"\S+") for part in parts[::2])
    found = re.fullmatch(pattern, printed)
    return bool(found) and all(
        math.isclose(float(a), float(b), rel_tol=1e-4) for a, b in zip(parts[1::2], found.groups(), strict=True)
    )


def follow(page: Page) -> None:
    output, unused_files = "", set()
    for block in page.blocks:
        if block.why_not_run or block.language not in RUN:
            continue
        if "torch" in block.text and not find_spec("torch") and not os.environ.get("CI"):
            pytest.skip(f"{block.place} needs PyTorch")
        if block.file_name:
            Path(block.file_name).write_text(block.text)
            unused_files.add(block.file_name)
        elif block.language == "sh":
            output = run_shell(block)
            unused_files = {name for name in unused_files if name not in block.text}
        elif block.language == "python":
            output = output_of("python3", "-c", block.text, place=block.place)
        else:
            assert block.language == "text", f"{block.place} needs a file's name"
            printed = iter(output.splitlines())
            for line in block.text.splitlines():
                assert any(says_the_same(line, each) for each in printed), f"{block.place}: {line}\n{output}"
    assert not unused_files


def gpuconform_commands(script: str) -> list[list[str]]:
    """The arguments of each, also where another command starts it."""
    lines = re.findall(r"(?<![\w/])gpuconform (.*)", script.replace("\\\n", " "))
    return [shlex.split(line.removesuffix(")"), comments=True) for line in lines]


def place_of(block: Block) -> str:
    return block.place


@pytest.mark.parametrize(
    "page",
    [page for page in MANUAL if any(each.language in RUN and not each.why_not_run for each in page.blocks)],
    ids=lambda page: page.name,
)
def test_a_page_can_be_followed(page: Page) -> None:
    follow(page)


@pytest.mark.parametrize(
    "blocks",
    [
        "```sh\nfalse\ntrue\n```",
        "```sh\ntrue  # exits with 1\n```",
        "```python\nraise ValueError\n```",
        "```python\n# unused.py\n```",
        "```yaml\nversion: 1\n```",
        "```sh\necho error 0.251\n```\n```text\nerror 0.252\n```",
    ],
)
def test_a_wrong_page_cannot(blocks: str, tmp_path: Path) -> None:
    (tmp_path / "page.md").write_text(blocks)

    with pytest.raises(AssertionError):
        follow(Page(str(tmp_path / "page.md")))


def test_no_block_escapes_the_checks() -> None:
    assert [block.place for block in BLOCKS if block.language not in (*RUN, *QUOTED, "json")] == []
    assert sum(page.text.count("```") for page in MANUAL) == 2 * len(BLOCKS)


@pytest.mark.parametrize(
    "block",
    [block for block in BLOCKS if block.why_not_run and block.language == "sh" and gpuconform_commands(block.text)],
    ids=place_of,
)
def test_commands_that_are_not_run_have_real_flags_and_cases(block: Block) -> None:
    for words in gpuconform_commands(block.text):
        usage = output_of("gpuconform", *[word for word in words[:1] if word in COMMANDS], "--help")
        flags = {word for word in words if re.fullmatch(r"--[\w-]+", word)}

        assert words[0].startswith("--") or words[0] in COMMANDS
        assert flags <= set(re.findall(r"--[\w-]+", usage))
        for flag, value in pairwise(words):
            if flag in ("--case", "--tier"):
                output_of("gpuconform", flag, value, "--list-subjects", place=block.place)


@pytest.mark.parametrize("block", [block for block in BLOCKS if block.language in QUOTED], ids=place_of)
def test_a_snippet_is_quoted_from_code_that_is_built(block: Block) -> None:
    def unindented(text: str) -> str:
        return re.sub(r"(?m)^ +", "", text)

    built = [
        path for path in files("*.cpp", "CMakeLists.txt") if path.relative_to(ROOT).parts[0] in ("examples", "tests")
    ]

    assert any(unindented(block.text) in unindented(path.read_text()) for path in built)


def messages_in(block: Block) -> list[dict]:
    """Each starts a line of its own."""
    return [json.loads(text) for text in re.split(r"\n(?=\{)", block.text)]


@pytest.mark.parametrize("block", [block for block in BLOCKS if block.language == "json"], ids=place_of)
def test_a_message_is_a_json_object(block: Block) -> None:
    assert all(isinstance(message, dict) for message in messages_in(block))


def test_the_protocols_request_is_one_that_the_program_sends() -> None:
    blocks = Page("docs/protocol.md").blocks
    messages = [message for block in blocks if block.language == "json" for message in messages_in(block)]
    (shown,) = (message for message in messages if message.get("request") == "run")
    reply = 'send(status="ok")'
    keep_request = 'print(json.dumps(request), file=open("request.json", "w"), flush=True)'
    Path("worker.py").write_text(blocks[0].text.replace(reply, f"{keep_request}; {reply}"))

    output_of("gpuconform", "--worker", "python3 worker.py", "--case", shown["case"])
    sent = json.loads(Path("request.json").read_text())

    assert shown.pop("parameters").items() <= sent.pop("parameters").items()
    assert shown | {"memory": sent["memory"]} == sent


def test_the_worked_example_has_the_numbers_of_its_data() -> None:
    page = Page("docs/pass-rule.md")
    output_of("python3", "-c", page.blocks[0].text)
    terms = np.load("a.npy").ravel().astype(float) * np.load("b.npy").ravel()
    command = ["gpuconform", "check", "--case", "gemm float a=a.npy b=b.npy", "--actual", "rough.npy", "--json"]
    verdict = json.loads(subprocess.run(command, capture_output=True).stdout)
    e, q, n, u = terms.sum(), np.linalg.norm(terms), len(terms) + 3, 2**-24
    s, d = abs(e) + 2 * q, abs(np.load("rough.npy")[0] - e)

    shown = {symbol: float(value) for symbol, _, value in page.table("The example, step by step")}

    of_verdict = {"threshold": verdict["threshold"], "error": verdict["error"]}
    assert shown == pytest.approx({"E": e, "Q": q, "S": s, "n": n, "u": u, "d": d} | of_verdict, rel=5e-3)
    assert of_verdict == pytest.approx({"threshold": 4 * u * math.sqrt(n), "error": d / s}, rel=5e-3)
