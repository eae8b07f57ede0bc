#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/verdict/verdict.h"

namespace gpuconform {

/// Compares the verdicts that one subject got on one case on several devices. `kinds` has each device's name.
/// A device disagrees if it fails where another passes, or if the subject promises the same bits, and the device gives
/// others than most of its kind do. Says so in its verdicts, and returns their devices.
std::vector<int> markDisagreements(std::span<Verdict> verdicts, const std::map<int, std::string>& kinds);

}  // namespace gpuconform
