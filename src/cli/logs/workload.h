#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// One logged call as a case.
struct ImportedCall {
  Case anyCase;
  std::string mode;                  ///< the library and its math mode: "cuBLAS, CUBLAS_DEFAULT_MATH"
  std::set<std::string> notes = {};  ///< where the case differs from the call
};

/// The distinct cases that an application ran, and what could not become one.
class Workload {
 public:
  /// Throws an InputError if the case is not valid.
  void add(const ImportedCall& call);
  void assume(const std::string& assumption) { assumptions_.insert(assumption); }
  void leaveOut(const std::string& function, const std::string& reason) { ++leftOut_[function + ": " + reason]; }

  [[nodiscard]] bool hasCases() const { return !lines_.empty(); }

  /// A file for --cases, in the order of first appearance.
  [[nodiscard]] std::string text() const;

 private:
  struct Line {
    std::string caseText;
    // Never summed, because cuBLASLt's log repeats the calls in that of cuBLAS.
    std::map<std::string, Index> callsByMode = {};
    std::set<std::string> notes = {};
  };

  std::vector<Line> lines_;
  std::map<std::string, std::size_t> lineOfCase_;
  std::set<std::string> assumptions_;
  std::map<std::string, Index> leftOut_;
};

}  // namespace gpuconform
