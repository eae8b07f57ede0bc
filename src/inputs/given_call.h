#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpuconform/ops/array.h"
#include "gpuconform/ops/case.h"

namespace gpuconform {

struct GivenArray {
  Array array;
  bool isPlain = false;  ///< mere values, whose shape follows from the other operands
};

/// What to tell a user whose call lacks something, in the words of the interface at hand.
struct CallWording {
  std::string result;         ///< its name
  std::string ifSourceIsSet;  ///< in the settings
  std::string ifOldIsNeedless;
  std::string ifOldIsMissing;
  std::string ifOperandIsMissing;
};

/// A call of an op that was made elsewhere in this process: by a test with a matcher, or in Python.
struct GivenCall {
  std::string op;
  std::string settings;  ///< "alpha=2 mask=causal"; sizes and types follow from the arrays
  std::vector<GivenArray> inputs = {};
  std::optional<GivenArray> old = {};
  std::map<std::string, GivenArray, std::less<>> further = {};  ///< such as the bias
  GivenArray result;
  bool isColumnMajor = false;  ///< how plain arrays are read
  bool isLogical = false;      ///< whether dense arrays have their shape after any transposition, and not before
  CallWording wording;
};

/// The same as `check` would have read it from files.
struct ReadCall {
  Case anyCase;
  std::string textWithoutSources;
  std::vector<Array> operands;
  Array result;
};

/// Throws an InputError that names the operand whose shape or type does not fit.
ReadCall readCall(const GivenCall& call);

/// Throws an InputError if `array` is CSR, and an index leads outside the matrix.
void checkPatternOf(const Array& array);

/// Without gaps. Column-major swaps the last two axes, so a batch stays the slowest, as in BLAS.
Layout packedMatrices(const Indices& shape, bool isColumnMajor);

}  // namespace gpuconform
