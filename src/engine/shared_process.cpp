#include "src/engine/shared_process.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <thread>

namespace gpuconform {
namespace {

// A second call may crash where a first does not, so a rerun gets the run before it too.
Reply replay(const SharedProcess::Request& request, std::size_t run) {
  if (request.isRerun(run)) {
    if (Reply first = request.makeAlone(run); first.outcome != Reply::Outcome::kOk) return first;
  }
  return request.makeAlone(run);
}

}  // namespace

/// The process from one start to its loss.
struct SharedProcess::Life {
  // A worker dies with the thread that started it, and any lane may end first.
  Life(const std::string& command, const std::vector<int>& memories, bool echoes) {
    std::packaged_task start([&] { return std::make_shared<Process>(command, memories, echoes); });
    auto started = start.get_future();
    parent = std::jthread([start = std::move(start), over = isOver.get_future()]() mutable {
      start();
      over.wait();
    });
    try {
      process = started.get();
    } catch (...) {
      isOver.set_value();
      throw;
    }
  }
  Life(const Life&) = delete;
  Life& operator=(const Life&) = delete;
  ~Life() {
    process.reset();
    isOver.set_value();
  }

  std::promise<void> isOver;
  std::jthread parent;
  std::shared_ptr<Process> process;
  int underWay = 0;  ///< with those that are being made again
  std::optional<Reply> loss;
  bool isLossExplained = false;
  Suspicion strongestSuspicion = Suspicion::kRunsNoSubject;
  std::set<std::string> suspects;
};

/// Counts a request as under way.
class SharedProcess::Turn {
 public:
  explicit Turn(SharedProcess& owner) : owner_(owner) {
    const std::scoped_lock lock(owner.mutex_);
    if (!owner.life_) {
      std::vector<int> memories;
      for (const Lane& lane : owner.lanes_) memories.push_back(lane.memory.descriptor());
      owner.life_ = std::make_shared<Life>(owner.command_, memories, owner.echoes_);
    }
    life_ = owner.life_;
    ++life_->underWay;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (isOver_) return;
    const std::scoped_lock lock(owner_.mutex_);
    leave();
  }

  [[nodiscard]] const std::shared_ptr<Process>& process() const { return life_->process; }

  /// After a fault of the device, every later request would fail too.
  void reportLoss(const Reply& loss, const std::string& suspect) {
    const std::scoped_lock lock(owner_.mutex_);
    life_->suspects.insert(suspect);
    const bool isFirst = !life_->loss;
    if (isFirst || life_->loss->isFailedStart) life_->loss = loss;  // a lane that was still opening has not caused it
    if (!isFirst) return;
    life_->process->end();
    owner_.life_.reset();
  }

  /// Follows reportLoss() and the request on its own. Waits for the others, and returns the loss if none explains it.
  std::optional<Reply> awaitExplanation(const Reply& alone, const std::string& sender, Suspicion suspicion) {
    std::unique_lock lock(owner_.mutex_);
    // No replay could show that a declined case crashes by chance.
    const bool isDeclined = alone.outcome == Reply::Outcome::kUnsupported || alone.outcome == Reply::Outcome::kSkipped;
    if (isDeclined || life_->loss->outcome != Reply::Outcome::kCrash)
      suspicion = std::min(suspicion, Suspicion::kUsual);
    life_->strongestSuspicion = std::max(life_->strongestSuspicion, suspicion);
    if (alone.isLoss() && !alone.isFailedStart) {
      life_->isLossExplained = true;
      owner_.wreckers_.insert(sender);
    }
    leave();
    owner_.changed_.wait(lock, [&] { return life_->isLossExplained || life_->underWay == 0; });
    if (life_->isLossExplained || suspicion < life_->strongestSuspicion) return std::nullopt;
    std::optional<Reply> loss = life_->loss;
    loss->reason +=
        fmt::format("\nthese ran side by side, and none of them does it alone; --jobs 1 keeps them apart:\n  {}",
                    fmt::join(life_->suspects, "\n  "));
    return loss;
  }

 private:
  void leave() {
    isOver_ = true;
    --life_->underWay;
    if (life_->loss) owner_.changed_.notify_all();
  }

  SharedProcess& owner_;
  bool isOver_ = false;
  std::shared_ptr<Life> life_;
};

SharedProcess::SharedProcess(std::string command, const WorkerOptions& options, std::size_t lanes)
    : command_(std::move(command)), echoes_(options.echoesOutput) {
  while (lanes_.size() < lanes) lanes_.emplace_back(options, lanes_.size());
}

bool SharedProcess::open() try {
  const Turn turn(*this);
  Conversation& first = lanes_.front().conversation;
  first.turnTo(turn.process());
  first.greet();
  return first.openDevice().isReady();
} catch (const WorkerLost&) {
  return false;
}

SharedProcess::Outcome SharedProcess::ask(std::size_t lane, const Request& request) {
  if (wasLostBefore(request.senders.front())) return {askApart([&] { return request.makeAlone(0); })};
  Outcome outcome = askInTurn(lanes_[lane].conversation, request, false);
  // The memory that it lacked may be in use by the other lanes.
  const bool lacksMemory = outcome.reply.outcome == Reply::Outcome::kSkipped && !outcome.lossInCompany;
  return lacksMemory ? askInTurn(lanes_[lane].conversation, request, true) : outcome;
}

Reply SharedProcess::askApart(const std::function<Reply()>& make) {
  Reply reply = gate_.pass(false, make);
  if (reply.outcome != Reply::Outcome::kSkipped) return reply;
  return gate_.pass(true, [&] {
    releaseOperands();  // a loss is not this request's, and the next one in a lane meets it
    return make();
  });
}

SharedProcess::Outcome SharedProcess::askInTurn(Conversation& lane, const Request& request, bool isExclusive) {
  std::optional<Turn> turn;
  const auto senderOf = [&](const Reply& loss) { return request.senders.at(loss.endsOfEarlierRuns.size()); };
  Reply reply = gate_.pass(isExclusive, [&] {
    turn.emplace(*this);
    Reply inLane = isExclusive ? releaseOperands() : Reply{};
    lane.turnTo(turn->process());
    if (!inLane.isLoss()) inLane = request.make(lane);
    if (inLane.isLoss()) turn->reportLoss(inLane, senderOf(inLane) + request.describeCase());
    return inLane;
  });
  if (!reply.isLoss()) return {std::move(reply)};
  Reply alone = askApart([&] { return replay(request, reply.endsOfEarlierRuns.size()); });
  alone.endsOfEarlierRuns = reply.endsOfEarlierRuns;
  return {alone, turn->awaitExplanation(alone, senderOf(reply), request.suspicion)};
}

// Of all lanes, so the caller has the device to itself.
Reply SharedProcess::releaseOperands() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Life> life = life_;
  lock.unlock();
  Reply reply;
  for (Lane& lane : lanes_) {
    if (life && !reply.isLoss() && lane.conversation.process() == life->process)
      reply = lane.conversation.releaseOperands();
  }
  return reply;
}

bool SharedProcess::wasLostBefore(const std::string& sender) {
  const std::scoped_lock lock(mutex_);
  return wreckers_.contains(sender);
}

}  // namespace gpuconform
