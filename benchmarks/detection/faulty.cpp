#include <random>

#include "faults.h"
#include "gpuconform/ops/case_text.h"

namespace gpuconform::detection {
namespace {

constexpr const char* kNoHypothesis = "";

const Gemm& gemmOf(const Element& element) { return std::get<Gemm>(element.anyCase); }

void addGemmArithmetic(const Faults& add, const Faults& addDouble) {
  add("TF32 inputs", "inputs_rounded", withInputs(roundedTo, 11));
  add("bfloat16 inputs, cut", "inputs_rounded", withInputs(cut, 8));
  add("inputs lose their last two bits", "inputs_rounded", withInputs(cut, 22));
  add("TF32 inputs from k = 1024", "inputs_rounded",
      only([](auto& e) { return gemmOf(e).k >= 1024; }, withInputs(roundedTo, 11)));
  add("3xTF32", kNoHypothesis, threeTimesTf32);
  add("half accumulator", "narrow_accumulator", withAccumulator(11));
  add("output through half", "output_rounded", [](Element& e) { return roundedTo(11, e.value()); });
  add("truncation", "truncation", truncating);
  add("subnormal inputs flushed", "flush_to_zero", flushingInputs);
  add("subnormal products flushed", "flush_to_zero", flushingProducts);
  add("one ulp in the last element", kNoHypothesis, only(inLastElement, oneUlpUp));
  add("one ulp in the last element if m = 33", kNoHypothesis,
      only([](auto& e) { return gemmOf(e).m == 33 && inLastElement(e); }, oneUlpUp));
  add("NaN becomes 0", kNoHypothesis, [](Element& e) { return std::isnan(e.value()) ? 0 : e.value(); });
  add("declared TF32, has 8 bits", "inputs_rounded", withInputs(roundedTo, 8)).traits = {Arithmetic::kTf32};
  add("declared TF32, has 10 bits", "inputs_rounded", withInputs(roundedTo, 10)).traits = {Arithmetic::kTf32};
  add("declared TF32, has a half accumulator", "narrow_accumulator", withAccumulator(11)).traits = {Arithmetic::kTf32};
  addDouble("inputs through float", "inputs_rounded", withInputs(roundedTo, 24));
  addDouble("float accumulator", "narrow_accumulator", withAccumulator(24));
  addDouble("alpha through float", kNoHypothesis, withSum([](Sum& sum) { sum.alpha = static_cast<float>(sum.alpha); }));
}

void addGemmLogic(const Faults& add) {
  add("last term lost", "lost_term", withSum(loseLast));
  add("remainder of a tile of 32 terms lost", "lost_term", withSum(loseRemainderOf(32)));
  add("last term lost from k = 10,000", "lost_term",
      only([](auto& e) { return gemmOf(e).k >= 10'000; }, withSum(loseLast)));
  add("first term doubled in the last row", "doubled_term", only(inLastRow, withSum(doubleFirst)));
  add("transpose of B dropped", "dropped_transpose").before = droppingTranspose(1);
  add("alpha ignored", "alpha_ignored", withSum(ignoreAlpha));
  add("beta applied twice", "beta_twice", withSum(squareBeta));
  add("beta = -1 taken for 1", "beta_ignored", withSum([](Sum& sum) { sum.beta = std::abs(sum.beta); }));
  add("C read at beta = 0", "reads_old_output", readingOldOutput);
  add("C read at beta = 0 in long, thin products", "reads_old_output",
      only([](auto& e) { return gemmOf(e).k > 4096 && gemmOf(e).m < 8; }, readingOldOutput));
  add("nothing done if k = 0", "never_written", only([](auto& e) { return gemmOf(e).k == 0; }, unwritten));
  add("only the first batch entry", "never_written",
      only([](auto& e) { return e.at.size() == 3 && e.at[0] > 0; }, unwritten));
  add("rows past 128 left out", "never_written", only([](auto& e) { return e.at.rbegin()[1] == 128; }, unwritten));
  add("an output of zeros", "zeros", [](Element&) { return 0.0; });
  add("a tiny beta taken for zero", "beta_ignored",
      only([](auto& e) { return std::abs(e.sum.beta) < 1e-15; }, withSum(ignoreBeta)));
  add("alpha ignored when an operand is transposed", "alpha_ignored",
      only([](auto& e) { return gemmOf(e).trans != Transposes::kNN; }, withSum(ignoreAlpha)));
  add("beta ignored beyond the first 64 columns", "beta_ignored",
      only([](auto& e) { return e.at.back() >= 64; }, withSum(ignoreBeta)));
  add("last term lost for k from 448 to 1,023", "lost_term",
      only([](auto& e) { return gemmOf(e).k >= 448 && gemmOf(e).k <= 1023; }, withSum(loseLast)));
  add("padding of A ignored", "reads_padding").before = [](Case&, auto& operands) {
    Layout packed = operands[0].layout().withoutGaps();
    packed.offset = operands[0].layout().offset;
    operands[0] = operands[0].viewedAs(packed);
  };
  add("write past the end of C", "stray_write").after = [](const Case& anyCase, auto& operands) {
    if (partOf<Op>(anyCase)->fence == Fence::kNone) operands[2].set(operands[2].size(), 0);
  };
  add("padding of C cleared", "stray_write").after = [](const Case& anyCase, auto& operands) {
    const Gemm& op = std::get<Gemm>(anyCase);
    if (op.ldPad > 0 && op.n > 1) operands[2].set(op.offset + op.m, 0);
  };
  add("A used as scratch", "input_changed").after = [](const Case&, auto& operands) {
    if (operands[0].size() > 0) operands[0].set(operands[0].size() - 1, 0.25);
  };
  add("read past the end of B", "stray_access").after = [](const Case&, auto& operands) {
    [[maybe_unused]] const volatile double unused = operands[1][operands[1].size()];
  };
}

// Each fires on one kind of the operand files of own_data.py, so that no other kind catches it.
void addOnOwnData(const Faults& add) {
  const auto inFirstTile = [](const Element& e) { return e.at[0] < 4 && e.at[1] < 4 && e.shape[0] == 16; };
  add("one element off by 4 in long sums", kNoHypothesis,
      only([](auto& e) { return gemmOf(e).k == 8192 && inLastElement(e); }, [](Element& e) { return e.value() + 4; }));
  add("a tile of 4 x 4 lacks its last term", "lost_term", only(inFirstTile, withSum(loseLast)));
  add("a row of zeros in very long sums", "zeros",
      only([](auto& e) { return gemmOf(e).k > 100'000 && inLastRow(e); }, [](Element&) { return 0.0; }));
  add("bfloat16 inputs in a single row", "inputs_rounded",
      only([](auto& e) { return e.shape[0] == 1; }, withInputs(roundedTo, 8)));
  add("TF32 inputs in very long sums", "inputs_rounded",
      only([](auto& e) { return gemmOf(e).k > 100'000; }, withInputs(roundedTo, 11)));
  add("one ulp where integers allow none", kNoHypothesis,
      only([](auto& e) { return gemmOf(e).k == 1000 && inLastElement(e); }, oneUlpUp));
  add("declared TF32, gives zeros in long sums", "zeros",
      only([](auto& e) { return gemmOf(e).k >= 65'536; }, [](Element&) { return 0.0; }))
      .traits = {Arithmetic::kTf32};
  add("declared half, 2% too large in long sums", kNoHypothesis,
      only([](auto& e) { return gemmOf(e).k == 8192; }, [](Element& e) { return 1.02 * e.value(); }))
      .traits = {Arithmetic::kHalf};
}

void addSyrk(const Faults& add) {
  add("TF32 inputs", "inputs_rounded", withInputs(roundedTo, 11));
  add("16-bit inputs on the diagonal", "inputs_rounded",
      only([](auto& e) { return e.at[0] == e.at[1]; }, withInputs(roundedTo, 16)));
  add("beta ignored", "beta_ignored", withSum(ignoreBeta));
  add("transpose dropped", "dropped_transpose").before = droppingTranspose(0);
  add("diagonal left out", "never_written", only([](auto& e) { return e.at[0] == e.at[1]; }, unwritten));
  add("other triangle written", "stray_write").before = [](Case& anyCase, auto&) {
    std::get<Syrk>(anyCase).fill = Fill::kFull;
  };
  add("one ulp in one corner", kNoHypothesis,
      only([](auto& e) { return std::abs(e.at[0] - e.at[1]) + 1 == e.shape[0]; }, oneUlpUp));
}

void addSpmv(const Faults& add) {
  add("sorted columns assumed", "sorted_columns_assumed").before = assumingSorted(0);
  add("transpose dropped", "dropped_transpose").before = droppingTranspose(0);
  add("empty rows left out", "never_written", only([](auto& e) { return e.sum.terms.empty(); }, unwritten));
  add("rows cut at 1,024 entries", "lost_term",
      withSum([](Sum& sum) { sum.terms.resize(std::min<std::size_t>(sum.terms.size(), 1024)); }));
  add("alpha applied twice", "alpha_twice", withSum(squareAlpha));
  add("y read at beta = 0", "reads_old_output", readingOldOutput);
  add("rows past 65,535 left out", "never_written", only([](auto& e) { return e.at[0] >= 65'535; }, unwritten));
  add("promises to repeat, and does not", "not_repeatable", [](Element& e) {
    static int runs = 0;
    runs += e.at[0] == 0 ? 1 : 0;
    return plainSum(e.sum, e.precision(), 1 + runs % 2);
  }).traits.repeatable = true;
}

void addSpmm(const Faults& add) {
  add("sorted columns assumed", "sorted_columns_assumed").before = assumingSorted(0);
  add("last entry of a row doubled", "doubled_term", withSum([](Sum& sum) {
        if (!sum.terms.empty()) sum.terms.push_back(sum.terms.back());
      }));
  add("beta applied twice", "beta_twice", withSum(squareBeta));
  add("last column wrong if the width is 3 mod 4", kNoHypothesis,
      only([](auto& e) { return e.shape[1] % 4 == 3 && e.isLastAlong(0); }, [](Element& e) { return -e.value(); }));
  add("columns past 1,048,560 left out", "never_written", only([](auto& e) { return e.at[1] >= 1'048'560; }, unwritten))
      .takesLargeCases = true;
  add("a race loses half of a sum now and then", "race", [](Element& e) {
    static std::minstd_rand random(std::random_device{}());  // or the errors would follow from the cases before
    if (random() % 97 == 0) e.sum.terms.resize(e.sum.terms.size() / 2);
    return e.value();
  });
}

void addSpgemm(const Faults& add) {
  add("sorted columns assumed in B", "sorted_columns_assumed").before = assumingSorted(1);
  add("alpha ignored", "alpha_ignored", withSum(ignoreAlpha));
  add("half accumulator", "narrow_accumulator", withAccumulator(11));
  add("one ulp in the last row", kNoHypothesis, only(inLastRow, oneUlpUp));
  add("entries below 1e-12 dropped", kNoHypothesis,
      [](Element& e) { return std::abs(e.value()) < 1e-12 ? 0 : e.value(); });
  add("a column stored twice in long rows", "invalid_csr").after = [](const Case&, auto& operands) {
    auto pattern = std::make_shared<CsrPattern>(*operands[2].pattern());
    if (pattern->rows > 0 && pattern->indptr[1] > 256) pattern->indices[256] = pattern->indices[0];
    operands[2] = operands[2].viewedAs(pattern);
  };
}

void addConvolution(const Faults& add) {
  const auto flip = [](Case& anyCase, auto&) {
    applySettings(anyCase, convolutionOf(anyCase)->flip ? "flip=false" : "flip=true");
  };
  add("filter flipped", "flipped_filter").before = flip;
  add("TF32 inputs", "inputs_rounded", withInputs(cut, 11));
  add("last term lost with several groups", "lost_term",
      only([](auto& e) { return convolutionOf(e.anyCase)->groups > 1; }, withSum(loseLast)));
  add("beta ignored", "beta_ignored", withSum(ignoreBeta));
  add("the first operand read as NCHW in NHWC", kNoHypothesis).before = [](Case&, auto& operands) {
    operands[0] = operands[0].viewedAs(Layout::rowMajor(operands[0].shape()));
  };
  add("one ulp in the last element", kNoHypothesis, only(inLastElement, oneUlpUp));
  add("declared FFT, has 16 bits", "inputs_rounded", withInputs(roundedTo, 16)).traits = {Arithmetic::kFft};
  add("declared Winograd 3x3, has TF32 inputs", "inputs_rounded", withInputs(roundedTo, 11)).traits = {
      Arithmetic::kWinograd3};
  add("declared Winograd 5x5, loses a term", "lost_term", withSum(loseLast)).traits = {Arithmetic::kWinograd5};
}

void addDivision(const Faults& add, const Faults& addDouble) {
  add("naive rule for floor", "wrong_rule", underRule(Rule::kNaive));
  add("C's rule for floor", "wrong_rule", underRule(Rule::kTrunc));
  add("division by reciprocal", "reciprocal", byReciprocal(0));
  add("every zero positive", "sign_of_zero", [](Element& e) { return e.value() + 0.0; });
  add("subnormals flushed", "flush_to_zero", flushingInputs);
  add("one ulp in the last element", kNoHypothesis, only(inLastElement, oneUlpUp));
  add("remainder of a block of 256 left out", "never_written",
      only([](auto& e) { return e.at[0] >= 256 && e.at[0] >= e.shape[0] / 256 * 256; }, unwritten));
  addDouble("through float", "inputs_rounded", [](Element& e) {
    for (Term& term : e.sum.terms) term = {static_cast<float>(term.left), static_cast<float>(term.right)};
    return e.divided({Precision::kFloat, e.divider().rule});
  });
}

}  // namespace

std::vector<Specimen> faultySpecimens() {
  std::vector<Specimen> all;
  const auto inFloat = [&](std::string_view op) { return Faults(all, op, Precision::kFloat); };
  const auto inDouble = [&](std::string_view op) { return Faults(all, op, Precision::kDouble); };
  addGemmArithmetic(inFloat(Gemm::kName), inDouble(Gemm::kName));
  addGemmLogic(inFloat(Gemm::kName));
  addOnOwnData(Faults(all, Gemm::kName, Precision::kFloat, Group::kOwnData));
  addSyrk(inFloat(Syrk::kName));
  addSpmv(inDouble(Spmv::kName));
  addSpmm(inFloat(Spmm::kName));
  addSpgemm(inDouble(Spgemm::kName));
  addConvolution(inFloat(ConvBackwardFilter::kName));
  addConvolution(inFloat(ConvForward::kName));
  addConvolution(inFloat(ConvBackwardData::kName));
  inFloat(ConvBackwardData::kName)("positions that a stride skips left out", "never_written",
                                   only([](auto& e) { return e.sum.terms.empty(); }, unwritten));
  inFloat(ConvForward::kName)("bias ignored", "wrong_bias", withSum([](Sum& sum) { sum.bias = 0; })).traits.features = {
      Feature::kBiasAxis};
  addDivision(inFloat(Modulus::kName), inDouble(Modulus::kName));
  addDivision(inFloat(IntDivide::kName), inDouble(IntDivide::kName));
  return all;
}

}  // namespace gpuconform::detection
