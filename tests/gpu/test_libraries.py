"""What only a GPU can tell of the built-in subjects. Without one these are skipped."""

import shlex

from conftest import SUITE

LIMITED_WORKER = shlex.quote(str(SUITE.with_name("gpuconform-limited-cuda-worker")))


def test_the_libraries_are_tested_without_memory_pools_and_our_kernels(on_gpu):
    subjects = [f"--subject={name}" for name in ("cublas", "cusparse_alg1_i64", "cusparse_alg1_base1", "thrust")]
    cases = ["syrk float n=33 k=20 ld_pad=1", "spgemm double m=30 k=20 n=40"]
    verdicts = on_gpu(["--worker", LIMITED_WORKER, *subjects], cases).verdicts
    ours = [verdict for verdict in verdicts if verdict["subject"] == "thrust"]
    assert [verdict["status"] for verdict in verdicts if verdict not in ours] == ["pass"] * 3
    assert [verdict["status"] for verdict in ours] == ["unsupported"] * 2
    assert "CMAKE_CUDA_ARCHITECTURES" in ours[0]["reason"]


def test_emulation_passes_only_where_it_ran(on_gpu):
    gemm = "gemm double m=64 n=64 k=128"
    cases = [gemm, f"{gemm} data=nonfinite", f"{gemm} data=cross"]
    emulated, *native = on_gpu(["--subject=cublas_fp64_emulated"], cases).verdicts
    assert "emulation ran" in emulated["reason"] or "emulation needs" in emulated["reason"]
    assert [verdict["status"] for verdict in native] == ["unsupported"] * 2


def test_tensor_cores_pass_where_zeros_fill_most_of_their_steps(on_gpu):
    cases = [
        "conv_forward half n=2 c=8 h=64 w=64 k=8 r=51 s=51 pad=25 groups=8",
        "conv_backward_data half n=2 c=8 h=56 w=56 k=8 r=31 s=31 pad=15 groups=8",
    ]
    statuses = {verdict["status"] for verdict in on_gpu(["--subject=cudnn_graph"], cases).verdicts}
    assert "pass" in statuses
    assert "fail" not in statuses
