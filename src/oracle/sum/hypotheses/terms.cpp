#include <fmt/format.h>

#include <algorithm>

#include "src/oracle/sum/hypotheses/fit.h"
#include "src/oracle/sum/hypotheses/hypotheses.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

// The terms [begin, end) of a sum, chosen in a way that carries over to sums of another length.
struct Selection {
  enum Kind : std::uint8_t { kOne, kOneFromTheEnd, kFirst, kLast, kPastWholeTiles, kFrom } kind;
  Index number;

  [[nodiscard]] std::pair<Index, Index> range(Index length) const {
    switch (kind) {
      case kOne:
        return {std::min(number, length), std::min(number + 1, length)};
      case kOneFromTheEnd:
        return {std::max<Index>(length - number - 1, 0), std::max<Index>(length - number, 0)};
      case kFirst:
        return {0, std::min(number, length)};
      case kLast:
        return {std::max<Index>(length - number, 0), length};
      case kPastWholeTiles:
        return {length / number * number, length};
      default:
        return {std::min(number, length), length};
    }
  }

  [[nodiscard]] std::string text(Index length) const {
    const auto [begin, end] = range(length);
    if (end - begin == 1 && (end == length || begin == 0))
      return fmt::format("the {} term is", begin == 0 ? "first" : "last");
    if (end - begin == 1) return fmt::format("term {} of {} is", withCommas(begin), withCommas(length));
    return fmt::format("the {} {} of {} terms are", begin == 0 ? "first" : "last", withCommas(end - begin),
                       withCommas(length));
  }
};

// The few selections that, counted `extra` more times, come closest to the error of one element.
std::vector<Selection> likelySelections(const Observation& seen, int extra) {
  const Index length = std::ssize(sumOf(seen).terms);
  std::vector<long double> upTo = {0};
  for (const Term& term : sumOf(seen).terms)
    upTo.push_back(upTo.back() + static_cast<long double>(term.left) * term.right);
  std::vector<std::pair<long double, Selection>> misses;
  const auto consider = [&](Selection selection) {
    const auto [begin, end] = selection.range(length);
    const long double miss = std::abs(seen.right + extra * sumOf(seen).alpha * (upTo[end] - upTo[begin]) - seen.actual);
    if (end - begin < length && begin < end && std::isfinite(miss)) misses.emplace_back(miss, selection);
  };
  for (Index number = 0; number < length; ++number) {
    for (const auto kind :
         {Selection::kOne, Selection::kOneFromTheEnd, Selection::kFirst, Selection::kLast, Selection::kFrom}) {
      consider({kind, length - 1 - number});
    }
  }
  for (Index tile = 2; tile < length; tile *= 2) consider({Selection::kPastWholeTiles, tile});
  const auto best = misses.begin() + std::min<Index>(std::ssize(misses), 24);
  std::ranges::partial_sort(misses, best, {}, [](const auto& each) { return each.first; });
  // In a long sum, thousands come as close as the true one; the ends are the usual suspects.
  std::vector<Selection> selections = {{Selection::kLast, 1}, {Selection::kFirst, 1}};
  std::transform(misses.begin(), best, std::back_inserter(selections), [](const auto& each) { return each.second; });
  return selections;
}

Explanation miscounted(const Evidence& evidence, int extra, std::string_view verb) {
  // The longest bad sum tells the kinds of selection apart best.
  const auto& observations = evidence.observations();
  const auto lead = std::ranges::max_element(
      observations, {}, [](const Observation& seen) { return seen.isBad ? sumOf(seen).terms.size() : 0; });
  if (lead == observations.end() || !lead->isBad) return std::nullopt;
  // Among terms of +-1 some term matches any error of one; a real miscount fails on random data too.
  if (observations.front().trial->judgement.status == Status::kPass) return std::nullopt;
  for (const Selection& selection : likelySelections(*lead, extra)) {
    bool keepsTerms = false;
    const auto model = [&](const Observation& seen) {
      Sum sum = sumOf(seen);
      const auto [begin, end] = selection.range(std::ssize(sum.terms));
      const auto chosen = std::span(sumOf(seen).terms).subspan(begin, end - begin);
      sum.terms.erase(sum.terms.begin() + begin, sum.terms.begin() + end);
      // A change to all that counts is a wrong factor or a missing product, not a miscount.
      keepsTerms =
          keepsTerms || std::ranges::any_of(sum.terms, [](const Term& term) { return term.left * term.right != 0; });
      for (int copy = 0; copy < 1 + extra; ++copy) sum.terms.insert(sum.terms.end(), chosen.begin(), chosen.end());
      return sum;
    };
    const Index length = std::ssize(sumOf(*lead).terms);
    const auto [begin, end] = selection.range(length);
    const bool wasSearchedFor = end - begin > 1 || (begin > 0 && end < length);
    if (fitOf(evidence, model, Reach::kBadElements, wasSearchedFor ? length : 1) && keepsTerms) {
      return fmt::format("{} {}", selection.text(length), verb);
    }
  }
  return std::nullopt;
}

}  // namespace

Explanation lostTerm(const Evidence& evidence) { return miscounted(evidence, -1, "lost from the sum"); }

Explanation doubledTerm(const Evidence& evidence) { return miscounted(evidence, 1, "added twice"); }

}  // namespace gpuconform
