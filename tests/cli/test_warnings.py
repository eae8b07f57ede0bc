"""What the user wrote, and that matches nothing, is named."""

from pathlib import Path

import pytest

from conftest import HARMLESS, HOST_WORKER, TRIGGER, bad, cases, gpuconform, sly

RIGHT = bad("right", TRIGGER)


def warnings_of(*flags: str) -> list[str]:
    return [line for line in gpuconform(*flags).err.splitlines() if line.startswith("warning: ")]


@pytest.mark.parametrize(
    ("patterns", "idle"),
    [
        ("float/Gemm.*:*/Gem.*", "*/Gem.*"),
        ("*-*_m99_*", "*_m99_*"),
        ("*right*:float/gemm.*", "float/gemm.*"),
        ("*:float/Gemm.Conforms/right_m3", "float/Gemm.Conforms/right_m3"),
        ("*:*_m[3]_*", "*_m[3]_*"),
        ("half/*", "half/*"),
    ],
)
def test_a_pattern_of_the_filter_that_matches_no_test(patterns: str, idle: str) -> None:
    (warning,) = warnings_of(*RIGHT, f"--gtest_filter={patterns}")
    assert f"'{idle}' matches no test" in warning


@pytest.mark.parametrize(
    "flags",
    [RIGHT, [*RIGHT, "--gtest_list_tests"], ["shrink", *bad("wrong", TRIGGER)], ["--worker", HOST_WORKER]],
    ids=["run", "list", "shrink", "alone"],
)
def test_a_glob_that_matches_no_subject(flags: list[str]) -> None:
    assert warnings_of(*flags, "--subject", "rihgt") == ["warning: --subject: no subject matches 'rihgt'"]


def test_a_subject_whose_name_disables_its_tests() -> None:
    flags = [*sly("honest", TRIGGER, HARMLESS), "--subject", "DISABLED_wrong"]
    (warning,) = warnings_of(*flags)
    assert "2 tests did not run" in warning
    assert warnings_of(*flags, "--gtest_filter=*honest*") == []

    run = gpuconform(*flags, "--gtest_also_run_disabled_tests")
    assert (run.status, run.err) == (1, "")


def test_a_subject_that_takes_none_of_the_cases() -> None:
    flags = ["--worker", HOST_WORKER, "--subject", "thrust_host", "--subject", "openblas"]
    (warning,) = warnings_of(*flags, *cases("modulus float count=1"))
    assert "'openblas'" in warning


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "overrides: [{op: gemm, subject: rihgt, scaled: 9}]",
            "overrides[0].scaled applies to nothing: no subject that matches 'rihgt'",
        ),
        ("overrides: [{op: gemm, precision: double, scaled: 9}]", "takes gemm double"),
        ("spmv: {float: {rms: 1}}", "spmv.float.rms"),
        ("gemm: {tf32: {rms: 1}}", "gemm.tf32.rms"),
    ],
)
def test_a_tolerance_that_applies_to_no_subject(text: str, words: str) -> None:
    Path("mine.yaml").write_text(text)
    (warning,) = warnings_of(*RIGHT, "--tolerances", "mine.yaml")
    assert warning.startswith("warning: mine.yaml: ")
    assert words in warning


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("subject: [right, rihgt]", "the subject 'rihgt'"),
        ("subject: right, variant: algo1", "the variant 'algo1'"),
        ("subject: right, device: '*H100*'", "the device '*H100*'"),
        ("subject: right, library: badbals", "the library 'badbals'"),
        (
            "subject: right, cause: lost_trem",
            "unknown cause 'lost_trem', which no failure has; did you mean 'lost_term'?",
        ),
        ("subject: right, when: {k: ['>= 4', '<= 9']}", "every k meets this one"),
        ("subject: right, when: {trans: [!= nn, != nt]}", "every trans meets this one"),
    ],
)
def test_a_key_of_a_known_fault_that_matches_nothing_or_everything(keys: str, words: str) -> None:
    Path("known.yaml").write_text(f"faults: [{{op: gemm, reason: why, {keys}}}]")
    (warning,) = warnings_of(*RIGHT, "--known-faults", "known.yaml")
    assert warning.startswith("warning: known.yaml:1: ")
    assert words in warning


def test_what_matches_draws_no_warning_even_if_this_run_leaves_it_out() -> None:
    Path("mine.yaml").write_text("overrides: [{op: gemm, subject: wrong, scaled: 9}]")
    Path("known.yaml").write_text(
        "faults: [{op: gemm, subject: 'r*', library: BadBLAS, cause: [race, invalid_csr], reason: why},"
        "         {op: gemm, subject: wrong, variant: algo1, when: {k: ['< 4', '> 9']}, reason: why}]"
    )
    flags = ["--tolerances", "mine.yaml", "--known-faults", "known.yaml", "--gtest_filter=*/Gemm.*-*_m?_n1_*"]
    assert warnings_of(*bad("right", TRIGGER, HARMLESS), *flags) == []
