"""A library before and after an upgrade: upgraded_worker.py old|new. Each subject's name says how it changes."""

import sys

import numpy as np

import gpuconform

IS_NEW = sys.argv[1] == "new"


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a.astype(np.float64) @ b.astype(np.float64)).astype(np.float32)


def cut_to_tf32(matrix: np.ndarray) -> np.ndarray:
    return (matrix.view(np.uint32) & np.uint32(0xFFFFE000)).view(np.float32)


def one_ulp_off(matrix: np.ndarray, where: np.ndarray | bool = True) -> np.ndarray:
    return np.where(where, np.nextafter(matrix, np.float32(np.inf)), matrix)


def noisy(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return one_ulp_off(product(a, b), np.random.default_rng().random((len(a), b.shape[1])) < 0.5)


def refuses(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    raise gpuconform.Unsupported("no longer offered")


def add(name: str, old, new, **traits) -> None:
    function = new if IS_NEW else old
    gpuconform.subject(name, op="gemm", precisions="float", **traits)(lambda case, a, b, c: function(a, b))


add("steady", product, product, repeatable=True)
add("noisy", noisy, noisy)
add("rounds_otherwise", product, lambda a, b: one_ulp_off(product(a, b)), repeatable=True)
add("heals", lambda a, b: -product(a, b), product)
add("breaks", product, lambda a, b: -product(a, b))
add("takes_to_tf32", product, lambda a, b: product(cut_to_tf32(a), b), arithmetic="tf32")
add("starts_to_vary", product, noisy, repeatable=True)
add("gives_up", product, refuses)
gpuconform.serve()
