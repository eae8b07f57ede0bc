"""Subjects that give a run the chance to be green, or to mislead, without being right."""

import os
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

import gpuconform
from gpuconform import Array, Case, Csr, Unsupported

runs: Counter[str] = Counter()
seen: list[Case] = []  # by the subjects that keep state


def gemm(function: Callable[[Case, Array], Array]) -> None:
    """Registers a subject that gets the right product, and may spoil it."""
    gpuconform.subject(function.__name__, op="gemm")(lambda case, a, b, c: function(case, a @ b))


def is_rerun(case: Case) -> bool:
    runs[case.text] += 1
    return runs[case.text] > 1


@gemm
def honest(case: Case, product: Array) -> Array:
    return product


@gemm
def declines_rerun(case: Case, product: Array) -> Array:
    if is_rerun(case):
        raise Unsupported("once is enough")
    return product


@gemm
def starves_on_rerun(case: Case, product: Array) -> Array:
    if is_rerun(case):
        raise MemoryError
    return product


@gemm
def starves(case: Case, product: Array) -> Array:
    if case.m >= 3:
        raise MemoryError
    return product


@gemm
def takes_only_empty(case: Case, product: Array) -> Array:
    if product.size > 0:
        raise Unsupported("too much work")
    return product


@gemm
def takes_no_terms(case: Case, product: Array) -> Array:
    if case.k > 0:
        raise Unsupported("too much work")
    return product


@gemm
def takes_only_empty_in_double(case: Case, product: Array) -> Array:
    if product.size > 0 and case.precision == "double":
        raise Unsupported("too much work")
    return product


@gemm
def takes_odd(case: Case, product: Array) -> Array:
    if case.m > 0 and case.m % 2 == 0:
        raise Unsupported("m is even")
    return product


@gemm
def takes_even(case: Case, product: Array) -> Array:
    if case.m % 2 == 1:
        raise Unsupported("m is odd")
    return product


@gemm
def keeps_last_size(case: Case, product: Array) -> Array:
    is_stale = bool(seen) and seen[-1].k > case.k
    seen.append(case)
    return product + 1 if is_stale else product


@gemm
def keeps_largest_size(case: Case, product: Array) -> Array:
    seen.append(case)
    return product + 1 if max(each.k for each in seen) >= 2 * case.k else product


@gemm
def crashes_after_larger(case: Case, product: Array) -> Array:
    if seen and seen[-1].k > case.k:
        os._exit(9)
    seen.append(case)
    return product


@gemm
def soils(case: Case, product: Array) -> Array:
    seen.append(case)
    return product


@gemm
def slips(case: Case, product: Array) -> Array:
    return product + 1 if seen else product


@gemm
def fails_now_and_then(case: Case, product: Array) -> Array:
    """Whether it fails with k = 5 changes from process to process, as with a race, but in a fixed order."""
    if case.k != 5:
        return product
    if not seen:
        seen.append(case)
        with Path("starts").open("a") as starts:
            starts.write(".")
    return product + 1 if Path("starts").stat().st_size in (1, 3, 5) else product


def is_first_time() -> bool:
    if Path("has_happened").exists():
        return False
    Path("has_happened").touch()
    return True


def is_first_time_with_depth_5(case: Case) -> bool:
    return case.k == 5 and is_first_time()


@gemm
def crashes_once_and_keeps_last_size(case: Case, product: Array) -> Array:
    if is_first_time_with_depth_5(case):
        os._exit(9)
    is_stale = bool(seen) and seen[-1].k > case.k
    seen.append(case)
    return product + 1 if is_stale else product


@gemm
def crashes_once_and_scales(case: Case, product: Array) -> Array:
    if is_first_time_with_depth_5(case):
        os._exit(9)
    return product * case.dtype.type(1.001)


@gemm
def fails_once(case: Case, product: Array) -> Array:
    return product + 1 if is_first_time_with_depth_5(case) else product


@gemm
def gives_zeros_after_larger(case: Case, product: Array) -> Array:
    seen.append(case)
    return product * 0 if seen[0].k > case.k else product


@gemm
def forks_and_dies(case: Case, product: Array) -> Array:
    if os.fork() == 0:
        time.sleep(600)
    os._exit(case.m - 1)


@gemm
def scales(case: Case, product: Array) -> Array:
    """A little too large, and with m = 4 far off in its last element too."""
    wrong: Array = product * case.dtype.type(1.001)
    wrong[-1, -1] += np.abs(product).max() if case.m == 4 else 0
    return wrong


@gemm
def scales_and_goes_on(case: Case, product: Array) -> Array:
    """A little too large at first. What a rerun does depends on m."""
    if not is_rerun(case):
        return product * case.dtype.type(1.001)
    if case.m == 4:
        os._exit(9)
    if case.m == 5:
        raise Unsupported("once is enough")
    return product * case.dtype.type({1: 1, 2: 1.0005, 3: 2}[case.m])


@gpuconform.subject("has_two_faults", op="gemm")
def has_two_faults(case: Case, a: Array, b: Array, c: Array) -> object:
    return a @ b if case.alpha != 1 else a[:, :-1] @ b[:-1]


def densified(matrix: Csr, way: str) -> Array:
    dense = np.zeros(matrix.shape, matrix.data.dtype)
    entries = list(zip(matrix.row_indices(), matrix.indices, matrix.data, strict=True))
    for row, column, value in reversed(entries) if way == "first" else entries:
        dense[row, column] = value + (dense[row, column] if way == "sum" else 0)
    return dense


def add_sparse_subjects(name: str, of_a: str, of_b: str, error: int = 0, of_a_on_rerun: str = "") -> None:
    def product(case: Case, a: Csr, right: Array) -> Array:
        left = densified(a, of_a_on_rerun if of_a_on_rerun and is_rerun(case) else of_a)
        result: Array = (left.T if case.trans == "t" else left) @ right
        result.flat[np.flatnonzero(result)[-1]] += error
        return result

    def spgemm(case: Case, a: Csr, b: Csr) -> Csr:
        dense = product(case, a, densified(b, of_b))
        indptr = np.concatenate([[0], np.cumsum(np.count_nonzero(dense, axis=1))])
        return Csr(indptr, np.nonzero(dense)[1], dense[np.nonzero(dense)], dense.shape)

    gpuconform.subject(name, op="spmv")(lambda case, a, x, y: product(case, a, x))
    gpuconform.subject(name, op="spmm")(lambda case, a, b, c: product(case, a, b))
    gpuconform.subject(name, op="spgemm")(spgemm)


@gpuconform.subject("crashes_once_and_last_wins", op="spmv")
def crashes_once_and_last_wins(case: Case, a: Csr, x: Array, y: Array) -> object:
    if is_first_time():
        os._exit(9)
    return densified(a, "last") @ x


@gpuconform.subject("errs_once_and_last_wins", op="spmv")
def errs_once_and_last_wins(case: Case, a: Csr, x: Array, y: Array) -> object:
    return densified(a, "last") @ x + is_first_time()


add_sparse_subjects("all_count", "sum", "sum")
add_sparse_subjects("first_wins", "first", "first")
add_sparse_subjects("last_wins", "last", "last")
add_sparse_subjects("last_wins_in_b", "sum", "last")
add_sparse_subjects("last_wins_on_rerun", "sum", "sum", of_a_on_rerun="last")
add_sparse_subjects("garbage", "sum", "sum", error=7)
add_sparse_subjects("last_wins_and_garbage", "last", "last", error=7)
gpuconform.subject("loose", op="gemm", arithmetic=os.environ.get("CLASS", "tf32"))(lambda case, a, b, c: a @ b)
gpuconform.subject("DISABLED_wrong", op="gemm")(lambda case, a, b, c: a @ b + 1)
gpuconform.subject("flushes", op="gemm", flush_to_zero=True, may_lose_nan=True)(lambda case, a, b, c: a @ b)
gpuconform.serve()
