#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpuconform/worker/subjects.h"

namespace gpuconform {

/// The variants of one subject on one case. Finding them can cost far more than running them, so they are kept.
class VariantShelf {
 public:
  using Runnables = std::vector<Subjects::Runnable>;

  VariantShelf(const Subjects::Entry& entry, Case anyCase) : entry_(entry), case_(std::move(anyCase)) {}

  [[nodiscard]] const std::string& subject() const { return entry_.name; }

  const Runnables& listed();

  /// Different ones, from the subject's options. The listed ones if it has none.
  Runnables drawn(std::uint64_t draw);

  /// Throws Unsupported if there is none of this name.
  const Subjects::Runnable& named(const std::string& name);

 private:
  std::optional<Subjects::Runnable> tuned(Options options);

  const Subjects::Entry& entry_;
  Case case_;
  std::optional<Runnables> listed_;
  Subjects::AnyTuner tuner_;
  std::map<std::string, Subjects::Runnable> tuned_;
};

}  // namespace gpuconform
