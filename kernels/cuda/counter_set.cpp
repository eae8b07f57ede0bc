#include "kernels/cuda/counter_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "gpuconform/worker/probe.h"
#include "kernels/cuda/cupti_library.h"
#include "src/support/spelling.h"
#include "src/support/text.h"

namespace gpuconform {
namespace {

using Host = CUpti_Profiler_Host_Object*;

constexpr const char* kDuration = "gpu__time_duration.sum";

Owned<Host> makeHost(const char* chip, const std::uint8_t* availability) {
  const auto made = GPUCONFORM_PROFILER(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                                        .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                                        .pCounterAvailabilityImage = availability);
  return {made.pHostObject, [](Host host) {
            attempt("--counters", [&] {
              GPUCONFORM_PROFILER(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params,
                                  .pHostObject = host);
            });
          }};
}

// A name is a stem and an ending, as in "dram__bytes" ".sum.per_second".
class Catalog {
 public:
  explicit Catalog(Host host) : host_(host) {
    for (const auto type : {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
      const auto listed =
          GPUCONFORM_PROFILER(cuptiProfilerHostGetBaseMetrics, CUpti_Profiler_Host_GetBaseMetrics_Params,
                              .pHostObject = host, .metricType = type);
      for (const char* stem : std::span(listed.ppMetricNames, listed.numMetrics)) types_[stem] = type;
    }
    if (types_.empty()) throw ProbeUnavailable("CUPTI knows no counters of this GPU; install a later one");
  }

  /// `name` itself if there is such a counter.
  [[nodiscard]] std::string nearest(const std::string& name) const {
    const std::size_t dot = name.find('.');
    const std::string stem = nearestStem(name.substr(0, dot));
    const auto listed =
        GPUCONFORM_PROFILER(cuptiProfilerHostGetSubMetrics, CUpti_Profiler_Host_GetSubMetrics_Params,
                            .pHostObject = host_, .metricType = types_.at(stem), .pMetricName = stem.c_str());
    const Names endings(listed.ppSubMetrics, listed.ppSubMetrics + listed.numOfSubmetrics);
    return stem + std::string(nearestName(endings, dot == std::string::npos ? ".sum" : name.substr(dot)));
  }

 private:
  [[nodiscard]] std::string nearestStem(const std::string& stem) const {
    if (types_.contains(stem)) return stem;
    Names stems;
    for (const auto& entry : types_) stems.push_back(entry.first);
    return std::string(nearestName(stems, stem));
  }

  Host host_;
  std::map<std::string, CUpti_MetricType> types_;
};

// These endings roll a count up over the chip's units. All others make a ratio or a rate of it.
bool isCount(std::string_view name) {
  return std::ranges::any_of(Names{".sum", ".avg", ".min", ".max"},
                             [&](std::string_view ending) { return name.ends_with(ending); });
}

}  // namespace

CounterSet::CounterSet(const char* chip, const std::uint8_t* availability, std::vector<std::string> names)
    : host_(makeHost(chip, availability)), names_(std::move(names)) {
  const Catalog catalog(host_.get());
  for (const std::string& name : names_) {
    if (const std::string nearest = catalog.nearest(name); nearest != name) {
      throw ProbeUnavailable(fmt::format("this GPU has no counter {}; did you mean '{}'?", quote(name), nearest));
    }
  }
  std::vector<const char*> metrics = collected();
  GPUCONFORM_PROFILER(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                      .pHostObject = host_.get(), .ppMetricNames = metrics.data(), .numMetrics = metrics.size());
  const auto needed = GPUCONFORM_PROFILER(cuptiProfilerHostGetConfigImageSize,
                                          CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host_.get());
  configuration_.resize(needed.configImageSize);
  GPUCONFORM_PROFILER(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                      .pHostObject = host_.get(), .configImageSize = configuration_.size(),
                      .pConfigImage = configuration_.data());
}

std::vector<const char*> CounterSet::collected() const {
  std::vector<const char*> metrics;
  for (const std::string& name : names_) metrics.push_back(name.c_str());
  metrics.push_back(kDuration);
  return metrics;
}

std::map<std::string, double> CounterSet::evaluate(const CuptiImage& data, std::size_t launches) const {
  std::vector<const char*> metrics = collected();
  std::vector<double> totals(metrics.size());
  for (std::size_t launch = 0; launch < launches; ++launch) {
    std::vector<double> values(metrics.size());
    GPUCONFORM_PROFILER(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                        .pHostObject = host_.get(), .pCounterDataImage = data.data(),
                        .counterDataImageSize = data.size(), .rangeIndex = launch, .ppMetricNames = metrics.data(),
                        .numMetrics = metrics.size(), .pMetricValues = values.data());
    const double duration = values.back();
    for (std::size_t i = 0; i < metrics.size(); ++i) totals[i] += values[i] * (isCount(metrics[i]) ? 1 : duration);
  }
  std::map<std::string, double> counters;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const double value = totals[i] / (isCount(names_[i]) ? 1 : totals.back());
    if (std::isfinite(value)) counters[names_[i]] = value;
  }
  return counters;
}

}  // namespace gpuconform
