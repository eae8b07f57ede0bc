"""--trace and --counters tell what really ran. Without a GPU, or without the right to profile, these are skipped."""

import pytest

from conftest import FAULTY_WORKER

GEMM = "gemm float m=256 n=256 k=256"
BLOCKS = "sm__ctas_launched.sum"
BUSY = "sm__throughput.avg.pct_of_peak_sustained_elapsed"  # it takes several passes


@pytest.fixture
def probed(on_gpu):
    def run(flags, cases):
        done = on_gpu(flags, cases)
        # Only a refusal that names a cause outside the project is a reason to skip.
        for cause in ("built without", "only administrators", "holds the GPU's counters", "be profiled"):
            if cause in done.err:
                pytest.skip(done.err)
        return done

    return run


def launches(verdict):
    return [(kernel["name"], kernel["launches"]) for kernel in verdict["kernels"]]


def test_each_verdict_has_its_own_kernels_and_no_others(probed):
    run = probed(["--subject=cublas", "--trace"], [GEMM, "gemm float m=0 n=8 k=8", GEMM + " data=ones"])
    first, empty, again = run.verdicts
    assert "gemm" in first["kernels"][0]["name"]
    assert all(0 < kernel["seconds"] < 0.1 for kernel in first["kernels"])
    assert "kernels" not in empty
    assert launches(again) == launches(first)


def test_a_failure_names_its_kernel_and_tracing_goes_on_after_a_crash(probed):
    flags = ["--worker", FAULTY_WORKER, "--subject=racy", "--subject=illegal_access", "--trace"]
    run = probed(flags, ["gemm float m=13 n=64 k=1000", "gemm float m=14 n=8 k=8"])
    illegal = [verdict for verdict in run.verdicts if verdict["subject"] == "illegal_access"]
    assert [verdict["status"] for verdict in illegal] == ["crash", "pass"]
    assert illegal[1]["kernels"]
    assert "  kernel: " in run.out
    assert "  kernel: _Z" not in run.out


def test_tf32_runs_on_tensor_cores_and_pedantic_math_does_not(probed):
    tf32_operations = "sm__ops_path_tensor_src_tf32_dst_fp32.sum"
    run = probed(["--subject=cublas_tf32", "--subject=cublas_pedantic", "--counters", tf32_operations], [GEMM])
    if float(run.header["devices"][0]["compute_capability"]) < 8:
        pytest.skip("this GPU has no TF32")
    operations = {verdict["subject"]: verdict["counters"][tf32_operations] for verdict in run.verdicts}
    assert operations["cublas_tf32"] >= 2 * 256**3
    assert operations["cublas_pedantic"] == 0


def test_replaying_a_kernel_that_reads_its_output_changes_no_bit(probed):
    cases = [GEMM + " beta=1.3", GEMM + " beta=1.3 fence=end"]
    plain = probed(["--subject=cublas", "--trace"], cases).verdicts
    counted = probed(["--subject=cublas", "--trace", "--counters", f"{BLOCKS},{BUSY}"], cases).verdicts
    assert [(each["status"], each["hash"]) for each in counted] == [("pass", each["hash"]) for each in plain]
    assert list(map(launches, counted)) == list(map(launches, plain))
    assert all(each["counters"][BLOCKS] > 0 for each in counted)


def test_over_several_launches_counts_add_up_and_ratios_do_not(probed):
    always_100 = "sm__cycles_elapsed.avg.pct_of_peak_sustained_elapsed"
    flags = ["--subject=cusparse", "--trace", "--counters", f"{BLOCKS},{always_100}"]
    (verdict,) = probed(flags, ["spgemm float m=8 k=8 n=8 density=0.5"]).verdicts
    count = sum(kernel["launches"] for kernel in verdict["kernels"])
    assert verdict["counters"][BLOCKS] >= count > 1
    assert verdict["counters"][always_100] == pytest.approx(100)


def test_a_crash_under_counters_is_the_subjects_alone(probed):
    flags = ["--worker", FAULTY_WORKER, "--subject=illegal_access", "--counters", BLOCKS]
    run = probed(flags, ["gemm float m=13 n=8 k=8", "gemm float m=14 n=8 k=8"])
    assert [verdict["status"] for verdict in run.verdicts] == ["crash", "pass"]
    assert "CUPTI" not in run.out
    assert run.verdicts[1]["counters"] == {BLOCKS: 14 * 8}


def test_a_misspelt_counter_is_named_and_the_run_goes_on(probed):
    run = probed(["--subject=cublas", "--trace", "--counters", "sm__ctas_lanched"], [GEMM])
    assert f"no counter 'sm__ctas_lanched'; did you mean '{BLOCKS}'?" in run.err
    assert [(each["status"], "kernels" in each, "counters" in each) for each in run.verdicts] == [("pass", True, False)]
