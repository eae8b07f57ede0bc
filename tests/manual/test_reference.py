"""The manual's links and lists, against the tree and the program."""

import json
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest
from pages import PAGES, ROOT, Page, files

MAIN_TYPES = ["float", "double", "half", "bfloat16"]
SIBLINGS = {"_i64": {"float", "double"}, "_base1": {"float", "double"}, "_default_math": set(MAIN_TYPES) - {"double"}}
HOST_SUBJECTS = ("thrust_host", "openblas")


def gpuconform(*arguments: str) -> str:
    return subprocess.run(
        ["gpuconform", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def listed_subjects(worker: str) -> set[tuple[str, str, str]]:
    """Each subject with each of its ops and types."""
    rows = [re.split(r"  +", line) for line in gpuconform("--worker", worker, "--list-subjects").splitlines()[1:]]
    assert rows
    return {(subject, op, each) for subject, op, *_, types in rows for each in types.split(", ")}


def every_op() -> set[str]:
    return {op for _, op, _ in listed_subjects("gpuconform-host-worker")}


def choices(case: str) -> set[str]:
    """What the program offers in place of a wrong word."""
    return set(re.search(r"\(choices: (.*)\)", gpuconform("--case", case))[1].split(", "))


def is_there(page: Page, link: str) -> bool:
    file, _, anchor = link.partition("#")
    target = page.path.parent / file if file else page.path
    return target.exists() and (not anchor or anchor in Page(str(target)).anchors)


def test_every_link_leads_somewhere() -> None:
    links = [(page, link) for page in PAGES for link in page.links]

    assert links
    assert [(page.name, link) for page, link in links if not is_there(page, link)] == []


def test_every_page_that_the_code_names_is_there() -> None:
    sources = [*files("*.h", "*.cpp", "*.cu", "*.py", "*.sh", "*.yaml", "*.cmake"), *(ROOT / "scripts").iterdir()]
    named = {(path, name) for path in sources for name in re.findall(r"\b(?:docs|src)/[\w/-]+\.md", path.read_text())}

    assert named
    assert [(path, name) for path, name in named if not (ROOT / name).exists()] == []


def test_the_readme_leads_to_every_page() -> None:
    assert {page.name for page in PAGES if page.name.startswith("docs/")} <= set(Page("README.md").links)


@pytest.mark.parametrize("worker", ["gpuconform-host-worker", "gpuconform-cuda-worker"])
def test_the_table_of_subjects_is_what_a_worker_lists(worker: str) -> None:
    if not shutil.which(worker):
        pytest.skip("built without CUDA")
    ops = every_op()
    groups = {"all": ops, "convolutions": [op for op in ops if op.startswith("conv_")], "main": MAIN_TYPES}
    table = set()
    for row in Page("docs/subjects.md").table("Ops, types and subjects"):
        cells = [[each for word in re.findall(r"\w+", cell) for each in groups.get(word, [word])] for cell in row[:3]]
        table |= {each for each in product(*cells) if (each[0] in HOST_SUBJECTS) == ("host" in worker)}

    listed = listed_subjects(worker)
    for ending, types in SIBLINGS.items():
        bases = {subject.removesuffix(ending) for subject, _, _ in listed if subject.endswith(ending)}
        table |= {(subject + ending, op, each) for subject, op, each in table if subject in bases and each in types}

    assert table == listed


@pytest.mark.parametrize(
    ("command", "page"),
    [
        ("", "running"),
        ("hunt", "hunt"),
        ("check", "files"),
        ("report", "report"),
        ("diff", "report"),
        ("doctor", "doctor"),
    ],
)
def test_every_flag_is_described(command: str, page: str) -> None:
    flags = set(re.findall(r"^  (--[\w-]+)", gpuconform(*command.split(), "--help"), re.MULTILINE))

    assert flags
    assert flags - set(re.findall(r"--[\w-]+", Page(f"docs/{page}.md").text)) == set()


def test_every_key_and_input_family_is_described() -> None:
    words = set().union(choices("gemm float data=zzz"), *(choices(f"{op} float zzz=1") for op in every_op()))

    assert words - Page("docs/cases.md").code_words == set()


def test_every_class_is_described() -> None:
    classes = re.search(r"--class CLASS +One of (.*);", gpuconform("check", "--help"))[1].split(", ")

    assert set(classes) - Page("docs/pass-rule.md").code_words == set()


def test_every_ranked_cause_is_described() -> None:
    text = "".join(path.read_text() for path in (ROOT / "src/oracle").rglob("*.cpp"))
    causes = set(re.findall(r'^ +\{"(\w+)", \d, \w+', text, re.MULTILINE))

    assert "lost_term" in causes
    assert causes - Page("docs/diagnosis.md").code_words == set()


def test_every_key_that_a_run_records_is_described() -> None:
    gpuconform("--case", "gemm float m=2 n=2 k=2", "--report", "results")
    keys = {key for line in Path("results/results.jsonl").read_text().splitlines() for key in json.loads(line)}

    assert "blind_spot" in keys
    assert keys - Page("docs/records.md").code_words == set()
