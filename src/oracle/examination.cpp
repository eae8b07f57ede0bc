#include "src/oracle/examination.h"

#include <algorithm>
#include <array>

#include "src/support/parallel.h"

namespace gpuconform {
namespace {

// The subject's faults outrank the reference's.
std::ptrdiff_t gravityOf(Status status) {
  constexpr std::array kRising = {Status::kPass, Status::kSkipped, Status::kReferenceFault, Status::kFail};
  return std::ranges::find(kRising, status) - kRising.begin();
}

}  // namespace

double examineSuspects(const PassRule& rule, Suspects suspects, Index sumLength, Interest interest,
                       Judgement& judgement) {
  constexpr Index kTermsAfterAFailure = 200'000;
  constexpr Index kLargestBatch = Index{1} << 16;
  PositionSet& left = suspects.positions;
  Examination worst;
  Index budget = kTermsAfterAFailure;
  double largestAllowance = 0;
  const auto record = [&](Index position, const Examination& found) {
    if (found.flushed) judgement.reason = "subnormals are flushed to zero";
    if (worst.status == Status::kFail || worst.status == Status::kSkipped) budget -= found.cost;
    largestAllowance = std::max(largestAllowance, found.allowance);
    if (found.status == Status::kPass || found.status == Status::kSkipped) left.erase(position);
    if (found.status == Status::kPass) return;
    if (found.status == Status::kFail && interest == Interest::kWhether) budget = 0;
    if (gravityOf(found.status) > gravityOf(worst.status) ||
        (found.status == worst.status && found.measure.isWorseThan(worst.measure))) {
      worst = found;
      judgement.shown = position;
    }
  };
  if (const auto first = suspects.likeliest; first && left[*first]) record(*first, rule.examine(*first));
  // The batches grow, so that little is examined beyond the budget. They are recorded in order.
  for (Indices batch = left.from(0, 2); !batch.empty() && budget > 0;) {
    const Index count = std::ssize(batch);
    std::vector<Examination> found(count);
    const auto examineBlock = [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) found[i] = rule.examine(batch[i]);
    };
    forEachBlock(count, examineBlock, sumsAtOnce(sumLength, count));
    for (Index i = 0; i < count && budget > 0; ++i) record(batch[i], found[i]);
    batch = left.from(batch.back() + 1, std::min((worst.status == Status::kPass ? 8 : 2) * count, kLargestBatch));
  }
  if (worst.status == Status::kSkipped) {
    judgement.status = Status::kSkipped;
    judgement.reason = worst.whySkipped;
  } else if (worst.status != Status::kPass) {
    worst.measure.failIn(judgement, worst.status);
    judgement.isBad = std::move(left);
  }
  return largestAllowance;
}

Index sumsAtOnce(Index length, Index count) {
  constexpr Index kTermsWorthAThread = 2048;
  constexpr Index kLongestOnEveryCore = Index{1} << 21;  // 32 MiB of terms
  constexpr Index kCostOfAnEmptySum = 8;
  if (length > kLongestOnEveryCore) return std::max<Index>((count + 3) / 4, 1);
  return kTermsWorthAThread / (length + kCostOfAnEmptySum) + 1;
}

}  // namespace gpuconform
