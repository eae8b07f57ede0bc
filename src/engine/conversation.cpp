#include "src/engine/conversation.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpuconform/ops/input_error.h"
#include "src/engine/request.h"
#include "src/support/text.h"
#include "src/worker/protocol.h"

namespace gpuconform {
namespace {

using protocol::Json;

// Importing a framework or creating a context can take far longer than a case.
Seconds startTimeout(const WorkerOptions& options) { return std::max(options.timeout, Seconds(120)); }

// Runs `read`, and turns any complaint about a message into the loss of its worker.
template <class Read>
auto understanding(Read read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    throw WorkerLost(std::string("the worker answered nonsense: ") + error.what());
  } catch (const InputError& error) {
    throw WorkerLost(std::string("the worker answered nonsense: ") + error.what());
  }
}

// A worker may parse the case text. One without a list was built when these were all that there was.
std::vector<Family> familiesOf(const Json& hello) {
  const Names all = namesOf(Family{});
  const auto listed = hello.value(
      "families", std::vector<std::string>{"signed", "positive", "ones", "large", "small", "nonfinite", "int8",
                                           "spike_a", "spike_b", "cross", "integers", "rounding", "rounding_sum",
                                           "powers", "subnormal", "underflow", "near_multiple", "special", "wide"});
  std::vector<Family> families;
  for (const std::string& name : listed) {
    if (std::ranges::count(all, name) > 0) families.push_back(parseName<Family>(name, "family"));
  }
  return families;
}

SubjectInfo subjectOf(const Json& listed, const std::vector<Family>& families) {
  const std::string name = listed.at("name");
  expect(!name.empty(), "a subject has no name");
  return {name,
          std::string(opNameOf(defaultCase(listed.at("op").get<std::string>()))),
          parseName<Precision>(listed.at("precision").get<std::string>(), "precision"),
          protocol::traitsOf(listed),
          listed.value("variants", false),
          families,
          listed.value("options", false),
          listed.value("own_process", false)};
}

Json requestAgain(const char* kind, const std::string& subject) {
  Json request;
  request["request"] = kind;
  request["subject"] = subject;
  request["again"] = true;
  return request;
}

Opening::State stateNamed(const std::string& status) {
  using enum Opening::State;
  constexpr std::array kStates = {kReady, kAbsent, kBroken};
  return kStates.at(findName({"ok", "absent", "broken"}, status, "status"));
}

Reply::Outcome outcomeNamed(const std::string& status) {
  using enum Reply::Outcome;
  constexpr std::array kOutcomes = {kOk, kUnsupported, kSkipped, kFail, kCrash};
  return kOutcomes.at(findName({"ok", "unsupported", "skipped", "fail", "crash"}, status, "status"));
}

}  // namespace

Conversation::Conversation(SharedMemory& memory, WorkerOptions options, std::size_t lane)
    : memory_(memory), options_(std::move(options)), lane_(lane) {}

Conversation::Conversation(Conversation&&) noexcept = default;
Conversation::~Conversation() = default;

void Conversation::turnTo(std::shared_ptr<Process> process) {
  if (process == process_) return;
  forget();
  process_ = std::move(process);
  isGreeted_ = false;
}

Json Conversation::exchange(const std::string& request, Seconds timeout, const std::function<void()>& onProgress) {
  const std::string line = process_->exchange(request, timeout, lane_, onProgress);
  Json answer = Json::parse(line, nullptr, false);
  if (!answer.is_object()) throw WorkerLost("the worker answered nonsense: " + quote(line));
  return answer;
}

Greeting Conversation::greet() {
  return understanding([&] {
    const Json hello = exchange("", startTimeout(options_));
    if (hello.at("protocol") != protocol::kVersion) {
      throw WorkerLost(fmt::format("the worker speaks protocol {}, and this gpuconform speaks {}",
                                   hello.at("protocol").get<int>(), protocol::kVersion));
    }
    Greeting greeting{hello.value("gpu", false), hello.value("compiles", false), hello.value("remembers", false),
                      hello.value("lanes", false), protocol::stressesOf(hello)};
    const std::vector<Family> families = familiesOf(hello);
    for (const Json& listed : hello.at("subjects")) greeting.subjects.push_back(subjectOf(listed, families));
    isGreeted_ = true;
    remembers_ = greeting.remembers;
    takesSequels_ = hello.value("sequels", false);
    return greeting;
  });
}

Opening Conversation::openDevice() {
  return understanding([&] {
    const Json request = {
        {"request", "open"}, {"device", options_.device}, {"trace", options_.traces}, {"counters", options_.counters}};
    const Json answer = exchange(protocol::toLine(request), startTimeout(options_));
    Opening opening{stateNamed(answer.at("status").get<std::string>()), answer.value("reason", ""),
                    answer.value("device", DeviceFacts{})};
    for (const Json& library : answer.value("libraries", Json::array())) {
      opening.libraries.push_back({library.at("name"), library.at("version"), library.value("path", "")});
    }
    opening.devices = answer.value("devices", 1);
    opening.memoryBytes = answer.value("memory", 0.0);
    const auto whyNo = [&](const char* probe) {
      const std::string outcome = answer.value(probe, "this worker does not offer it");
      return outcome == "ok" ? "" : outcome;
    };
    if (options_.traces) opening.whyNoTrace = whyNo("trace");
    if (!options_.counters.empty()) opening.whyNoCounters = whyNo("counters");
    return opening;
  });
}

// `talk` fills in the reply.
template <class Talk>
Reply Conversation::converse(Talk talk) {
  Reply reply;
  bool hasStarted = false;
  try {
    if (!isGreeted_) {
      greet();
      const Opening again = openDevice();
      if (!again.isReady()) throw WorkerLost("the device does not open again: " + again.reason);
    }
    hasStarted = true;
    understanding([&] { talk(reply); });
  } catch (const WorkerLost& lost) {
    reply = {.outcome = lost.timedOut ? Reply::Outcome::kTimeout : Reply::Outcome::kCrash,
             .reason = lost.what(),
             .endsOfEarlierRuns = reply.endsOfEarlierRuns,
             .isFailedStart = !hasStarted};
  }
  if (reply.isLoss() || reply.outcome == Reply::Outcome::kFail) {
    reply.lastWords = process_->lastWords();
    forget();  // a faulty subject on the host may have written to the shared memory
  }
  if (reply.isLoss()) turnTo(nullptr);
  return reply;
}

// Puts what every answer has in `reply`.
Json Conversation::ask(const Json& request, Seconds timeout, Reply& reply) {
  const auto countRun = [&, most = request.contains("then") ? std::ssize(request.at("then")) : 0] {
    expect(std::ssize(reply.endsOfEarlierRuns) < most, "it has made more runs than it was asked for");
    reply.endsOfEarlierRuns.push_back(std::chrono::steady_clock::now());
  };
  Json answer = exchange(protocol::toLine(request), timeout, countRun);
  reply.outcome = outcomeNamed(answer.at("status").get<std::string>());
  reply.reason = answer.value("reason", "");
  reply.cause = answer.value("cause", "");
  // A cause is optional, and frameworks pass on CUDA's text without its code.
  if (reply.cause.empty() && reply.reason.find("misaligned address") != std::string::npos)
    reply.cause = protocol::kMisalignedAccess;
  reply.trace = protocol::traceOf(answer);
  return answer;
}

// Whether the last request was about these inputs. From now on it is.
bool Conversation::isRemembered(InputsId inputs) {
  if (remembers_ && inputs != 0 && inputs == remembered_) return true;
  forget();
  remembered_ = inputs;
  return false;
}

void Conversation::forget() {
  remembered_ = 0;
  shared_.reset();
  ofKeptOutput_.reset();
}

Reply Conversation::listVariants(const std::string& subject, const Case& anyCase, InputsId inputs, const Manner& manner,
                                 Seconds timeout) {
  return converse([&](Reply& reply) {
    Json request =
        isRemembered(inputs) ? requestAgain("variants", subject) : requestAbout("variants", subject, anyCase);
    if (!manner.variant.empty()) request["variant"] = manner.variant;
    if (manner.draw) request["draw"] = *manner.draw;
    const Json answer = ask(request, timeout, reply);
    if (reply.outcome != Reply::Outcome::kOk) return;
    std::set<std::string> names;
    for (const Json& listed : answer.at("variants")) {
      const std::string name = listed.at("name");
      // A run names its variant, so the first would be tested in place of both.
      if (!names.insert(name).second) {
        reply = {Reply::Outcome::kFail, fmt::format("two variants are named {}; rename one", quote(name))};
        return;
      }
      reply.variants.push_back({name, protocol::traitsOf(listed), listed.value("remark", "")});
    }
  });
}

Reply Conversation::run(const std::string& subject, const std::string& variant, const Case& anyCase,
                        const std::vector<Array>& operands, InputsId inputs, const RunConditions& conditions,
                        Seconds timeout) {
  return converse([&](Reply& reply) {
    Json request;
    if (isRemembered(inputs) && shared_ && shared_->isIntact()) {
      request = requestAgain("run", subject);
      if (ofKeptOutput_) request["last"] = *ofKeptOutput_;
      if (!ofKeptOutput_) shared_->restoreOutput(operands);
    } else {
      forget();  // in case the next line throws
      shared_ = std::make_unique<SharedOperands>(memory_, anyCase, operands, remembers_);
      remembered_ = inputs;
      request = requestAbout("run", subject, anyCase);
      shared_->describeIn(request);
    }
    request["variant"] = variant;
    if (!conditions.stresses.empty()) request["stresses"] = conditions.stresses.names();
    const bool hasProbes = options_.traces || !options_.counters.empty();
    if (!conditions.isWatched && hasProbes) request["watched"] = false;
    const Sequel& sequel = conditions.sequel;
    if (takesSequels_ && !sequel.variants.empty() && !hasProbes && shared_->hasDenseOutput()) {
      request["then"] = sequel.variants;
      request["while"] = sequel.hash;
    }
    // The timeout is for the subject, not for moving gigabytes.
    const Seconds forTransfers(static_cast<double>(shared_->bytes()) / 1e8);
    std::optional<std::uint64_t> last = std::exchange(ofKeptOutput_, std::nullopt);
    const Json answer = ask(request, timeout + forTransfers, reply);
    if (reply.outcome != Reply::Outcome::kOk) return;
    if (!reply.endsOfEarlierRuns.empty()) last = sequel.hash;
    reply.output = shared_->output(answer);
    reply.hash = last && answer.value("same", false) ? *last : fingerprint(reply.output);
    if (answer.value("kept", false)) ofKeptOutput_ = reply.hash;
  });
}

Reply Conversation::releaseOperands() {
  forget();
  return converse([&](Reply& reply) { ask({{"request", "release"}}, startTimeout(options_), reply); });
}

}  // namespace gpuconform
