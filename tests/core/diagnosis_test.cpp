#include "src/diagnosis/diagnosis.h"

#include "gpuconform/ops/case_text.h"
#include "src/ops/arithmetic_class.h"
#include "src/oracle/sum/narrowing.h"
#include "support.h"

namespace gpuconform {
namespace {

Trial trialOf(const Case& anyCase, const std::function<Array(const Reference&)>& subject, const Traits& traits = {}) {
  const auto reference = anyReferenceOf(anyCase);
  const Standard standard{Tolerances().lookup(opNameOf(anyCase), reference->precision(), "mine"), traits};
  return {reference, judge(*reference, subject(*reference), standard)};
}

Trial trialOfIdleSubject(const Case& anyCase) {
  return trialOf(anyCase, [](const Reference& reference) { return reference.oldOutput(); });
}

Trial trialThatGoesWrongIf(bool goesWrong, const Case& anyCase) {
  return trialOf(anyCase, [&](const Reference& reference) {
    Array output = reference.expected().clone();
    if (goesWrong) output.set(3, output[3] + 1000);
    return output;
  });
}

// The cause that is named if each sum goes through `fault`. A subject in TF32 also cuts its factors.
Cause causeOfFaultySums(const std::string& text, Arithmetic arithmetic, void (*fault)(Sum&)) {
  const auto cut = [&](double value) {
    return arithmetic == Arithmetic::kIeee ? value : narrowed(value, kTf32Bits, Rounding::kTowardZero);
  };
  const auto subject = [&](const Reference& reference) {
    Array output = reference.expected().clone();
    for (Index i = 0; i < output.size(); ++i) {
      Sum sum = gpuconform::sumsOf(reference).sumAt(i);
      for (Term& term : sum.terms) term = {cut(term.left), cut(term.right)};
      fault(sum);
      output.set(i, static_cast<double>(exactValue(sum)));
    }
    return output;
  };
  const auto run = [&](const Case& anyCase) { return trialOf(anyCase, subject, {.arithmetic = arithmetic}); };
  return diagnose(run(caseOf(text)), run).value_or(Cause{});
}

constexpr const char* kScaledProduct = "gemm float m=9 n=7 k=300 alpha=-0.5 beta=2";

TEST(Diagnosis, SeesAFaultThroughTheRoundingThatItsClassAllows) {
  for (const Arithmetic arithmetic : {Arithmetic::kIeee, Arithmetic::kTf32, Arithmetic::kHalf}) {
    const auto idIf = [&](void (*fault)(Sum&)) { return causeOfFaultySums(kScaledProduct, arithmetic, fault).id; };
    EXPECT_EQ(idIf([](Sum& sum) { sum.alpha = 1; }), "alpha_ignored");
    EXPECT_EQ(idIf([](Sum& sum) { sum.beta *= sum.beta; }), "beta_twice");
    EXPECT_EQ(idIf([](Sum& sum) { sum.terms.pop_back(); }), "lost_term");
    EXPECT_EQ(idIf([](Sum& sum) { sum.alpha *= 1.02; }), "");
  }
}

TEST(Diagnosis, SaysThatBothFactorsAreIgnoredOnlyIfBothMatter) {
  const auto overwrites = [](Sum& sum) { std::tie(sum.alpha, sum.beta) = std::pair(1, 0); };
  const auto adds = [](Sum& sum) { std::tie(sum.alpha, sum.beta) = std::pair(1, sum.beta == 0 ? 0 : 1); };
  const auto textOf = [](const std::string& text, void (*fault)(Sum&)) {
    return causeOfFaultySums(text, Arithmetic::kIeee, fault).text;
  };
  EXPECT_EQ(textOf(kScaledProduct, overwrites), "alpha and beta are ignored: the old output is overwritten");
  EXPECT_EQ(textOf(kScaledProduct, adds), "alpha and beta are ignored: the old output is added unscaled");
  EXPECT_EQ(textOf("gemm float m=9 n=7 k=30 alpha=3", overwrites), "alpha is ignored");
  EXPECT_EQ(textOf("gemm float m=9 n=7 k=30 beta=3", overwrites), "beta is ignored: the old output is overwritten");
  const auto negates = [](Sum& sum) { std::tie(sum.alpha, sum.beta) = std::pair(-sum.alpha, -sum.beta); };
  EXPECT_EQ(textOf("gemm float m=9 n=7 k=30 alpha=-1 beta=-1", negates), "");
}

TEST(Diagnosis, BlamesTheOrderOfColumnsOnlyForAFailureThatRepeats) {
  const Case failed = caseOf("spmv float m=9 k=40 density=0.5 columns=shuffled data=integers");
  const auto causeIf = [&](bool repeats) {
    const Rerun rerun = [&](const Case& other) {
      const bool isShuffled = std::get<Spmv>(other).columns == Columns::kShuffled;
      return trialThatGoesWrongIf(isShuffled && (repeats || caseText(other) != caseText(failed)), other);
    };
    return diagnose(trialThatGoesWrongIf(true, failed), rerun).value_or(Cause{}).id;
  };
  EXPECT_EQ(causeIf(true), "sorted_columns_assumed");
  EXPECT_NE(causeIf(false), "sorted_columns_assumed");
}

TEST(Diagnosis, TellsFewerBitsFromAFixedGrid) {
  const auto causeIfOutputGoesThrough = [](double (*convert)(double)) {
    const auto run = [&](const Case& anyCase) {
      return trialOf(anyCase, [&](const Reference& reference) {
        Array output = reference.expected().clone();
        for (Index i = 0; i < output.size(); ++i) output.set(i, convert(output[i]));
        return output;
      });
    };
    return diagnose(run(caseOf("gemm double m=20 n=20 k=1000")), run).value_or(Cause{}).id;
  };
  EXPECT_EQ(causeIfOutputGoesThrough([](double value) { return narrowed(value, 15, Rounding::kNearestEven); }),
            "output_rounded");
  EXPECT_EQ(causeIfOutputGoesThrough([](double value) { return std::round(value * 1024) / 1024; }), "");
}

TEST(Diagnosis, DoesNotBlameAnUnwrittenOutputOnGapsInTheInputs) {
  for (const std::string text :
       {"gemm float m=2 n=3 k=4 ld_pad=1", "syrk float n=3 k=4 ld_pad=1", "spmv float m=2 k=4 density=1",
        "spmm float m=2 k=4 n=3 density=1 ld_pad=1", "conv_backward_filter float n=1 c=2 h=4 w=4 k=2 r=3 s=3",
        "modulus float count=9", "int_divide double count=9"}) {
    const std::optional<Cause> cause = diagnose(trialOfIdleSubject(caseOf(text + " offset=1")), trialOfIdleSubject);
    EXPECT_EQ(cause.value_or(Cause{}).id, "never_written") << text;
  }
}

}  // namespace
}  // namespace gpuconform
