#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "gpuconform/ops/op.h"
#include "gpuconform/ops/stress.h"
#include "gpuconform/ops/trace.h"
#include "gpuconform/ops/traits.h"

// What both ends of the protocol share. docs/protocol.md describes it.

namespace gpuconform::protocol {

using Json = nlohmann::json;

inline constexpr int kVersion = 1;
inline constexpr const char* kSocketVariable = "GPUCONFORM_SOCKET";
inline constexpr const char* kMemoryVariable = "GPUCONFORM_MEMORY";

/// Ahead of the reply to a request with a sequel, for each run that the worker has gone on from.
inline constexpr char kProgressMark = '+';

/// The cause of a crash that is no access out of bounds.
inline constexpr const char* kMisalignedAccess = "misaligned_access";

/// Bytes that are not UTF-8, as in a subject's message, become U+FFFD.
inline std::string toLine(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

inline Json withTraits(Json object, const Traits& traits) {
  object["class"] = nameOf(traits.arithmetic);
  object["repeatable"] = traits.repeatable;
  object["atomics"] = traits.atomics;
  object["flush_to_zero"] = traits.flushesToZero;
  object["may_lose_nan"] = traits.mayLoseNan;
  if (traits.takesStream) object["takes_stream"] = true;
  if (traits.capturable) object["capturable"] = true;
  if (!traits.features.empty()) object["features"] = traits.features.names();
  if (traits.splits != Traits{}.splits) object["splits"] = traits.splits;
  for (const Need& need : traits.needs) {
    Json& listed = object["needs"].emplace_back(Json{{"key", need.key}});
    if (!need.values.empty()) listed["one_of"] = need.values;
    if (need.step != Need{}.step) listed["multiple_of"] = need.step;
    if (need.atLeast != Need{}.atLeast) listed["at_least"] = need.atLeast;
    if (need.atMost != Need{}.atMost) listed["at_most"] = need.atMost;
  }
  return object;
}

inline Traits traitsOf(const Json& object) {
  Traits traits{parseName<Arithmetic>(object.value("class", "ieee"), "class"), object.value("repeatable", false),
                object.value("atomics", false), object.value("flush_to_zero", false),
                object.value("may_lose_nan", false)};
  traits.takesStream = object.value("takes_stream", false);
  traits.capturable = object.value("capturable", false);
  traits.features = Features::named(object.value("features", std::vector<std::string>{}), "feature");
  traits.splits = object.value("splits", traits.splits);
  expect(traits.splits >= 1, "splits is below 1");
  for (const Json& listed : object.value("needs", Json::array())) {
    traits.needs.push_back({listed.at("key"), listed.value("one_of", Need{}.values),
                            listed.value("multiple_of", Need{}.step), listed.value("at_least", Need{}.atLeast),
                            listed.value("at_most", Need{}.atMost)});
  }
  return traits;
}

inline Stresses stressesOf(const Json& object) {
  return Stresses::named(object.value("stresses", std::vector<std::string>{}), "stress");
}

inline Json withTrace(Json object, const Trace& trace) {
  for (const Trace::Kernel& kernel : trace.kernels) {
    object["kernels"].push_back({{"name", kernel.name}, {"launches", kernel.launches}, {"seconds", kernel.seconds}});
  }
  if (!trace.counters.empty()) object["counters"] = trace.counters;
  return object;
}

inline Trace traceOf(const Json& object) {
  Trace trace{{}, object.value("counters", decltype(Trace::counters){})};
  for (const Json& kernel : object.value("kernels", Json::array())) {
    trace.kernels.push_back({kernel.at("name"), kernel.at("launches"), kernel.at("seconds")});
  }
  return trace;
}

}  // namespace gpuconform::protocol
