#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "src/diagnosis/diagnosis.h"

namespace gpuconform {

/// The passes on one case, and its last few other judgements. Many variants give the very same bits, and on exact
/// inputs all should. Any thread may use it.
class JudgedOutputs {
 public:
  /// A pass comes without its values.
  [[nodiscard]] std::optional<Trial> find(std::uint64_t hash, const Standard& standard) const;
  [[nodiscard]] bool hasPassed(std::uint64_t hash, const Standard& standard) const;
  [[nodiscard]] std::optional<std::uint64_t> lastToPass(const Standard& standard) const;

  /// A trial that has not passed must own its values.
  void add(std::uint64_t hash, const Standard& standard, Trial trial);

 private:
  struct Entry {
    std::uint64_t hash;
    Standard standard;
    Trial trial;

    [[nodiscard]] bool isPass() const { return trial.judgement.status == Status::kPass; }
  };

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace gpuconform
