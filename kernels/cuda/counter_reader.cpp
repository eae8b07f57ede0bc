#include "kernels/cuda/counter_reader.h"

#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fmt/format.h>

#include "kernels/cuda/counter_set.h"
#include "kernels/cuda/cupti_library.h"

namespace gpuconform {
namespace {

using Profiler = CUpti_RangeProfiler_Object*;

// The room for a run's data is set aside before it, and a launch can take most of a megabyte.
constexpr std::uint32_t kMostLaunches = 256;

CounterSet countersOfDevice(const std::vector<std::string>& names) {
  int device = 0;
  cudaGetDevice(&device);
  loadBesideCupti("libnvperf_host.so");
  GPUCONFORM_PROFILER(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, .pPriv = nullptr);
  const auto chip = GPUCONFORM_PROFILER(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                                        .deviceIndex = static_cast<std::size_t>(device));
  // The first call, with no room, tells how much it needs.
  CuptiImage availability;
  const auto fetch = [&] {
    return GPUCONFORM_PROFILER(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
                               .counterAvailabilityImageSize = availability.size(),
                               .pCounterAvailabilityImage = availability.data());
  };
  availability.resize(fetch().counterAvailabilityImageSize);
  fetch();
  return {chip.pChipName, availability.data(), names};
}

// It takes half a second, so it is done once and not for each run.
Owned<Profiler> enableProfiler() {
  // No context means the current one.
  const auto enabled = GPUCONFORM_PROFILER(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = nullptr);
  return {enabled.pRangeProfilerObject, [](Profiler profiler) {
            attempt("--counters", [&] {
              GPUCONFORM_PROFILER(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params,
                                  .pRangeProfilerObject = profiler);
            });
          }};
}

// Each launch is a range of its own. Where the counters take several passes, CUPTI repeats the kernel and restores the
// memory in between: the subject cannot be called again, as it may read its own output.
class CounterReader final : public Probe {
 public:
  explicit CounterReader(const std::vector<std::string>& names)
      : counters_(countersOfDevice(names)), profiler_(enableProfiler()) {
    // Some refusals come only when the hardware is claimed.
    begin();
    end();
  }

  void start() override {
    isStarted_ = attempt("--counters", [&] { begin(); });
  }

  void stop(Trace& trace) override {
    // After a kernel's fault CUPTI fails too, and its complaint would hide the real one.
    if (!isStarted_ || cudaDeviceSynchronize() != cudaSuccess) return;
    attempt("--counters", [&] { trace.counters = counters_.evaluate(data_, end()); });
  }

 private:
  void begin() {
    // A launch that finds no room is dropped in silence, so one more than the limit must fit for that to show.
    constexpr std::uint32_t kRoom = kMostLaunches + 1;
    std::vector<const char*> metrics = counters_.collected();
    const auto needed =
        GPUCONFORM_PROFILER(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
                            .pRangeProfilerObject = profiler_.get(), .pMetricNames = metrics.data(),
                            .numMetrics = metrics.size(), .maxNumOfRanges = kRoom, .maxNumRangeTreeNodes = kRoom);
    data_.assign(needed.counterDataSize, 0);
    GPUCONFORM_PROFILER(cuptiRangeProfilerCounterDataImageInitialize,
                        CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_.get(),
                        .counterDataSize = data_.size(), .pCounterData = data_.data());
    GPUCONFORM_PROFILER(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
                        .pRangeProfilerObject = profiler_.get(), .configSize = counters_.configuration().size(),
                        .pConfig = counters_.configuration().data(), .counterDataImageSize = data_.size(),
                        .pCounterDataImage = data_.data(), .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay,
                        .maxRangesPerPass = kRoom, .numNestingLevels = 1, .minNestingLevel = 1,
                        .targetNestingLevel = 1);
    GPUCONFORM_PROFILER(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
                        .pRangeProfilerObject = profiler_.get());
  }

  // Returns the number of launches in the data.
  std::size_t end() {
    GPUCONFORM_PROFILER(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
                        .pRangeProfilerObject = profiler_.get());
    const auto decoded = GPUCONFORM_PROFILER(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                                             .pRangeProfilerObject = profiler_.get());
    const auto held =
        GPUCONFORM_PROFILER(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                            .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size());
    if (decoded.numOfRangeDropped > 0 || held.numTotalRanges > kMostLaunches) {
      throw std::runtime_error(fmt::format("the subject launched more than {} kernels", kMostLaunches));
    }
    return held.numTotalRanges;
  }

  CounterSet counters_;
  CuptiImage data_;
  Owned<Profiler> profiler_;
  bool isStarted_ = false;
};

}  // namespace

std::unique_ptr<Probe> makeCounterReader(const std::vector<std::string>& names) {
  return std::make_unique<CounterReader>(names);
}

}  // namespace gpuconform
