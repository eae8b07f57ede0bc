#include <mma.h>

#include "wmma_gemm.h"

namespace {

namespace wmma = nvcuda::wmma;

constexpr int kTile = 16;
constexpr int kWarp = 32;

template <class T>
__device__ T& at(const Matrix<T>& matrix, std::int64_t row, std::int64_t column) {
  return matrix.data[row * matrix.rowStride + column * matrix.columnStride];
}

// Tensor cores want whole, aligned tiles, so each goes through shared memory and is filled up with zeros.
__device__ void loadTile(const Matrix<const __half>& matrix, std::int64_t firstRow, std::int64_t rows,
                         std::int64_t firstColumn, std::int64_t columns, __half* tile) {
  for (int i = static_cast<int>(threadIdx.x); i < kTile * kTile; i += kWarp) {
    const std::int64_t row = firstRow + i / kTile, column = firstColumn + i % kTile;
    tile[i] = row < rows && column < columns ? at(matrix, row, column) : __float2half(0);
  }
}

// Each warp computes one tile of C.
__global__ void multiplyTiles(HalfGemm gemm, bool roundsTwice) {
  __shared__ __align__(32) __half tileA[kTile * kTile];
  __shared__ __align__(32) __half tileB[kTile * kTile];
  __shared__ __align__(32) float tileC[kTile * kTile];
  const std::int64_t tileRows = (gemm.m + kTile - 1) / kTile;
  const std::int64_t firstRow = blockIdx.x % tileRows * kTile, firstColumn = blockIdx.x / tileRows * kTile;

  wmma::fragment<wmma::matrix_a, kTile, kTile, kTile, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, kTile, kTile, kTile, __half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, kTile, kTile, kTile, float> sums;
  wmma::fill_fragment(sums, 0.0F);
  for (std::int64_t start = 0; start < gemm.k; start += kTile) {
    loadTile(gemm.a, firstRow, gemm.m, start, gemm.k, tileA);
    loadTile(gemm.b, start, gemm.k, firstColumn, gemm.n, tileB);
    __syncwarp();
    wmma::load_matrix_sync(a, tileA, kTile);
    wmma::load_matrix_sync(b, tileB, kTile);
    wmma::mma_sync(sums, a, b, sums);
    __syncwarp();
  }
  wmma::store_matrix_sync(tileC, sums, kTile, wmma::mem_row_major);
  __syncwarp();

  for (int i = static_cast<int>(threadIdx.x); i < kTile * kTile; i += kWarp) {
    const std::int64_t row = firstRow + i / kTile, column = firstColumn + i % kTile;
    if (row >= gemm.m || column >= gemm.n) continue;
    float value = gemm.alpha * (roundsTwice ? __half2float(__float2half(tileC[i])) : tileC[i]);
    if (gemm.beta != 0) value += gemm.beta * __half2float(at(gemm.c, row, column));
    if (gemm.bias.data != nullptr) value += __half2float(at(gemm.bias, row, column));
    at(gemm.c, row, column) = __float2half(value);
  }
}

}  // namespace

cudaError_t wmmaGemm(const HalfGemm& gemm, bool roundsTwice) {
  const std::int64_t tiles = ((gemm.m + kTile - 1) / kTile) * ((gemm.n + kTile - 1) / kTile);
  if (tiles > 0) multiplyTiles<<<tiles, kWarp>>>(gemm, roundsTwice);
  return cudaGetLastError();
}
