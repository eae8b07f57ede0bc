#pragma once

#include <cublasLt.h>

#include <optional>

#include "kernels/cublas/column_major.h"
#include "kernels/cublas/common.h"

namespace gpuconform::cublaslt {

using Algorithm = cublasLtMatmulAlgo_t;

/// For the functions that say whether an algorithm fits. They have several ways to say no; any other status is thrown.
bool accepts(cublasStatus_t status, std::source_location where = std::source_location::current());

/// How a subject has cuBLASLt add up.
struct Compute {
  bool isTf32 = false;
  bool isInInputType = false;
  bool isFastAccum = false;
};

/// One case, as cuBLASLt is told of it.
class Matmul {
 public:
  /// Throws Unsupported for what the library's manual rules out.
  Matmul(const Gemm& op, Compute compute);

  [[nodiscard]] const Gemm& op() const { return op_; }
  [[nodiscard]] Compute compute() const { return way_; }

  /// One of each id that the library has for these types, not yet configured.
  [[nodiscard]] std::vector<Algorithm> algorithms() const;

  /// The library's own choice: among the configurations of `like`, or among all.
  [[nodiscard]] std::optional<Algorithm> heuristic(const std::optional<Algorithm>& like) const;

  /// Nothing if the algorithm does not take the case.
  [[nodiscard]] std::optional<std::size_t> workspaceOf(const Algorithm& algorithm) const;

  /// In bytes, of every batch entry of A, B and C. The library's own check never sees the pointers.
  [[nodiscard]] const std::array<std::uint32_t, 3>& alignments() const { return alignments_; }

  void run(const UntypedCall<Gemm>& call, const Algorithm& algorithm, std::size_t workspaceBytes) const;

 private:
  template <class Value>
  void set(cublasLtMatmulDescAttributes_t attribute, Value value) const;
  void describeEpilogue() const;
  void describeScales() const;
  void pointToScales(const UntypedCall<Gemm>& call) const;
  [[nodiscard]] Owned<cublasLtMatrixLayout_t> layoutOf(Precision type, Index rows, Index columns, Index leading,
                                                       Index stride) const;

  ColumnMajorGemm op_;
  Compute way_;
  Precision sums_;
  Precision typeOfC_;
  cublasComputeType_t compute_;
  std::array<std::uint32_t, 3> alignments_{};
  Owned<cublasLtMatmulDesc_t> description_;
  Owned<cublasLtMatrixLayout_t> a_, b_, c_, d_;
};

}  // namespace gpuconform::cublaslt
