#include <cusparse.h>

#include "matrix.h"

namespace {

// As it is stored, with the row of each entry too.
struct Pattern {
  int rows, columns;
  std::vector<int> starts = {0}, ofRows = {}, ofColumns = {};

  Pattern(int rowCount, int columnCount, double density) : rows(rowCount), columns(columnCount) {
    std::minstd_rand random(rows);
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        if (!std::bernoulli_distribution(density)(random)) continue;
        ofRows.push_back(row);
        ofColumns.push_back(column);
      }
      starts.push_back(static_cast<int>(ofRows.size()));
    }
  }
};

// The arrays of a matrix in CSR are those of its transpose in CSC.
cusparseSpMatDescr_t describe(const Pattern& a, const std::string& format, bool isAtEnd, void* values,
                              cudaDataType type) {
  constexpr auto kIndex = CUSPARSE_INDEX_32I;
  constexpr auto kBase = CUSPARSE_INDEX_BASE_ZERO;
  cusparseSpMatDescr_t made = nullptr;
  const long count = std::ssize(a.ofRows);
  const auto place = isAtEnd ? uploadAtEndOfBlock<int> : upload<int>;
  int *starts = place(a.starts), *columns = place(a.ofColumns);
  if (format == "csr")
    must(cusparseCreateCsr(&made, a.rows, a.columns, count, starts, columns, values, kIndex, kIndex, kBase, type));
  if (format == "csc")
    must(cusparseCreateCsc(&made, a.columns, a.rows, count, starts, columns, values, kIndex, kIndex, kBase, type));
  if (format == "coo")
    must(cusparseCreateCoo(&made, a.rows, a.columns, count, upload(a.ofRows), columns, values, kIndex, kBase, type));
  return made;
}

// `with` calls a function of the library on all its arguments but the last.
template <class With, class Size, class Step>
int inSteps(const Settings& settings, With with, Size size, Step preprocess, Step multiply) {
  std::size_t bytes = 0;
  must(with(size, &bytes));
  void* workspace = dirtyWorkspace(bytes);
  if (settings.text("preprocess", "") == "true") must(with(preprocess, workspace));
  return with(multiply, workspace);
}

ExitStatus multiply(const Settings& settings, bool isOfVector, const std::string& input) {
  const Type in = typeNamed(input), out = typeNamed(settings.text("out", input));
  const Type sums = typeNamed(input == "double" ? input : "float");
  const int m = settings.number("m", 1), k = settings.number("k", 1), n = settings.number("n", 1);
  const bool transposes = settings.text("trans", "n") == "t", storesRows = settings.text("layout", "") == "row";
  const long pad = settings.number("ld_pad", 0), offset = settings.number("offset", 0);
  const Pattern pattern(transposes ? k : m, transposes ? m : k, settings.real("density", 1));
  Matrix a(settings, in, {std::ssize(pattern.ofRows), 1}, 1), b(settings, in, {k, n, storesRows, pad, offset}, 2);
  Matrix c(settings, out, {m, n, storesRows, pad, offset}, 3);
  const double alpha = settings.real("alpha", 1), beta = settings.real("beta", 0);

  cusparseHandle_t handle = nullptr;
  must(cusparseCreate(&handle));
  const std::string format = settings.text("format", "csr");
  cusparseSpMatDescr_t left = describe(pattern, format, settings.text("fence", "") == "end", a.toDevice(), in.code);
  const auto operation = [](bool turns) {
    return turns ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
  };
  const cusparseOperation_t onA = operation(transposes != (format == "csc"));
  const int number = settings.number("algorithm", 0);
  const auto ofAlpha = bytesOf(sums, alpha), ofBeta = bytesOf(sums, beta);
  int status = 0;
  if (isOfVector) {
    cusparseDnVecDescr_t x = nullptr, y = nullptr;
    must(cusparseCreateDnVec(&x, k, b.toDevice(), in.code));
    must(cusparseCreateDnVec(&y, m, c.toDevice(), out.code));
    const auto algorithm =
        (format == "coo" ? std::vector{CUSPARSE_SPMV_ALG_DEFAULT, CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMV_COO_ALG2}
                         : std::vector{CUSPARSE_SPMV_ALG_DEFAULT, CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2})
            .at(number);
    const auto with = [&](auto function, auto last) {
      return function(handle, onA, ofAlpha.data(), left, x, ofBeta.data(), y, sums.code, algorithm, last);
    };
    status = inSteps(settings, with, cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV);
  } else {
    const bool turnsB = settings.text("turned_b", "") == "true";
    const auto order = [](bool isByRows) { return isByRows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL; };
    cusparseDnMatDescr_t right = nullptr, product = nullptr;
    must(cusparseCreateDnMat(&right, turnsB ? n : k, turnsB ? k : n, b.leading(), b.toDevice(), in.code,
                             order(storesRows != turnsB)));
    must(cusparseCreateDnMat(&product, m, n, c.leading(), c.toDevice(), out.code, order(storesRows)));
    const auto algorithm =
        (format == "coo" ? std::vector{CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_COO_ALG1, CUSPARSE_SPMM_COO_ALG2,
                                       CUSPARSE_SPMM_COO_ALG3, CUSPARSE_SPMM_COO_ALG4}
                         : std::vector{CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2,
                                       CUSPARSE_SPMM_CSR_ALG3})
            .at(number);
    const auto with = [&](auto function, auto last) {
      return function(handle, onA, operation(turnsB), ofAlpha.data(), left, right, ofBeta.data(), product, sums.code,
                      algorithm, last);
    };
    status = inSteps(settings, with, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM);
  }

  std::vector<double> totals(static_cast<std::size_t>(m) * n);
  for (long entry = 0; entry < std::ssize(pattern.ofRows); ++entry) {
    const long i = (transposes ? pattern.ofColumns : pattern.ofRows)[entry],
               l = (transposes ? pattern.ofRows : pattern.ofColumns)[entry];
    for (long j = 0; j < n; ++j) totals[i * n + j] += a(0, entry, 0) * b(0, l, j);
  }
  c.forEach([&](long, long i, long j) { c.set(0, i, j, alpha * totals[i * n + j] + beta * c(0, i, j)); });
  return c.report(status);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a bad argument may end it so
  const std::string op = argc > 2 ? argv[1] : "";
  if (op == "spmv" || op == "spmm") return multiply({{argv + 1, argv + argc}}, op == "spmv", argv[2]);
  std::puts(
      "arguments: the case of an spmv or spmm, whose sizes and density are 1 unless given, and then\n"
      "           [algorithm=0, the default] [format=csr|csc|coo] [preprocess=true] [turned_b=true]\n"
      "           [data=integers|ones] [largest=3, of the integers] [exponent=0, of all values]");
  return kNotRun;
}
