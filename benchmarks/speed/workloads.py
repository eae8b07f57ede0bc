"""The cases that both sides compute, and how long each is measured."""

from dataclasses import dataclass

Laps = dict[str, list[float]]  # the seconds of each step, round after round


@dataclass(frozen=True)
class Effort:
    """After one round to warm up, rounds are repeated until both are reached."""

    rounds: int
    seconds: float


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    precision: str
    parameters: dict[str, float]
    subjects: tuple[str, str]  # the one that gets a fresh reference, and the further one
    target: float = 1  # how many times faster than PyTorch a fresh verdict should be

    @property
    def case(self) -> str:
        return " ".join([self.op, self.precision, *(f"{key}={value}" for key, value in self.parameters.items())])


def workloads(*, on_host: bool, quick: bool) -> list[Workload]:
    def subjects(*on_gpu: str) -> tuple[str, str]:
        return ("thrust_host", "thrust_host") if on_host else (on_gpu[0], on_gpu[-1])

    blas = ("openblas", "openblas") if on_host else ("cublas", "cublas_pedantic")
    sizes = [64] if quick else [64, 1024, 4096]
    gemms = [
        Workload(f"GEMM {size}³, {precision}", "gemm", precision, dict.fromkeys("mnk", size), blas, 3)
        for precision in ("float", "double")
        for size in sizes
    ]
    image, sparse, dense, tokens = (4, 50, 65, 64) if quick else (56, 1000, 2049, 1024)
    return [
        *gemms,
        Workload(
            f"GEMM {tokens}³, bfloat16", "gemm", "bfloat16", dict.fromkeys("mnk", tokens), subjects("cublas_ex"), 2
        ),
        Workload(
            f"attention, 8 heads on {tokens} tokens, bfloat16",
            "attention",
            "bfloat16",
            {"batch": 1, "heads": 8, "q_len": tokens, "kv_len": tokens, "d": 64},
            subjects("cudnn"),
            2,
        ),
        Workload(
            f"backward filter, ResNet-50 3x3 on {image}², float",
            "conv_backward_filter",
            "float",
            {"n": 8, "c": 64, "h": image, "w": image, "k": 64, "r": 3, "s": 3, "pad": 1},
            subjects("cudnn_algo1", "cudnn_algo0"),
            2,
        ),
        Workload(
            f"SpGEMM {sparse}², double",
            "spgemm",
            "double",
            {"m": sparse, "k": sparse, "n": sparse, "density": 0.2},
            subjects("cusparse", "cusparse_alg2"),
        ),
        Workload(f"modulus {dense}², float", "modulus", "float", {"count": dense**2}, subjects("thrust")),
    ]
