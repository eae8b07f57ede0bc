#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/verdict/type_selector.h"

namespace gpuconform {

struct Threshold {
  double value;
  std::string origin;       ///< "tolerances.yaml: gemm.float.scaled"
  bool isLoosened = false;  ///< above the built-in one, or without one

  bool operator==(const Threshold&) const = default;
};

/// The thresholds for one op, precision and subject, by key: "scaled", "tf32.rms", "transform.fft".
using Thresholds = std::map<std::string, Threshold, std::less<>>;

bool isAnyLoosened(const Thresholds& thresholds);

/// The built-in tolerances.yaml, and the files that are laid over it.
class Tolerances {
 public:
  Tolerances();

  /// Throws an InputError that names the line.
  void overlay(const std::string& text, const std::string& fileName);

  [[nodiscard]] Thresholds lookup(std::string_view op, Precision precision, const std::string& subject) const;

  /// Every setting in force, for the records: "gemm.float.scaled" to 4.
  [[nodiscard]] std::map<std::string, double> summary() const;

  /// One number from a file, and where it applies. The subject is a glob.
  struct Setting {
    std::string op;
    TypeSelector types;
    std::string subject;
    std::string key;
    Threshold threshold;

    [[nodiscard]] bool appliesTo(std::string_view anOp, Precision aPrecision, const std::string& aSubject) const;
  };

  /// What has been laid over the built-in file.
  [[nodiscard]] std::span<const Setting> overlaid() const { return std::span(settings_).subspan(builtInCount_); }

 private:
  std::vector<Setting> settings_;  // the last match wins
  std::size_t builtInCount_ = 0;
};

}  // namespace gpuconform
