"""What was found with options, stresses and shapes that the default tier lacks. Without a GPU these are skipped.

Each stays a known fault on the releases in which it was found. On any other it must pass, or get an entry.
"""

import pytest

FOUND_IN = {"cudnn": "9.14.0", "cublaslt": "13.1.0", "cusparse": "12.6.3"}
FINDINGS = [
    ("cublaslt", "algo13:splits=126", "", "gemm bfloat16 m=1 n=64 k=126 alpha=0 beta=1 activation=gelu"),
    ("cublaslt", "algo13:splits=10", "", "gemm bfloat16 m=1 n=64 k=10 bias_axis=m"),
    ("cublaslt", "algo13:splits=126", "", "gemm half m=1 n=64 k=126 alpha=0 beta=1 bias_axis=m"),
    ("cublaslt", "algo14", "", "gemm bfloat16 m=1 n=64 k=129 activation=gelu"),
    ("cublaslt", "algo24:tile=128x64,splits=3,reduction=compute_type", "", "gemm half m=1 n=64 k=3 activation=gelu"),
    ("cudnn_graph", "engine1:use_tex=1", "", "conv_backward_filter bfloat16 n=1 c=1 h=1 w=1 k=1 r=1 s=1"),
    ("cudnn_graph", "engine2:use_tex=1", "graph", "conv_backward_data double n=1 c=12 h=2 w=2 k=6 r=2 s=2 groups=2"),
    (
        "cudnn_graph",
        "engine1:use_tex=1",
        "graph",
        "conv_backward_data double n=2 c=24 h=9 w=9 k=12 r=3 s=3 groups=12",
    ),
    ("cudnn_graph", "engine1:use_tex=1", "graph", "conv_forward float n=1 c=4 h=1 w=1 k=128 r=1 s=1 groups=2"),
    ("cudnn_graph", "engine2:use_tex=1", "graph", "conv_forward float n=1 c=24 h=1 w=7 k=4 r=1 s=1 groups=4"),
    ("cudnn_graph", "engine24:split_k=946", "", "conv_backward_filter bfloat16 n=330 c=8 h=1 w=1 k=8 r=1 s=1"),
    ("cudnn_graph", "engine63", "", "conv_backward_filter float n=1024 c=3 h=8 w=8 k=64 r=7 s=7 stride=2"),
    ("cudnn_graph", "engine63", "", "conv_backward_filter half n=1024 c=3 h=8 w=8 k=64 r=7 s=7 stride=2"),
    ("cudnn_algo1", "", "", "conv_backward_filter half n=16 c=512 h=14 w=14 k=512 r=3 s=3 pad=1 groups=512"),
    ("cudnn_graph", "engine2:tile_size=7", "", "conv_forward double n=1 c=1 h=1 w=1 k=1 r=1 s=1"),
    (
        "cudnn_graph",
        "engine1:use_tex=1",
        "",
        "conv_backward_filter float n=2 c=2 h=1 w=1 k=2 r=1 s=1 groups=2 fence=end",
    ),
    ("cudnn_graph", "engine27", "", "conv_backward_data float n=1 c=1 h=4 w=1 k=1 r=1 s=1 stride=4 pad=2,0 flip=true"),
    ("cudnn_graph", "engine24", "", "conv_backward_data bfloat16 n=1 c=1 h=1 w=1 k=1 r=1 s=1 data=underflow"),
    ("cusparse", "coo:alg=3", "", "spmm half m=2 k=1590 n=2 fence=end"),
    ("cusparse", "coo:alg=2", "", "spmv half m=4096 k=16 beta=1.3"),
    ("cusparse_alg3", "csr:preprocess=true", "load", "spmm double m=6 k=4097 n=3 density=1"),
]


@pytest.mark.parametrize(("subject", "variant", "stress", "case"), FINDINGS)
def test_a_finding_is_known_or_mended(on_gpu, subject, variant, stress, case):
    flags = {"--subject": subject, "--variant": variant, "--stress": stress}
    run = on_gpu([f"{flag}={value}" for flag, value in flags.items() if value], [case])
    library = subject.partition("_")[0]
    versions = {each["name"]: each["version"] for each in run.header["libraries"]}
    is_as_found = versions[library] == FOUND_IN[library]
    is_hopper = run.header["devices"][0]["compute_capability"] == "9.0"
    (verdict,) = run.verdicts
    expected = {"known_fault"} if is_as_found and is_hopper else {"pass", "unsupported", "known_fault"}
    assert verdict["status"] in expected
