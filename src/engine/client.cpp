#include "src/engine/client.h"

#include <fmt/format.h>

#include "gpuconform/ops/case_text.h"
#include "src/support/text.h"

namespace gpuconform {

WorkerClient::WorkerClient(std::string command, SharedMemory& memory, WorkerOptions options)
    : command_(std::move(command)),
      memoryDescriptor_(memory.descriptor()),
      options_(std::move(options)),
      own_(memory, options_) {
  try {
    greeting_ = withOwnProcess().greet();
  } catch (const WorkerLost& lost) {
    const std::string words(trim(own_.process()->lastWords()));
    WorkerLost explained(lost.what() + (words.empty() ? "" : ", saying: " + words));
    // Python names the lines of a script in this way, for an exception and for a syntax error.
    if (!lost.timedOut && words.find("File \"") != std::string::npos) explained.complaint = words;
    throw std::move(explained);
  }
}

WorkerClient::WorkerClient(const WorkerClient& model, SharedMemory& memory, SharedProcess& shared, std::size_t lane)
    : command_(model.command_),
      memoryDescriptor_(memory.descriptor()),
      options_(model.options_),
      own_(memory, options_),
      shared_(&shared),
      lane_(lane),
      greeting_(model.greeting_),
      opening_(model.opening_) {}

Stresses WorkerClient::stressesFor(const Traits& traits) const {
  Stresses possible = greeting_.stresses.with({Stress::kLoad});  // whose repeats need nothing of a worker
  if (!traits.takesStream) possible = possible.without(kStressesOfStreams);
  return traits.capturable ? possible : possible.without({Stress::kGraph});
}

Conversation& WorkerClient::withOwnProcess() {
  if (!own_.process()) {
    own_.turnTo(std::make_shared<Process>(command_, memoryDescriptor_, options_.echoesOutput));
    starter_ = std::this_thread::get_id();
  }
  return own_;
}

// A device may take no further process, for lack of memory or by a limit.
bool WorkerClient::getsOwnProcess() {
  if (isOwnProcessRefused_ || own_.process()) return !isOwnProcessRefused_;
  try {
    withOwnProcess().greet();
    isOwnProcessRefused_ = !own_.openDevice().isReady();
  } catch (const WorkerLost&) {
    isOwnProcessRefused_ = true;
  }
  if (isOwnProcessRefused_) own_.turnTo(nullptr);
  return !isOwnProcessRefused_;
}

const Opening& WorkerClient::open() {
  try {
    if (!opening_) opening_ = own_.openDevice();
  } catch (const WorkerLost& lost) {
    opening_ = {Opening::State::kBroken, fmt::format("{} {}", lost.what(), trim(own_.process()->lastWords()))};
  }
  return *opening_;
}

Reply WorkerClient::ask(const std::vector<std::string>& senders, const Case& anyCase, Venue venue, bool isRerun,
                        const Request& request) {
  if (!open().isReady()) return {Reply::Outcome::kSkipped, open().reason};
  if (shared_ == nullptr) return request(withOwnProcess(), std::nullopt);
  if ((venue == Venue::kOwnProcessForSpeed || venue == Venue::kOwnProcessForSafety) && getsOwnProcess()) {
    Reply reply = shared_->askApart([&] { return request(own_, std::nullopt); });
    if (reply.outcome != Reply::Outcome::kSkipped || venue == Venue::kOwnProcessForSafety) return reply;
    own_.turnTo(nullptr);  // it lacks memory, and a process takes some itself
  }
  return askInLane({senders, [&] { return " on " + caseText(anyCase); },
                    [&](Conversation& lane) { return request(lane, std::nullopt); },
                    [&](std::size_t run) { return request(withOwnProcess(), run); },
                    venue == Venue::kLaneAtRisk ? Suspicion::kMayCrashByChance : Suspicion::kUsual, isRerun});
}

Reply WorkerClient::askInLane(const SharedProcess::Request& request) {
  auto [reply, loss] = shared_->ask(lane_, request);
  if (loss) lossInCompany_ = std::move(loss);
  return reply;
}

Reply WorkerClient::listVariants(const std::string& subject, const Case& anyCase, InputsId inputs, const Manner& manner,
                                 Venue venue) {
  return ask({subject}, anyCase, venue, false, [&](Conversation& worker, std::optional<std::size_t>) {
    return worker.listVariants(subject, anyCase, inputs, manner, options_.timeout * sharers_);
  });
}

Reply WorkerClient::run(const std::string& subject, const std::string& variant, const Case& anyCase,
                        const std::vector<Array>& operands, InputsId inputs, RunConditions conditions) {
  // Any new shape may be compiled first. A subject that has used up even this patience does hang, and gets it no more.
  constexpr int kTimeoutsForCompiling = 10;
  const int timeouts = greeting_.compiles && !hanging_.contains(subject) ? kTimeoutsForCompiling : 1;
  const auto senderOf = [&](const std::string& name) { return name.empty() ? subject : subject + " " + name; };
  std::vector senders = {senderOf(variant)};
  for (const std::string& next : conditions.sequel.variants) {
    if (shared_ != nullptr && shared_->wasLostBefore(senderOf(next))) break;
    senders.push_back(senderOf(next));
  }
  conditions.sequel.variants.resize(senders.size() - 1);
  const auto request = [&](Conversation& worker, std::optional<std::size_t> only) {
    RunConditions asked = conditions;
    if (only) asked.sequel = {};
    const std::string& name = only && *only > 0 ? conditions.sequel.variants[*only - 1] : variant;
    return worker.run(subject, name, anyCase, operands, inputs, asked, options_.timeout * timeouts * sharers_);
  };
  Reply reply = ask(senders, anyCase, conditions.venue, conditions.isRerun, request);
  runs_ += std::ssize(reply.endsOfEarlierRuns) + 1;
  if (reply.outcome == Reply::Outcome::kTimeout) hanging_.insert(subject);
  return reply;
}

void WorkerClient::releaseMemory() {
  if (!opening_ || !opening_->isReady()) return;
  own_.turnTo(nullptr);  // which may have pinned it
  own_.discardMemory();
  if (shared_ == nullptr) return;
  const auto release = [](Conversation& lane) {
    Reply reply = lane.releaseOperands();
    if (!reply.isLoss()) lane.discardMemory();
    return reply;
  };
  askInLane({{"the release of memory"},
             [] { return std::string(); },
             release,
             [](std::size_t) { return Reply{}; },
             Suspicion::kRunsNoSubject});
}

void WorkerClient::leaveThread() {
  if (starter_ == std::this_thread::get_id()) own_.turnTo(nullptr);
}

}  // namespace gpuconform
