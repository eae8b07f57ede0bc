#include "src/diagnosis/evidence.h"

#include <algorithm>

#include "gpuconform/ops/case_text.h"
#include "src/support/spread.h"

namespace gpuconform {
namespace {

Indices sampleOfBad(const Judgement& judgement, Index wanted) {
  // A failure of an RMS blames all elements alike.
  if (judgement.isBad.empty()) return spreadPositions(judgement.values.size(), wanted);
  Indices positions = spreadPositions(judgement.isBad.size(), wanted);
  for (Index& position : positions) position = judgement.isBad.withRank(position);
  return positions;
}

bool isPass(const std::optional<Trial>& trial) { return trial && trial->judgement.status == Status::kPass; }

}  // namespace

Evidence::Evidence(const Trial& failure, const Rerun& rerun) : failure_(failure), rerun_(rerun) {
  const Inquiry inquiry = oracleOf(anyCase()).inquiryInto(anyCase());
  const Index wanted = inquiry.elementsToObserve;
  const Indices bad = sampleOfBad(failure.judgement, wanted);
  if (inquiry.witness && caseText(*inquiry.witness) != caseText(anyCase())) witness_ = this->rerun(*inquiry.witness);
  if (witness_ && witness_->judgement.values.size() == 0) witness_.reset();

  const auto observeTrial = [&](const Trial& trial, const Indices& badPositions) {
    for (const Index position : badPositions) observe(trial, position, true);
    for (const Index position : spreadPositions(trial.judgement.values.size(), wanted)) {
      if (!std::ranges::binary_search(badPositions, position)) observe(trial, position, false);
    }
  };
  if (witness_ && !inquiry.faultsKeepTheirPlaces) {
    observeTrial(*witness_, witness_->judgement.shown ? sampleOfBad(witness_->judgement, wanted) : Indices{});
  } else if (witness_) {
    observeTrial(*witness_, bad);
  }
  observeTrial(failure, bad);
}

void Evidence::observe(const Trial& trial, Index position, bool isBad) {
  const Reference& reference = *trial.reference;
  if (reference.expected().isPoisoned(position) || trial.judgement.values.isPoisoned(position)) {
    if (!trial.judgement.isBad[position]) return;  // outside a triangle
  }
  Definition definition = reference.definitionAt(reference.expected().coordinatesOf(position));
  if (definition.mayBeNan) return;
  observations_.push_back(
      {&trial, position, isBad, std::move(definition.parts), definition.value, trial.judgement.values[position]});
}

std::optional<Trial> Evidence::rerunWith(std::string_view settings) const {
  const bool namesFamily = settings.find("data=") != std::string_view::npos;
  Case other = namesFamily ? withoutSources(anyCase()) : anyCase();
  applySettings(other, settings);
  return rerun(other);
}

bool Evidence::passes(const Case& other) const { return isPass(rerun(other)); }

bool Evidence::passesWith(std::string_view settings) const { return isPass(rerunWith(settings)); }

bool Evidence::holdsForAllBad(bool (*holds)(const Array&, Index)) const {
  const Judgement& judgement = failure_.judgement;
  return holds(judgement.values, *judgement.shown) && std::ranges::all_of(observations_, [&](const Observation& seen) {
           return !seen.isBad || seen.trial != &failure_ || holds(judgement.values, seen.position);
         });
}

}  // namespace gpuconform
