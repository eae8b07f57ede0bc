#include "src/doctor/findings.h"

#include <gmock/gmock.h>

#include "src/doctor/peaks.h"

namespace gpuconform::doctor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

DeviceAttributes h100() {
  DeviceAttributes device;
  device.computeCapability = {9, 0};
  device.multiprocessors = 132;
  device.clockMhz = 1980;
  device.memoryClockMhz = 2619;
  device.memoryBytes = std::uint64_t{80} << 30;
  device.busBits = 5120;
  device.floatsPerDouble = 2;
  return device;
}

TEST(Peaks, AreThoseOfTheDataSheet) {
  const Rates peaks = peaksOf(h100());
  EXPECT_NEAR(*peaks.bytes, 3.35e12, 0.01e12);
  EXPECT_NEAR(*peaks.floatOperations, 67e12, 0.5e12);
  EXPECT_NEAR(*peaks.doubleOperations, 67e12, 0.5e12);
}

TEST(Peaks, OfDoublesFollowTheRatioWithoutTensorCores) {
  DeviceAttributes device = h100();
  device.computeCapability = {8, 9};
  device.floatsPerDouble = 64;
  EXPECT_EQ(peaksOf(device).doubleOperations, *peaksOf(device).floatOperations / 64);
}

TEST(Peaks, AreNotGuessed) {
  DeviceAttributes device = h100();
  device.computeCapability = {99, 0};
  device.isIntegrated = true;
  const Rates peaks = peaksOf(device);
  EXPECT_FALSE(peaks.bytes || peaks.floatOperations || peaks.doubleOperations);
}

// Each test starts from a healthy machine.
class Assess : public testing::Test {
 protected:
  Assess() {
    machine.toolkit = {{13, 1}, "75-virtual", {}};
    machine.driver.emplace().cuda = {13, 1};
    machine.visibleGpus = 1;
    device.attributes = h100();
    device.freeBytes = std::uint64_t{79} << 30;
    device.checks = {{"allocate"}};
    device.peaks = peaksOf(h100());
    speed.rates = {3e12, 50e12, 55e12};
  }

  [[nodiscard]] Health health() const { return assess(machine).health; }

  [[nodiscard]] std::vector<std::string> findings() const {
    std::vector<std::string> found;
    for (const Finding& each : assess(machine).findings)
      found.push_back(std::string(nameOf(each.severity)) + " " + each.id);
    return found;
  }

  Examination machine;
  DeviceExamination& device = machine.devices.emplace_back();
  Speed& speed = device.speed.emplace();
};

TEST_F(Assess, ZeroChecksAreNeverHealthy) {
  EXPECT_EQ(health(), Health::kHealthy);
  device.checks.clear();
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_EQ(health(), Health::kUntested);
}

TEST_F(Assess, AFaultOutweighsAnObstacle) {
  device.checks.push_back({"cudnn", Problem{Trouble::kNotRun, ""}});
  EXPECT_EQ(health(), Health::kUntested);
  device.checks.push_back({"thrust", Problem{Trouble::kHang, ""}});
  EXPECT_THAT(findings(), ElementsAre("fault hang", "obstacle not_run"));
  EXPECT_EQ(health(), Health::kFaulty);
}

TEST_F(Assess, WhatHealthyGpusShowRaisesNoAlarm) {
  using enum Throttle;
  device.before.clockMhz = 345;
  device.before.correctedErrors = speed.underLoad.correctedErrors = 17;
  speed.underLoad.throttles = {kIdle, kApplicationClocks, kPowerCap, kSyncBoost, kDisplayClock};
  speed.rates.doubleOperations = 2 * *device.peaks.doubleOperations;
  device.trace = device.counters = {false, "no privilege"};
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Assess, TakenMemoryWarnsUnlessItIsTheSystems) {
  device.freeBytes = std::uint64_t{8} << 30;
  EXPECT_THAT(findings(), ElementsAre("warning memory_taken"));
  device.attributes->isIntegrated = true;
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Assess, SlownessIsAFaultOnlyOnAnUnsharedGpuInDistress) {
  speed.rates.floatOperations = 10e12;
  EXPECT_THAT(findings(), ElementsAre("warning slow"));
  speed.underLoad.throttles = {{Throttle::kPowerBrake}};
  EXPECT_THAT(findings(), ElementsAre("fault slow", "warning throttled"));
  device.before.usePercent = 90;
  EXPECT_THAT(findings(), ElementsAre("warning slow", "warning throttled"));
}

TEST_F(Assess, NothingIsSlowAgainstAnUnknownPeak) {
  speed.rates.floatOperations = 1;
  device.peaks.floatOperations.reset();
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Assess, HeatThatOnlyTheSoakBringsOutWarns) {
  device.soak.emplace().sensors.throttles = {{Throttle::kThermal}};
  EXPECT_THAT(findings(), ElementsAre("warning throttled"));
}

TEST_F(Assess, UncorrectedErrorsWarnIfOldAndAreAFaultIfNew) {
  device.before.uncorrectedErrors = 2;
  EXPECT_THAT(findings(), ElementsAre("warning ecc_uncorrected"));
  device.soak.emplace().sensors.uncorrectedErrors = 3;
  EXPECT_THAT(findings(), ElementsAre("fault ecc_uncorrected"));
}

TEST_F(Assess, NewCorrectedErrorsWarn) {
  device.before.correctedErrors = 0;
  speed.underLoad.correctedErrors = 4;
  EXPECT_THAT(findings(), ElementsAre("warning ecc_corrected"));
}

TEST_F(Assess, AnOlderDriverIsAnObstacleOnlyAcrossMajorVersions) {
  machine.driver->cuda = {14, 0};
  EXPECT_THAT(findings(), IsEmpty());
  machine.driver->cuda = {13, 0};
  EXPECT_THAT(findings(), ElementsAre("warning old_driver"));
  machine.driver->cuda = {12, 9};
  EXPECT_THAT(findings(), ElementsAre("obstacle old_driver"));
}

TEST_F(Assess, AGpuThatTheToolkitDroppedNeedsAnOlderToolkit) {
  device.attributes->computeCapability = {7, 0};
  device.checks.push_back({"launch", Problem{Trouble::kNoCode, ""}});
  EXPECT_THAT(assess(machine).findings.at(0).fix, HasSubstr("CUDA 12 toolkit, with -DCMAKE_CUDA_ARCHITECTURES=70"));
}

}  // namespace
}  // namespace gpuconform::doctor
