#pragma once

#include <string>
#include <vector>

#include "apart.h"
#include "targets.h"

namespace gpuconform::mutation {

/// Looks for an input on which a mutant is plainly wrong: its largest error against the value in double is over 16
/// times that of the kernel as it was written. No threshold or rule of gpuconform takes part.
class WitnessSearch {
 public:
  WitnessSearch(const Target& target, int shapes);

  struct Result {
    Ending ending;      ///< kYes for a witness
    std::string input;  ///< on which it ended
  };
  [[nodiscard]] Result examine(const Run& mutant) const;

 private:
  struct Input {
    std::vector<Array> operands;
    std::vector<double> exact;
    std::vector<Index> places;  // of those values in the output's storage
  };

  /// Several inputs where the output is small, so that the original's worst is no lucky draw.
  struct Trial {
    Case anyCase;
    std::string values;
    std::vector<Input> inputs = {};
    double worst = 0;
    double seconds = 0;
  };

  void add(const Case& anyCase, std::uint64_t seed);
  static double errorOf(const Run& run, const Trial& trial);

  Run original_;
  std::vector<Trial> trials_;
};

}  // namespace gpuconform::mutation
