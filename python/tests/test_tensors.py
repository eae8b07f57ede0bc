"""Subjects with framework="torch"."""

import pytest

from conftest import Suite

STRIDED = "gemm float m=5 n=4 k=3 trans=tn ld_pad=2 offset=1"


def run(suite: Suite, device: str, body: str, case: str = STRIDED, options: str = ""):
    op, precision = case.split()[:2]
    source = f"""
        import torch

        def beyond(tensor, elements):
            return tensor.as_strided([1], [1], tensor.storage_offset() + elements)

        @gpuconform.subject("mine", op="{op}", precisions="{precision}", framework="torch", {options})
        def function(case, a, b=None, c=None):
            {body}
    """
    serve = "gpuconform.serve()" if device == "cuda" else "gpuconform.serve(gpuconform.Device())"
    return suite.run(suite.worker(source, serve), case, flags=())


def test_tensors_have_the_strides_and_the_offset_of_the_case(suite: Suite, device: str) -> None:
    checks = f"a.device.type == '{device}', a.stride() == (5, 1), b.stride() == (1, 5), a.data_ptr() % 16 == 4"

    done = run(suite, device, f"assert all([{checks}]); return a @ b")

    assert done.statuses == ["pass"], done.output
    assert done.verdicts[0]["gpu"] == (device == "cuda")


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        ("c.copy_(a @ b); beyond(c, -9).zero_()", "in_place=True", "stray_write"),
        ("c.copy_(a @ b); beyond(c, 5).zero_()", "in_place=True", "stray_write"),
        ("beyond(b, 100).zero_(); return a @ b", "", "stray_write"),
        ("product = a @ b; a.zero_(); return product", "", "input_changed"),
        ("return a.as_strided(a.shape, (3, 1)) @ b", "", "reads_padding"),
    ],
)
def test_a_kernel_that_strays_fails(suite: Suite, device: str, body: str, options: str, cause: str) -> None:
    done = run(suite, device, body, options=options)

    assert [(each["status"], each["cause"]) for each in done.verdicts] == [("fail", cause)], done.output


def test_a_row_op_may_write_to_its_output(suite: Suite, device: str) -> None:
    done = run(suite, device, "b.copy_(a.float().softmax(1))", "softmax bfloat16 m=3 n=9 ld_pad=2", "in_place=True")

    assert done.statuses == ["pass"], done.output
