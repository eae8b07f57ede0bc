"""Several devices, played by a worker that claims three GPUs of one kind. Device 1 is the sick one."""

from pathlib import Path

from conftest import BAD_WORKER, HARMLESS, TRIGGER, Run, cases, gpuconform, recorded


def on_three_gpus(subject: str, *arguments: str, **environment: str) -> Run:
    return recorded("--worker", f"{BAD_WORKER} gpu", "--subject", subject, *arguments, **environment)


def test_every_device_gets_a_verdict_on_every_case() -> None:
    run = on_three_gpus("right", *cases(HARMLESS, TRIGGER), "--device", "ALL")
    assert (run.status, [verdict["device"] for verdict in run.verdicts]) == (0, [0, 1, 2] * 2)
    assert [device["index"] for device in run.records[0]["devices"]] == ["0", "1", "2"]
    assert "disagrees" not in run.out


def test_the_device_that_fails_alone_is_named() -> None:
    run = on_three_gpus("wrong_on_device_1", *cases(TRIGGER), "--device", "all")
    assert (run.status, run.statuses) == (1, ["pass", "fail", "pass"])
    assert "device 1 disagrees: this passes on devices 0, 2" in run.out
    assert "Device 1 disagrees with the others in 1 of its verdicts" in run.out
    assert "--device 1 " in run.verdicts[1]["rerun"]


def test_the_device_with_other_bits_is_named_though_it_passes() -> None:
    run = on_three_gpus("drifts_on_device_1", *cases(TRIGGER), "--device", "all")
    assert run.status == 0
    assert ["disagrees" in verdict.get("reason", "") for verdict in run.verdicts] == [False, True, False]


def test_a_fault_of_all_devices_blames_none() -> None:
    run = on_three_gpus("wrong", *cases(TRIGGER), "--device", "all")
    assert run.statuses == ["fail"] * 3
    assert "disagrees" not in run.out


def test_ctest_chooses_the_device_unless_the_flag_does() -> None:
    allotted = {"CTEST_RESOURCE_GROUP_0_GPUS": "id:1,slots:1"}
    assert on_three_gpus("wrong_on_device_1", *cases(TRIGGER), **allotted).status == 1
    assert on_three_gpus("wrong_on_device_1", *cases(TRIGGER), "--device", "2", **allotted).status == 0
    assert on_three_gpus("wrong_on_device_1", *cases(TRIGGER), CUDA_VISIBLE_DEVICES="1", **allotted).status == 0


def test_each_device_has_its_own_dump() -> None:
    on_three_gpus("wrong", *cases(TRIGGER), "--device", "all", "--dump", "dumps")
    assert len(list(Path("dumps").glob("*/actual.npy"))) == 3


def test_a_device_is_a_number_or_all() -> None:
    run = gpuconform("--device", "every")
    assert run.status == 2
    assert "or 'all'" in run.err
