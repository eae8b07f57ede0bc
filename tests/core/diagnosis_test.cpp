#include "src/diagnosis/diagnosis.h"

#include "gpuconform/ops/case_text.h"
#include "src/oracle/sum/narrowing.h"
#include "support.h"

namespace gpuconform {
namespace {

Trial trialOf(const Case& anyCase, const std::function<Array(const Reference&)>& subject) {
  const auto reference = anyReferenceOf(anyCase);
  const Standard standard{Tolerances().lookup(opNameOf(anyCase), reference->precision(), "mine"), {}};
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
