"""The report command: what it writes where, and its Markdown. test_page.py looks at the page itself."""

from pathlib import Path
from typing import Any

import pytest
from made_up_runs import failure, kernels, verdict, write_run

from conftest import HARMLESS, TRIGGER, bad, gpuconform, read_records, recorded


def files() -> set[str]:
    return {str(path) for path in Path().rglob("*") if path.is_file()}


def two_shards() -> list[str]:
    return [write_run(f"shards/{i}", verdict(subject=f"subject{i}"), shard=i, shards=2) for i in range(2)]


def markdown(*runs: str) -> str:
    run = gpuconform("report", *runs, "--markdown")
    assert run.status == 0, run.err
    return run.out


def test_a_run_leaves_the_page_that_report_makes_from_its_records() -> None:
    recorded(*bad("wrong", HARMLESS, TRIGGER))
    page = Path("report/report.html")
    written_by_the_run = page.read_text()
    page.unlink()
    assert gpuconform("report", "report").status == 0
    assert page.read_text() == written_by_the_run
    assert files() == {"report/results.jsonl", "report/report.html"}


@pytest.mark.parametrize(
    ("records", "page"),
    [("results.2.jsonl", "report.2.html"), ("nightly.jsonl", "nightly.html"), ("odd.html", "odd.html.html")],
)
def test_the_page_of_a_file_is_named_after_it(records: str, page: str) -> None:
    Path(write_run("run", verdict()), "results.jsonl").rename(records)
    assert gpuconform("report", records).status == 0
    assert files() == {records, page}


def test_shards_are_merged_into_the_out_folder() -> None:
    assert gpuconform("report", *two_shards(), "--out", "all").status == 0
    _, first, second, end = read_records(Path("all/results.jsonl"))
    assert (first["subject"], second["subject"], end["verdicts"]) == ("subject0", "subject1", 2)
    assert "subject1" in Path("all/report.html").read_text()


def test_other_records_in_the_out_folder_are_kept() -> None:
    earlier = Path(write_run("all", verdict(subject="earlier")), "results.jsonl").read_text()
    assert "all/results.1.jsonl" in gpuconform("report", *two_shards(), "--out", "all").err
    assert Path("all/results.1.jsonl").read_text() == earlier


def test_a_run_s_own_folder_as_out_gets_only_the_page() -> None:
    assert gpuconform("report", write_run("run", verdict()), "--out", "./run/").status == 0
    assert files() == {"run/results.jsonl", "run/report.html"}


def test_several_shards_need_a_place() -> None:
    run = gpuconform("report", *two_shards())
    assert run.status == 2
    assert "--out DIR" in run.err


def test_a_folder_of_shards_is_such_a_place() -> None:
    two_shards()
    assert gpuconform("report", "shards").status == 0
    assert files() == {"shards/0/results.jsonl", "shards/1/results.jsonl", "shards/report.html"}


def test_a_page_that_cannot_be_written_is_an_error_and_leaves_no_draft() -> None:
    Path(write_run("run", verdict()), "report.html").mkdir()
    run = gpuconform("report", "run")
    assert run.status == 2
    assert "run/report.html: cannot be written" in run.err
    assert files() == {"run/results.jsonl"}


def test_markdown_alone_writes_nothing() -> None:
    assert "| `gemm` | 2 pass |  |" in markdown(*two_shards())
    assert files() == {"shards/0/results.jsonl", "shards/1/results.jsonl"}


@pytest.mark.parametrize(
    ("only_verdict", "run", "title", "explanation"),
    [
        (verdict(), {}, "Passed", "1 ran on the GPU"),
        (verdict(status="known_fault"), {}, "Passed", "1 known fault."),
        (verdict(gpu=False), {}, "Passed, but no GPU was tested", "No GPU was tested"),
        (verdict(gpu=False), {"exit_status": 3}, "Failed", "exited with status 3"),
        (verdict(status="skipped", reason="no room"), {"exit_status": 3}, "Nothing was checked", "skipped: no room"),
        (verdict(), {"exit_status": None}, "Incomplete", "cut short"),
        (verdict(), {"shards": 3}, "Incomplete", "Shards 1-2 of 3 are missing"),
        (failure(), {"exit_status": None}, "Failed", "cut short"),
        (failure(status="crash"), {"exit_status": 1}, "Failed", "mine, gemm: crash"),
    ],
)
def test_only_a_whole_clean_run_on_a_gpu_has_simply_passed(
    only_verdict: dict[str, Any], run: dict[str, Any], title: str, explanation: str
) -> None:
    text = markdown(write_run("run", only_verdict, **run))
    assert text.startswith(f"## gpuconform: {title}\n")
    assert explanation in text


def test_what_got_no_verdict_is_named() -> None:
    idle = verdict(op="syrk", precision="double", subject="idle", status="unsupported")
    text = markdown(write_run("run", verdict(), idle))
    assert "- Ops with no verdict: syrk, spmv," in text
    assert (
        "- Precisions with no verdict: double, half, bfloat16, e4m3, e5m2, int8\n- Subjects with no verdict: idle\n"
        in text
    )


def test_a_finding_names_its_devices() -> None:
    devices = [{"index": "3", "name": "Paper GPU", "compute_capability": "9.0"}]
    text = markdown(write_run("run", verdict(device=0), failure(device=3), failure(device=1), devices=devices))
    assert "- Device 3: Paper GPU (compute capability 9.0)\n" in text
    assert "- **2** mine, gemm, on devices 1, 3: cause unknown\n  - `gpuconform --subject mine`\n" in text


def test_only_kernels_behind_checked_verdicts_count_and_each_once() -> None:
    traced = [verdict(kernels=kernels("a", "b")), failure(kernels=kernels("b", "c"))]
    assert "Distinct kernels: 3." in markdown(
        write_run("run", *traced, verdict(status="skipped", kernels=kernels("d")))
    )


def test_markdown_escapes_what_a_worker_wrote() -> None:
    text = markdown(write_run("run", failure(subject="<b>\n# x", rerun="a ` b"), devices=[{"name": "[GPU](x)"}]))
    assert r"\<b\> \# x, gemm" in text
    assert "`` a ` b ``" in text
    assert r"\[GPU\](x)" in text


def test_markdown_fits_a_comment_and_has_the_largest_finding_first() -> None:
    many = [
        failure(status=status, subject=f"subject{i}", reason=f"reason {i}")
        for status in ("fail", "known_fault", "skipped")
        for i in range(2000)
    ]
    text = markdown(write_run("run", *many, failure(subject="subject999"), failure(rerun="x" * 70_000)))
    assert len(text) < 65_536
    assert "### Failures\n\n- **2** subject999, gemm" in text
    assert text.count("more are on the HTML page") == 3
