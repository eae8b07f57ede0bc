#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "gpuconform/ops/case_text.h"
#include "kernels/cusparse/spgemm.h"
#include "kernels/cusparse/spmm.h"
#include "kernels/cusparse/spmv.h"
#include "src/inputs/inputs.h"
#include "src/oracle/judge.h"
#include "src/oracle/sum/sum_reference.h"

// Does cuSPARSE need sorted columns, and what would sorting cost? The sizes are those of MAHOUT-2003.

namespace gpuconform {
namespace {

using cusparse::check;

// Device memory that is allocated once, so that no timing includes cudaMalloc.
class Pool {
 public:
  void* take(std::size_t bytes) {
    if (used + bytes > kBytes) throw std::runtime_error("the benchmark's device memory is used up");
    return static_cast<std::byte*>(memory_.get()) + std::exchange(used, used + (bytes / 256 + 1) * 256);
  }

  template <class T>
  T* upload(std::span<const T> values) {
    void* place = take(values.size_bytes());
    check(cudaMemcpy(place, values.data(), values.size_bytes(), cudaMemcpyDefault));
    return static_cast<T*>(place);
  }

  DeviceOperand upload(const Array& array) {
    DeviceOperand operand{upload<std::byte>(array.bytes())};
    if (const auto& pattern = array.pattern()) {
      operand = {operand.data,
                 upload<CsrIndex>(pattern->indptr),
                 upload<CsrIndex>(pattern->indices),
                 pattern->rows,
                 pattern->columns,
                 pattern->entries()};
    }
    return operand;
  }

  std::size_t used = 0;

 private:
  static constexpr std::size_t kBytes = std::size_t{4} << 30;
  Owned<void*> memory_ = own<void*>([](void** memory) { check(cudaMalloc(memory, kBytes)); }, cudaFree);
};

// The median of five runs after one to warm up, each after `prepare`.
double milliseconds(const std::function<void()>& run, const std::function<void()>& prepare = [] {}) {
  std::array<double, 6> times{};
  for (double& time : times) {
    prepare();
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    run();
    check(cudaDeviceSynchronize());
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin() + 1, times.end());
  return times[3];
}

double hostSortTime(const Array& matrix) {
  const CsrPattern& pattern = *matrix.pattern();
  std::vector<std::pair<CsrIndex, double>> entries(pattern.indices.size());
  return milliseconds([&] {
    for (Index entry = 0; entry < pattern.entries(); ++entry) entries[entry] = {pattern.indices[entry], matrix[entry]};
    for (Index row = 0; row < pattern.rows; ++row)
      std::sort(entries.begin() + pattern.indptr[row], entries.begin() + pattern.indptr[row + 1]);
  });
}

double deviceSortTime(Pool& pool, const Array& matrix) {
  const int rows = narrow(matrix.shape()[0]), columns = narrow(matrix.shape()[1]), entries = narrow(matrix.size());
  std::vector<int> identity(entries);
  std::generate(identity.begin(), identity.end(), [next = 0]() mutable { return next++; });
  const auto general =
      own<cusparseMatDescr_t>([](auto* made) { check(cusparseCreateMatDescr(made)); }, cusparseDestroyMatDescr);
  DeviceOperand csr;
  int* order = nullptr;
  const auto sort = [&] {
    std::size_t bytes = 0;
    check(cusparseXcsrsort_bufferSizeExt(cusparse::handle(), rows, columns, entries, csr.indptr, csr.indices, &bytes));
    check(cusparseXcsrsort(cusparse::handle(), rows, columns, entries, general.get(), csr.indptr, csr.indices, order,
                           pool.take(bytes)));
    const auto unsorted = own<cusparseDnVecDescr_t>(
        [&](auto* made) { check(cusparseCreateDnVec(made, entries, csr.data, CUDA_R_64F)); }, cusparseDestroyDnVec);
    const auto sorted = own<cusparseSpVecDescr_t>(
        [&](auto* made) {
          check(cusparseCreateSpVec(made, entries, entries, order, pool.take(matrix.bytes().size()), CUSPARSE_INDEX_32I,
                                    CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        },
        cusparseDestroySpVec);
    check(cusparseGather(cusparse::handle(), unsorted.get(), sorted.get()));
  };
  return milliseconds(sort, [&] {
    pool.used = 0;
    csr = pool.upload(matrix);
    order = pool.upload<int>(identity);
  });
}

struct Timed {
  double time;
  bool isRight;
};

template <class Op, class Algorithm>
Timed timeAndJudge(Pool& pool, const Reference& reference, Algorithm algorithm) {
  pool.used = 0;
  CallFrame frame{{}, [&](std::size_t bytes) { return pool.take(bytes); }};
  const Operands specifications = operandsOf(reference.anyCase());
  for (std::size_t i = 0; i < specifications.size(); ++i) {
    DeviceOperand& operand = frame.operands.emplace_back(pool.upload(reference.operands()[i]));
    operand.name = specifications[i].name;
    operand.precision = specifications[i].precision;
  }
  DeviceOperand& output = frame.operands.back();
  const Indices shape = reference.expected().shape();
  output.indptr = static_cast<CsrIndex*>(pool.take((shape[0] + 1) * sizeof(CsrIndex)));
  output.allocateEntries = [&](Index entries) {
    output.entries = entries;
    output.indices = static_cast<CsrIndex*>(pool.take(entries * sizeof(CsrIndex)));
    output.data = pool.take(entries * sizeof(double));
    return CsrEntries<void>{output.indices, output.data};
  };
  const Call<Op, double> call(std::get<Op>(reference.anyCase()), frame);
  const double time =
      milliseconds([&] { cusparse::multiply(call, algorithm, {}); }, [&, used = pool.used] { pool.used = used; });

  Array actual = reference.expected().blank(Precision::kDouble);
  if (actual.pattern()) {
    CsrPattern pattern{shape[0], shape[1], std::vector<CsrIndex>(shape[0] + 1), std::vector<CsrIndex>(output.entries)};
    check(
        cudaMemcpy(pattern.indptr.data(), output.indptr, pattern.indptr.size() * sizeof(CsrIndex), cudaMemcpyDefault));
    check(cudaMemcpy(pattern.indices.data(), output.indices, pattern.indices.size() * sizeof(CsrIndex),
                     cudaMemcpyDefault));
    actual = Array(Precision::kDouble, std::make_shared<CsrPattern>(pattern));
  }
  check(cudaMemcpy(actual.bytes().data(), output.data, actual.bytes().size(), cudaMemcpyDefault));
  const Standard standard{Tolerances().lookup(Op::kName, Precision::kDouble, ""), {}};
  return {time, judge(reference, actual, standard).status == Status::kPass};
}

// Prints a row for each algorithm and density. `key` names the columns of the operand that is shuffled.
template <class Op, class Algorithm>
void compare(Pool& pool, std::string_view sizes, std::string_view key,
             const std::vector<std::pair<const char*, Algorithm>>& algorithms) {
  for (const double density : {0.2, 0.02, 0.002}) {
    const auto referenceWith = [&](std::string_view order) {
      const Case anyCase =
          parseCase(fmt::format("{} double {} density={} {}={}", Op::kName, sizes, density, key, order));
      return SumReference(anyCase, makeInputs(anyCase, 1));
    };
    const SumReference sorted = referenceWith("sorted");
    const SumReference shuffled = referenceWith("shuffled");
    const Array& toSort = shuffled.operands()[key == "columns" ? 0 : 1];
    const double hostSort = hostSortTime(toSort);
    const double deviceSort = deviceSortTime(pool, toSort);
    const double eigen =
        milliseconds([&] { multiply(std::get<Op>(sorted.anyCase()), {sorted.operands()[0], sorted.operands()[1]}); });
    for (const auto& [name, algorithm] : algorithms) {
      const Timed unsorted = timeAndJudge<Op>(pool, shuffled, algorithm);
      fmt::print("| {} {} | {} | {} | {:.3f} | {:.3f} | {:.3f} | {:.3f} | {:.3f} |\n", Op::kName, name, density,
                 unsorted.isRight ? "yes" : "NO", unsorted.time, timeAndJudge<Op>(pool, sorted, algorithm).time,
                 hostSort, deviceSort, eigen);
    }
  }
}

}  // namespace
}  // namespace gpuconform

int main() try {
  using namespace gpuconform;
  Pool pool;
  std::puts(
      "| op | density | unsorted is right | unsorted, ms | sorted | host sort | device sort | Eigen "
      "|\n|---|---|---|---|---|---|---|---|");
  compare<Spmv, cusparseSpMVAlg_t>(pool, "m=1000 k=1000", "columns", {{"default", CUSPARSE_SPMV_ALG_DEFAULT}});
  compare<Spmm, cusparseSpMMAlg_t>(pool, "m=1000 k=1000 n=1000", "columns", {{"default", CUSPARSE_SPMM_ALG_DEFAULT}});
  compare<Spgemm, cusparse::ProductMethod>(pool, "m=1000 k=1000 n=1000", "b_columns",
                                           {{"ALG1", {CUSPARSE_SPGEMM_ALG1}},
                                            {"ALG2", {CUSPARSE_SPGEMM_ALG2}},
                                            {"ALG3", {CUSPARSE_SPGEMM_ALG3}},
                                            {"reuse", {CUSPARSE_SPGEMM_DEFAULT, true}}});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpuconform-sorting: %s\n", error.what());
  return 3;
}
