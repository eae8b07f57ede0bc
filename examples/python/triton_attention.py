"""Flash attention in Triton: gpuconform --worker 'python3 triton_attention.py [--plant-fault]'"""

# Triton reads a kernel's annotations itself, so they are not types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import argparse

import torch
import triton
import triton.language as tl

import gpuconform
from gpuconform import Case

TILE = 32


@triton.jit(do_not_specialize=["q_len", "kv_len", "d", "group", "behind", "ahead"])
def attention_kernel(
    q, k, v, o, q_len, kv_len, d, group, behind, ahead, scale, tile: tl.constexpr, width: tl.constexpr
):
    """One program takes a tile of queries through all their keys. Query i sees keys i - behind to i + ahead."""
    program = tl.program_id(0).to(tl.int64)
    head = program // tl.cdiv(q_len, tile)
    queries = (program % tl.cdiv(q_len, tile) * tile + tl.arange(0, tile))[:, None]
    columns = tl.arange(0, width)[None, :]
    of_queries = (head * q_len + queries) * d + columns
    is_query = (queries < q_len) & (columns < d)
    own = tl.load(q + of_queries, mask=is_query, other=0.0)
    largest = tl.full((tile,), -3.4e38, tl.float32)  # and not -inf, which would make NaN of a hidden tile
    total = tl.zeros((tile,), tl.float32)
    sums = tl.zeros((tile, width), tl.float32)
    for start in range(0, kv_len, tile):
        keys = start + tl.arange(0, tile)
        of_keys = (head // group * kv_len + keys[:, None]) * d + columns
        is_key = (keys[:, None] < kv_len) & (columns < d)
        scores = scale * tl.dot(own, tl.trans(tl.load(k + of_keys, mask=is_key, other=0.0)))
        is_seen = (keys[None, :] < kv_len) & (keys[None, :] >= queries - behind) & (keys[None, :] <= queries + ahead)
        scores = tl.where(is_seen, scores, -float("inf"))
        grown = tl.maximum(largest, tl.max(scores, 1))
        weights = tl.exp(scores - grown[:, None])
        rescaling = tl.exp(largest - grown)
        values = tl.load(v + of_keys, mask=is_key, other=0.0)
        sums = tl.dot(weights.to(values.dtype), values, sums * rescaling[:, None])
        total = total * rescaling + tl.sum(weights, 1)
        largest = grown
    tl.store(o + of_queries, sums / total[:, None], mask=is_query)


@gpuconform.subject("triton", op="attention", precisions=("half", "bfloat16"), framework="torch", repeatable=True)
def attention(case: Case, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    if q.numel() == 0:
        raise gpuconform.Unsupported("no queries")
    diagonal = case.kv_len - case.q_len if case.mask == "causal_end" else 0
    behind = case.window - 1 - diagonal if case.window else case.q_len
    ahead = case.kv_len if case.mask == "none" else diagonal + options.plant_fault
    operands = [each.contiguous() for each in (q, k, v)]
    o = torch.empty_like(operands[0])
    attention_kernel[(case.batch * case.heads * triton.cdiv(case.q_len, TILE),)](
        *operands,
        o,
        case.q_len,
        case.kv_len,
        case.d,
        case.heads // case.kv_heads,
        behind,
        ahead,
        case.scale,
        tile=TILE,
        width=max(triton.next_power_of_2(case.d), 16),
    )
    return o


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plant-fault", action="store_true", help="let each query see the key after its diagonal")
    options = parser.parse_args()
    gpuconform.serve(gpuconform.Cuda(), libraries=[triton])
