"""Cases that run side by side in one process get the verdicts that they would get alone."""

from pathlib import Path

import pytest

from conftest import THREADED_WORKER, Run, cases, recorded

SIZES = range(1, 9)
ANY_CRASH = "version: 1\nfaults: [{op: gemm, subject: '*', status: crash, reason: it falls}]\n"


def in_lanes(subject: str, *flags: str, sizes: range = SIZES, **environment: str) -> Run:
    texts = [f"gemm float m={m} n=2 k=5" for m in sizes]
    return recorded(
        "--worker", THREADED_WORKER, "--subject", subject, *cases(*texts), "--jobs", "4", *flags, **environment
    )


def only_the_third(status: str) -> list[str]:
    return [status if m == 3 else "pass" for m in SIZES]


def runs() -> list[list[int]]:
    """Of each: m, the process, and whether it had company."""
    return [[int(word) for word in line.split()] for line in Path("runs").read_text().splitlines()]


def test_lanes_share_one_process() -> None:
    assert in_lanes("right").statuses == ["pass"] * len(SIZES)
    assert len({process for _, process, _ in runs()}) == 1
    assert any(had_company for _, _, had_company in runs())


@pytest.mark.parametrize(("environment", "queues"), [({}, "32"), ({"CUDA_DEVICE_MAX_CONNECTIONS": "2"}, "2")])
def test_lanes_get_more_of_cudas_queues_unless_the_user_has_chosen(environment: dict[str, str], queues: str) -> None:
    worker = f"echo $CUDA_DEVICE_MAX_CONNECTIONS > queues; exec {THREADED_WORKER}"
    recorded("--worker", worker, "--subject", "right", *cases("gemm float m=1 n=2 k=5"), "--jobs", "4", **environment)
    assert Path("queues").read_text().strip() == queues


def test_a_subject_can_ask_for_a_process_in_each_lane() -> None:
    assert in_lanes("apart").statuses == only_the_third("fail")
    assert len({process for m, process, _ in runs() if m != 3}) > 1
    assert not any(had_company for _, _, had_company in runs())


def test_a_lane_does_without_such_a_process_if_the_device_refuses_it() -> None:
    assert in_lanes("apart", PROCESSES="3").statuses == only_the_third("fail")


def test_such_a_process_ends_with_its_op() -> None:
    run = in_lanes("apart", *cases(*(f"syrk float n={n} k=2" for n in SIZES)))
    of_syrk = {int(each["reason"]) for each in run.verdicts if each["op"] == "syrk"}
    assert of_syrk
    assert of_syrk.isdisjoint(process for _, process, _ in runs())


def test_a_few_cases_run_one_by_one() -> None:
    recorded(
        "--worker", THREADED_WORKER, "--subject", "right", *cases("gemm float m=1 n=2 k=5", "gemm float m=2 n=2 k=5")
    )
    assert [had_company for _, _, had_company in runs()] == [0] * 4


@pytest.mark.parametrize(
    ("subject", "status"), [("wrong", "fail"), ("falls", "crash"), ("falls_on_a_rerun", "crash"), ("hangs", "timeout")]
)
def test_a_fault_costs_one_verdict(subject: str, status: str) -> None:
    run = in_lanes(subject, "--timeout", "0.25")
    assert (run.status, run.statuses) == (1, only_the_third(status))


def test_a_crash_that_no_case_repeats_alone_fails_the_run() -> None:
    run = in_lanes("falls_in_company")
    assert run.status == 1
    assert run.statuses[2] == "crash"
    assert "none of them does it alone" in run.out
    assert "falls_in_company on gemm float m=3 n=2 k=5" in run.out


def test_such_a_hang_spares_the_lanes_that_only_wait_to_release_memory() -> None:
    others = cases(*(f"syrk float n={n} k=2" for n in SIZES))
    run = in_lanes("hangs_in_company", "--subject", "declines", *others, "--timeout", "0.25")
    assert (run.status, run.statuses) == (1, only_the_third("timeout") + ["unsupported"] * len(SIZES))
    assert run.out.count("the release of memory") == 1


def test_a_known_fault_on_values_does_not_excuse_such_a_crash() -> None:
    entry = "{op: gemm, subject: wrong, reason: it errs}"
    Path("faults.yaml").write_text(f"version: 1\nfaults: [{entry}]\n")
    run = in_lanes("falls_in_company", "--subject", "wrong", "--known-faults", "faults.yaml")
    assert run.status == 1
    assert [each["status"] for each in run.verdicts if each["subject"] == "falls_in_company"][2] == "crash"


def with_a_crash_by_chance(subject: str, m: int | str, *flags: str) -> Run:
    entry = f"{{op: gemm, subject: '*', status: crash, cause: intermittent, when: {{m: {m}}}, reason: it falls}}"
    Path("faults.yaml").write_text(f"version: 1\nfaults: [{entry}]\n")
    return in_lanes(subject, "--known-faults", "faults.yaml", *flags)


def test_an_entry_for_a_crash_by_chance_excuses_it_and_spares_the_others() -> None:
    run = with_a_crash_by_chance("falls_in_company", 3)
    assert (run.status, run.statuses) == (0, only_the_third("known_fault"))


def test_a_further_crash_in_the_search_for_its_cause_is_not_the_next_cases() -> None:
    entry = "{op: gemm, subject: '*', status: crash, cause: intermittent, when: {m: 3}, reason: it falls}"
    Path("faults.yaml").write_text(f"version: 1\nfaults: [{entry}]\n")
    fenced = cases(*(f"gemm float m={m} n=2 k=5 fence=end" for m in range(1, 41)))
    run = in_lanes("falls_in_company", *fenced, "--known-faults", "faults.yaml", sizes=range(0))
    assert (run.status, run.statuses) == (0, only_the_third("known_fault") + ["pass"] * 32)


def test_such_an_entry_spares_the_cases_that_it_covers_and_the_subject_declines() -> None:
    run = with_a_crash_by_chance("falls_among_refusals", "1..8")
    assert (run.status, run.statuses) == (0, ["known_fault" if m == 3 else "unsupported" for m in SIZES])


@pytest.mark.parametrize(
    ("subject", "m", "flags"),
    [
        ("falls_in_company", 100, []),
        ("falls_in_company", 3, ["--strict"]),
        ("falls", 3, []),
        ("falls", 4, []),
        ("falls_on_a_rerun", 4, []),
    ],
)
def test_such_an_entry_excuses_no_other_crash(subject: str, m: int, flags: list[str]) -> None:
    run = with_a_crash_by_chance(subject, m, *flags)
    assert (run.status, run.statuses[2]) == (1, "crash")
    assert "known_fault" not in run.statuses


def test_such_an_entry_costs_no_process() -> None:
    with_a_crash_by_chance("right", 3)
    assert len({process for _, process, _ in runs()}) == 1


def test_an_entry_for_a_stray_write_costs_a_known_fault_no_further_runs() -> None:
    entry = "op: gemm, subject: wrong, reason: it errs"
    Path("faults.yaml").write_text(f"version: 1\nfaults: [{{{entry}}}, {{{entry}, cause: stray_write}}]\n")
    assert in_lanes("wrong", "--known-faults", "faults.yaml").statuses == only_the_third("known_fault")
    assert len(runs()) == 2 * len(SIZES)


def test_neighbours_mostly_share_a_lane() -> None:
    run = in_lanes("keeps_a_stale_plan", sizes=range(2, 130))
    assert run.statuses.count("fail") >= 120


def test_a_slow_case_does_not_hold_up_its_neighbours() -> None:
    run = in_lanes("waits_for_the_next", "--timeout", "5", sizes=range(1, 65))
    assert run.statuses == ["pass"] * 64


def test_a_device_that_takes_one_process_gets_one_lane() -> None:
    assert in_lanes("right", PROCESSES="1").statuses == ["pass"] * len(SIZES)
    assert not any(had_company for _, _, had_company in runs())


def test_the_other_lanes_give_up_their_operands_for_a_case_that_lacks_memory() -> None:
    assert in_lanes("right", LIMIT_BYTES="30000").statuses == ["pass"] * len(SIZES)  # three operands with their guards


def test_a_wrong_result_counts_though_it_is_right_alone() -> None:
    run = in_lanes("wrong_in_company")
    assert run.status == 1
    assert "fail" in run.statuses


@pytest.mark.parametrize("subject", ["needs_all_memory", "needs_all_memory_apart"])
def test_a_case_that_lacks_memory_gets_the_device_to_itself(subject: str) -> None:
    assert in_lanes(subject).statuses == ["pass"] * len(SIZES)


def test_the_cases_that_a_crash_cuts_short_get_room_in_their_own_processes() -> None:
    assert in_lanes("fills_the_device").statuses == only_the_third("crash")


def test_a_case_that_may_crash_gets_room_in_its_own_process() -> None:
    Path("faults.yaml").write_text(ANY_CRASH)
    assert in_lanes("fills_the_device", "--known-faults", "faults.yaml").statuses == only_the_third("known_fault")


def test_a_known_crash_stays_out_of_the_shared_process() -> None:
    entry = "{op: gemm, subject: falls, status: crash, when: {m: 3}, reason: it falls}"
    Path("faults.yaml").write_text(f"version: 1\nfaults: [{entry}]\n")
    run = in_lanes("falls", "--known-faults", "faults.yaml")
    assert (run.status, run.statuses) == (0, only_the_third("known_fault"))
    assert len({process for m, process, _ in runs() if m != 3}) == 1


@pytest.mark.parametrize(("subject", "status"), [("right", "pass"), ("wrong", "fail")])
def test_a_known_crash_runs_in_its_lane_if_the_device_takes_no_further_process(subject: str, status: str) -> None:
    Path("faults.yaml").write_text(ANY_CRASH)
    assert in_lanes(subject, "--known-faults", "faults.yaml", PROCESSES="2").statuses == only_the_third(status)


def test_a_worker_that_does_not_start_again_is_no_known_crash() -> None:
    Path("faults.yaml").write_text(ANY_CRASH)
    worker = f"mkdir has_started && exec {THREADED_WORKER}"
    texts = cases("gemm float m=3 n=2 k=5", "gemm float m=4 n=2 k=5")
    run = recorded("--worker", worker, "--subject", "falls", *texts, "--known-faults", "faults.yaml")
    assert (run.status, run.statuses) == (1, ["known_fault", "crash"])
    assert run.verdicts[1]["cause"] == "failed_start"


def test_the_host_subjects_give_the_same_bits_in_lanes() -> None:
    def outcomes(jobs: str) -> list[tuple[str, ...]]:
        run = recorded("--tier", "smoke", "--subject", "thrust_host", "--subject", "openblas", "--jobs", jobs)
        return [(each["subject"], each["case"], each["status"], each["hash"]) for each in run.verdicts]

    assert outcomes("3") == outcomes("1")
