#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "src/engine/conversation.h"
#include "src/engine/device_gate.h"

namespace gpuconform {

/// A loss that no request repeats alone is blamed on those under the strongest suspicion.
enum class Suspicion : std::uint8_t { kRunsNoSubject, kUsual, kMayCrashByChance };

/// One process of a worker, in whose lanes several threads run subjects at once. Processes take turns at a GPU, but the
/// kernels of one process overlap. The price is that a crash takes every request under way with it, so each of those is
/// made again in a process of its own. All calls are thread-safe.
class SharedProcess {
 public:
  struct Request {
    std::vector<std::string> senders;           ///< the subject and variant of each run
    std::function<std::string()> describeCase;  ///< in words that follow a sender
    std::function<Reply(Conversation&)> make;
    std::function<Reply(std::size_t run)> makeAlone;
    Suspicion suspicion;
    bool startsWithRerun = false;

    /// Whether that run repeats the one before it, on the same case.
    [[nodiscard]] bool isRerun(std::size_t run) const {
      return run == 0 ? startsWithRerun : senders[run] == senders[run - 1];
    }
  };

  struct Outcome {
    Reply reply;

    /// If the process was lost under the request, and none of those under way does that alone. It is a fault all the
    /// same.
    std::optional<Reply> lossInCompany = {};
  };

  SharedProcess(std::string command, const WorkerOptions& options, std::size_t lanes);

  /// Starts it, before any lane is in use. False if the device takes no further process.
  bool open();

  /// Each lane is for one thread at a time.
  Outcome ask(std::size_t lane, const Request& request);

  /// For a request to another process on the same device, so that it gets room and makes room as those in lanes do.
  Reply askApart(const std::function<Reply()>& make);

  /// Whether a sender has been lost on its own, and so has to stay there.
  [[nodiscard]] bool wasLostBefore(const std::string& sender);

 private:
  struct Lane {
    Lane(const WorkerOptions& options, std::size_t number) : conversation(memory, options, number) {}

    SharedMemory memory;
    Conversation conversation;
  };

  struct Life;
  class Turn;

  Outcome askInTurn(Conversation& lane, const Request& request, bool isExclusive);
  Reply releaseOperands();

  std::string command_;
  bool echoes_;
  std::shared_ptr<Life> life_;
  std::deque<Lane> lanes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  DeviceGate gate_;
  std::set<std::string> wreckers_;
};

}  // namespace gpuconform
