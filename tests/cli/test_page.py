"""The HTML page, in Chromium."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import chromium
import pytest
from chromium import Browser
from made_up_runs import failure, kernels, verdict, write_run

from conftest import HARMLESS, TRIGGER, bad, gpuconform, recorded

pytestmark = pytest.mark.skipif(
    chromium.PROGRAM is None and "CI" not in os.environ, reason="the HTML page is not tested: chromium is missing"
)

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>\"'&amp; {{data}} $& \\u003c \u202e"
MIXED_RUN = [
    verdict(subject="cublas", bits=22, terms=10, error=1e-7, threshold=1e-6, kernels=kernels("sgemm_small")),
    verdict(subject="cublas", precision="double", case="gemm double m=8 n=8 k=8", bits=52),
    verdict(subject="cublaslt", variant="algo10", bits=11),
    verdict(subject="cublaslt", variant="algo2", bits=23),
    verdict(subject="cublaslt", variant="algo2", bits=21),
    verdict(subject="cublaslt", variant="algo2", bits=20),
    failure(
        subject="cublas", cause="lost_term", explanation="a term is lost", kernels=kernels("sgemm_small", "reduce")
    ),
    failure(op="spmv", subject="cusparse", case="spmv float m=9 k=9", status="crash", rerun="gpuconform --seed 2"),
    failure(op="spmv", subject="cusparse", status="known_fault", reason="ALG1 is off"),
    verdict(op="spmv", subject="thrust", status="unsupported", reason="too large"),
]


@pytest.fixture(scope="module")
def _shared_browser() -> Iterator[Browser]:
    with chromium.launch() as browser:
        yield browser


@pytest.fixture
def page(_shared_browser: Browser) -> Iterator[Browser]:
    """Whatever a test does, the page must raise no error and ask for nothing but itself."""
    yield _shared_browser
    assert _shared_browser.problems == []
    assert [url for url in _shared_browser.requests if not url.endswith("/report.html")] == []


def show(page: Browser, folder: str, *, width: int = 1280, scheme: str = "light") -> None:
    assert gpuconform("report", folder).status == 0
    page.open(Path(folder, "report.html"), width=width, scheme=scheme)


def attribute(page: Browser, selector: str, name: str) -> str:
    return str(page.evaluate(f"document.querySelector({json.dumps(selector)}).getAttribute({json.dumps(name)})"))


def coordinates(page: Browser, selector: str) -> list[tuple[int, int]]:
    return [(int(x), int(y)) for x, y in re.findall(r"[ML](\d+) (\d+)", attribute(page, selector, "d"))]


def test_a_real_failure_has_its_map_and_a_line_to_copy_that_repeats_it(page: Browser) -> None:
    run = recorded(*bad("wrong", HARMLESS, TRIGGER))
    page.open(Path("report/report.html"))
    assert page.texts("h1") == ["✕ Failed"]
    assert run.verdicts[1]["reason"] in page.texts("#failures .failure")[0]
    assert page.texts(".map") == ["3 × 2"]  # noqa: RUF001
    assert coordinates(page, ".map path") == [(0, 2)]
    page.activate(".rerun button")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == run.verdicts[1]["rerun"]
    assert gpuconform(*shlex.split(copied)[1:]).status == 1


def test_a_rerun_line_is_selected_where_the_clipboard_is_refused(page: Browser) -> None:
    show(page, write_run("run", failure()))
    page.evaluate("navigator.clipboard.writeText = () => Promise.reject()")
    page.activate(".rerun button")
    assert page.evaluate("getSelection().toString()") == "gpuconform --subject mine"


def test_the_top_tells_the_outcome_the_machine_and_what_was_not_tested(page: Browser) -> None:
    libraries = [{"name": "cublas", "version": "13.1"}]
    verdicts = [verdict(), verdict(subject="idle", status="skipped", reason="no room")]
    show(page, write_run("run", *verdicts, exit_status=None, libraries=libraries, environment={"CUPY_TF32": "1"}))
    assert page.texts("h1") == ["! Incomplete"]
    assert "cut short" in page.texts(".outcome li")[0]
    assert page.texts("#machine dd") == ["Paper GPU", "cublas 13.1", "CUPY_TF32=1"]
    assert "Subjects with no verdict: idle" in page.texts("#untested li")
    assert page.texts("#untested .counted") == ["1 no room skipped: idle"]


def test_a_run_without_verdicts_opens(page: Browser) -> None:
    show(page, write_run("run", exit_status=3))
    assert page.texts("h1") == ["! Nothing was checked"]
    assert page.texts("#grid > div") == ["No verdicts."]


def test_the_grid_shows_the_worst_of_each_cell_by_a_sign(page: Browser) -> None:
    show(page, write_run("run", *MIXED_RUN))
    rows = ["cublas ✕ 1 / 2 ✓ 1", "cublaslt ✓ 4", "cusparse ✕ 1 / 2", "thrust – not run"]  # noqa: RUF001
    assert page.texts("#grid tbody tr") == rows


def test_bits_are_medians_by_subject_and_by_variant(page: Browser) -> None:
    show(page, write_run("run", *MIXED_RUN))
    page.activate("#bits summary")
    rows = ["cublas 22.0 52.0", "cublaslt 2 variants 20.0", "algo2 21.0", "algo10 11.0"]
    assert page.texts("#bits .bits-row")[1:] == rows


def test_errors_lie_on_their_side_of_the_threshold_in_both_views(page: Browser) -> None:
    passed = verdict(terms=10, error=1e-7, threshold=1e-6, bits=22)
    show(page, write_run("run", passed, failure(terms=1000, error=1e-4, threshold=1e-5, bits=11)))
    for is_level in (False, True):
        [(pass_x, pass_y)], [(fail_x, fail_y)] = coordinates(page, ".marks.pass"), coordinates(page, ".marks.fail")
        line = dict(coordinates(page, ".threshold"))
        assert pass_x < fail_x
        assert pass_y > line[pass_x] >= line[fail_x] > fail_y  # y grows downwards
        assert (line[pass_x] == line[fail_x]) == is_level
        assert page.texts(".plot figcaption")[0].startswith("Worst: error 1.0e-4, threshold 1.0e-5")
        page.activate(".choices label:nth-child(2) input", " ")


def test_failures_are_grouped_by_cause_and_known_faults_are_apart(page: Browser) -> None:
    show(page, write_run("run", *MIXED_RUN, failure(cause="lost_term"), failure()))
    causes = ["✕ lost_term 2 verdicts", "✕ cause unknown 1 verdict", "✕ crash 1 verdict"]
    assert page.texts("#failures h3") == causes
    assert page.texts("#known h3") == ["◆ ALG1 is off 1 verdict"]
    page.activate(".causes button:nth-child(2)")
    assert page.texts("#failures h3") == [causes[1]]


def test_a_failure_shows_its_device_kernels_and_counters(page: Browser) -> None:
    show(page, write_run("run", failure(device=0, kernels=kernels("sgemm"), counters={"tensor_ops": 4096})))
    assert page.texts(".finding h4 .tag") == ["1 verdict", "on device 0"]
    assert page.texts(".failure .faint") == ["kernel sgemm: 3 µs in 2 launches", "counter tensor_ops: 4,096"]


def test_each_kernel_is_listed_once(page: Browser) -> None:
    show(page, write_run("run", *MIXED_RUN))
    assert page.texts("#kernels .counted") == ["2 sgemm_small ✕ 1 failed cublas", "1 reduce ✕ 1 failed cublas"]


def test_the_filter_takes_words_exclusions_and_whole_values(page: Browser) -> None:
    show(page, write_run("run", *MIXED_RUN))
    expected = {
        "CUBLAS": 7,
        "subject:cublas": 3,
        "cublas -double -variant:algo2": 3,
        "m=9": 1,
        "reduce": 1,
        '"term is lost"': 1,
        ".*(": 0,
    }
    for text, count in expected.items():
        page.filter(text)
        assert page.texts("#matches") == [f"{count} of 10 match"], text


def test_the_filter_narrows_the_sections_but_not_the_outcome(page: Browser) -> None:
    show(page, write_run("run", *MIXED_RUN))
    page.press("/")
    page.call("Input.insertText", text="double")
    page.evaluate("new Promise((done) => setTimeout(done, 300))")  # the filter waits for a pause in typing
    assert page.texts("#grid tbody tr") == ["cublas ✓ 1"]
    assert page.texts("#failures > div") == ["None."]
    assert page.texts("h1") == ["✕ Failed"]


def test_a_flood_of_failures_hides_neither_a_rare_one_nor_any_rerun_line(page: Browser) -> None:
    flood = [failure(case=f"gemm m={m};", rerun=f"run 'gemm m={m};'", details=["x" * 4000]) for m in range(3000)]
    show(page, write_run("run", *flood, failure(subject="rare", reason="only here")))
    assert Path("run/report.html").stat().st_size < 6e6
    assert len(page.texts(".failure")) == 2
    assert "only here" in page.texts(".failure")[1]
    page.activate(".finding .more")
    assert len(page.texts(".failure")) == 22
    page.filter("m=2999;")
    assert "no room for the details" in page.texts(".failure")[0]
    assert page.texts(".rerun code") == ["run 'gemm m=2999;'"]


def test_hostile_text_stays_text(page: Browser) -> None:
    texts = dict.fromkeys(["op", "subject", "variant", "case", "reason", "cause", "explanation", "rerun"], HOSTILE)
    hostile = {**texts, "details": [HOSTILE], "kernels": kernels(HOSTILE), "counters": {HOSTILE: 1}}
    hostile |= {"map": {"rows": 1, "columns": 1, "cells": [HOSTILE]}, "bits": 3, "terms": 1, "error": 2, "threshold": 1}
    verdicts = [verdict(**hostile, status=status) for status in ("fail", "known_fault", "skipped", "pass")]
    show(page, write_run("run", *verdicts, tier=HOSTILE, devices=[{"name": HOSTILE}], environment={HOSTILE: HOSTILE}))
    for place in ("#run", "#machine", "#untested", "#grid", "#bits", "#errors", "#failures", "#known", "#kernels"):
        assert HOSTILE in page.texts(place)[0], place
    assert page.texts("#failures .rerun code") == [HOSTILE]
    assert page.evaluate("[document.scripts.length, document.images.length]") == [2, 0]
    page.activate(".cell")
    assert page.texts("#matches") == ["4 of 4 match"]


def test_the_policy_would_stop_markup_and_requests(page: Browser) -> None:
    show(page, write_run("run", verdict()))
    with pytest.raises(RuntimeError, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    assert page.evaluate("fetch('data:,harmless').then(() => 'fetched', () => 'refused')") == "refused"
    show(page, "run")  # which forgets the two refusals


def test_the_page_follows_the_colour_scheme(page: Browser) -> None:
    write_run("run", verdict())
    for scheme in ("light", "dark"):
        show(page, "run", scheme=scheme)
        style = "getComputedStyle(document.body)"
        paper, ink = (int(page.evaluate(rf"{style}.{key}.match(/\d+/)[0]")) for key in ("backgroundColor", "color"))
        assert (paper > ink) == (scheme == "light")


@pytest.mark.parametrize("width", [360, 1300])
def test_the_grid_stays_readable_with_every_type(page: Browser, width: int) -> None:
    types = ["float", "double", "half", "bfloat16", "e4m3", "e5m2", "int8"]
    gemms = [verdict(subject="cublaslt", precision=each, bits=20) for each in types]
    show(page, write_run("run", *gemms, *(verdict(op="spmv", precision=each) for each in types[:4])), width=width)
    heads = page.evaluate("[...document.querySelectorAll('#grid thead tr')].map((row) => row.cells.length - 1)")
    assert heads == [7, 4]
    assert page.evaluate("Math.max(...[...document.querySelectorAll('#grid tr')].map((it) => it.offsetHeight))") < 40
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_narrow_window_needs_no_sideways_scrolling(page: Browser) -> None:
    show(page, write_run("run", *MIXED_RUN, failure(subject="long" * 30, kernels=kernels("k" * 300))), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
