#include "src/worker/server.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "gpuconform/ops/case_text.h"
#include "src/worker/poll_eagerly.h"
#include "src/worker/protocol.h"
#include "src/worker/run_guarded.h"
#include "src/worker/shared_memory.h"
#include "src/worker/variant_shelf.h"

namespace gpuconform {
namespace {

using protocol::Json;

Json refusal(std::string_view status, const std::exception& error) {
  return {{"status", status}, {"reason", error.what()}};
}

class Server {
 public:
  Server(const Subjects& subjects, Device& device, int memory, std::function<void()> markProgress)
      : subjects_(subjects), device_(device), memory_(memory), markProgress_(std::move(markProgress)) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { device_.expectCopiesWith({}); }

  [[nodiscard]] Json hello() const {
    Json listed = Json::array();
    for (const Subjects::Entry& entry : subjects_.entries()) {
      listed.push_back(protocol::withTraits({{"name", entry.name},
                                             {"op", entry.op},
                                             {"precision", nameOf(entry.precision)},
                                             {"variants", entry.hasVariants},
                                             {"options", static_cast<bool>(entry.tune)},
                                             {"own_process", entry.prefersOwnProcess}},
                                            entry.traits));
    }
    return {{"protocol", protocol::kVersion},
            {"gpu", device_.isGpu()},
            {"remembers", true},
            {"sequels", true},
            {"lanes", subjects_.areThreadSafe() && device_.lane() != nullptr},
            {"families", namesOf(Family{})},
            {"stresses", device_.stresses().with({Stress::kDirtyWorkspace, Stress::kTightWorkspace}).names()},
            {"subjects", listed}};
  }

  Json answer(const Json& request) {
    if (request.at("request") == "open") return open(request);
    if (request.at("request") == "release") return release();
    Json reply = answerAboutCase(request);
    return protocol::withTrace(std::move(reply), std::exchange(trace_, {}));
  }

 private:
  Json answerAboutCase(const Json& request) {
    try {
      select(request);
      // After a fault in another lane, a library may say that it has no variant for the case.
      return request.at("request") == "variants" ? unlessPoisoned(variants(request)) : run(request);
    } catch (const Unsupported& error) {
      return unlessPoisoned(refusal("unsupported", error));
    } catch (const OutOfMemory& error) {
      return unlessPoisoned(refusal("skipped", error));
    } catch (const std::exception& error) {
      return unlessPoisoned(refusal("fail", error));
    }
  }

  Json open(const Json& request) {
    try {
      Json reply = {{"status", "ok"}, {"device", device_.open(request.at("device"))}, {"libraries", Json::array()}};
      reply["devices"] = device_.count();
      reply["memory"] = device_.memoryBytes();
      for (const auto& describe : subjects_.libraries()) {
        const Library library = describe();
        reply["libraries"].push_back({{"name", library.name}, {"version", library.version}, {"path", library.path}});
      }
      if (request.value("trace", false)) reply["trace"] = addProbe([&] { return device_.kernelTracer(); });
      if (const auto names = request.value("counters", std::vector<std::string>{}); !names.empty()) {
        reply["counters"] = addProbe([&] { return device_.counterReader(names); });
      }
      return reply;
    } catch (const DeviceAbsent& error) {
      return refusal("absent", error);
    } catch (const std::exception& error) {
      return refusal("broken", error);
    }
  }

  Json release() {
    operands_.reset();
    device_.expectCopiesWith(mapped_ = {});
    return {{"status", "ok"}};
  }

  // Returns "ok", or why not.
  std::string addProbe(const std::function<std::unique_ptr<Probe>()>& make) {
    try {
      probes_.push_back(make());
      return "ok";
    } catch (const ProbeUnavailable& error) {
      return error.what();
    }
  }

  void select(const Json& request) {
    if (!request.value("again", false)) {
      operands_.reset();
      const std::string text = request.at("case");
      if (text != caseText_) shelf_.reset();
      caseText_.clear();
      case_ = parseCase(text);
      caseText_ = text;
      if (request.contains("operands")) {
        described_ = request.at("operands");
        mapMemory(request.at("memory"));
      }
    }
    const std::string subject = request.at("subject");
    if (shelf_ && subject == shelf_->subject()) return;
    const auto entry = std::ranges::find_if(subjects_.entries(), [&](const Subjects::Entry& each) {
      return each.name == subject && each.op == opNameOf(case_) && each.precision == precisionOf(case_);
    });
    if (entry == subjects_.entries().end()) throw Unsupported("this worker has no such subject");
    shelf_.emplace(*entry, case_);
  }

  void mapMemory(std::size_t bytes) {
    if (bytes == mapped_.size()) return;
    device_.expectCopiesWith(mapped_ = {});
    device_.expectCopiesWith(mapped_ = memory_.map(bytes));
  }

  VariantShelf::Runnables runnablesFor(const Json& request) {
    if (request.contains("variant")) return {shelf_->named(request.at("variant"))};
    return request.contains("draw") ? shelf_->drawn(request.at("draw")) : shelf_->listed();
  }

  Json variants(const Json& request) {
    Json listed = Json::array();
    for (const auto& runnable : runnablesFor(request))
      listed.push_back(protocol::withTraits({{"name", runnable.name}, {"remark", runnable.remark}}, runnable.traits));
    return {{"status", "ok"}, {"variants", listed}};
  }

  Json run(const Json& request) {
    const Subjects::Runnable& runnable = shelf_->named(request.value("variant", ""));
    // They are kept only if the runs end with their checks.
    auto operands =
        operands_ ? std::move(operands_) : std::make_unique<GuardedOperands>(device_, case_, described_, mapped_);
    const bool isWatched = !probes_.empty() && request.value("watched", true);
    const auto ofLastOutput =
        request.contains("last") ? std::optional(request.at("last").get<std::uint64_t>()) : std::nullopt;
    if (request.contains("then")) operands->saveOutput();
    Json reply = operands->run(runnable, isWatched ? Watch([this](const auto& call) { watch(call); }) : Watch(),
                               protocol::stressesOf(request), ofLastOutput);
    for (const std::string& variant : request.value("then", std::vector<std::string>{})) {
      const std::uint64_t awaited = request.at("while");
      if (reply.at("status") != "ok" || operands->fingerprintOfOutput() != awaited) break;
      markProgress_();
      operands->restoreOutput();
      reply = operands->run(shelf_->named(variant), {}, {}, awaited);
    }
    operands_ = std::move(operands);
    return reply;
  }

  // The kernels of a subject that throws are the ones most worth knowing.
  void watch(const std::function<void()>& call) {
    std::exception_ptr failure;
    for (const auto& probe : probes_) probe->start();
    try {
      call();
    } catch (...) {
      failure = std::current_exception();
    }
    for (const auto& probe : probes_) probe->stop(trace_);
    if (failure) std::rethrow_exception(failure);
  }

  // After an illegal address every later call fails, so the client must start a new process.
  Json unlessPoisoned(Json reply) {
    try {
      device_.synchronize();
      return reply;
    } catch (const MisalignedAccess& error) {
      return {{"status", "crash"}, {"reason", error.what()}, {"cause", protocol::kMisalignedAccess}};
    } catch (const std::exception& error) {
      return refusal("crash", error);
    }
  }

  const Subjects& subjects_;
  Device& device_;
  SharedMemory memory_;
  std::function<void()> markProgress_;
  std::span<std::byte> mapped_;
  std::string caseText_;
  Case case_;
  Json described_;
  std::unique_ptr<GuardedOperands> operands_;
  std::optional<VariantShelf> shelf_;
  std::vector<std::unique_ptr<Probe>> probes_;
  Trace trace_;
};

}  // namespace

void serveLane(const Subjects& subjects, Device& device, int socket, int memory) {
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  const File in(fdopen(socket, "r"), std::fclose);
  const File out(fdopen(dup(socket), "w"), std::fclose);
  const auto send = [&](const std::string& text) {
    std::fputs(text.c_str(), out.get());
    std::fflush(out.get());
  };
  Server server(subjects, device, memory, [&] { send({protocol::kProgressMark}); });
  send(protocol::toLine(server.hello()));
  std::string line;
  for (int letter = 0; (letter = getc_unlocked(in.get())) != EOF;) {
    line += static_cast<char>(letter);
    if (letter != '\n') continue;
    send(protocol::toLine(server.answer(Json::parse(std::exchange(line, {})))));
    std::array watched = {pollfd{socket, POLLIN, 0}};
    pollEagerly(watched, 0);
  }
}

}  // namespace gpuconform
