#include "src/engine/recording.h"

#include <map>

#include "src/oracle/judge.h"
#include "src/support/text.h"
#include "src/verdict/needless_skip.h"
#include "src/worker/protocol.h"

namespace gpuconform {
namespace {

Status statusOf(Reply::Outcome outcome) {
  using enum Reply::Outcome;
  static const std::map<Reply::Outcome, Status> statuses = {
      {kOk, Status::kPass},         {kUnsupported, Status::kUnsupported},
      {kSkipped, Status::kSkipped}, {kFail, Status::kFail},
      {kCrash, Status::kCrash},     {kTimeout, Status::kTimeout}};
  return statuses.at(outcome);
}

}  // namespace

void recordReply(const Reply& reply, const SharedCase& sharedCase, Verdict& verdict) {
  verdict.status = statusOf(reply.outcome);
  const auto lines = split(trim(reply.reason), '\n');
  verdict.reason = lines.front();
  verdict.details.assign(lines.begin() + 1, lines.end());
  if (const std::string_view words = trim(reply.lastWords); !words.empty()) {
    verdict.details.emplace_back("the worker's last words:");
    for (const std::string_view line : split(words, '\n')) verdict.details.push_back("  " + std::string(line));
  }
  if (reply.cause == kStrayWrite.id) verdict.cause = kStrayWrite;
  if (reply.cause == kInputChanged.id) verdict.cause = kInputChanged;
  if (reply.isFailedStart) verdict.cause = kFailedStart;
  verdict.isMisaligned = reply.cause == protocol::kMisalignedAccess;
  if (verdict.status == Status::kSkipped && sharedCase.needsLittleMemory()) verdict.cause = kNeedlessSkip;
}

void recordJudgement(const Reference& reference, const Judgement& judgement, Verdict& verdict) {
  verdict.status = judgement.status;
  verdict.reason = judgement.reason;
  verdict.error = judgement.error;
  verdict.threshold = judgement.threshold;
  verdict.bits = judgement.bits;
  verdict.blindSpot = judgement.blindSpot;
  verdict.cause = judgement.cause;
  if (!failsTheRun(judgement.status)) return;
  verdict.details = detailsOf(reference, judgement);
  verdict.map = mapOf(judgement);
}

}  // namespace gpuconform
