#pragma once

#include <string_view>
#include <type_traits>
#include <variant>

#include "gpuconform/ops/attention.h"
#include "gpuconform/ops/conv_backward_data.h"
#include "gpuconform/ops/conv_backward_filter.h"
#include "gpuconform/ops/conv_forward.h"
#include "gpuconform/ops/gemm.h"
#include "gpuconform/ops/int_divide.h"
#include "gpuconform/ops/modulus.h"
#include "gpuconform/ops/norms.h"
#include "gpuconform/ops/reduce.h"
#include "gpuconform/ops/scan.h"
#include "gpuconform/ops/softmax.h"
#include "gpuconform/ops/spgemm.h"
#include "gpuconform/ops/spmm.h"
#include "gpuconform/ops/spmv.h"
#include "gpuconform/ops/syrk.h"
#include "gpuconform/ops/unary.h"

namespace gpuconform {

/// An op, a precision and every parameter. With a seed it fixes the inputs, bit for bit.
using Case = std::variant<Gemm, Syrk, Spmv, Spmm, Spgemm, ConvBackwardFilter, Modulus, IntDivide, ConvForward,
                          ConvBackwardData, Reduce, Scan, Softmax, LayerNorm, RmsNorm, Attention, Unary>;

/// The case as `Part`, which is an op or one of their bases; null if it is none.
template <class Part, class AnyCase>
auto* partOf(AnyCase& anyCase) {
  using Result = std::conditional_t<std::is_const_v<AnyCase>, const Part, Part>;
  return std::visit(
      []<class Actual>(Actual& op) -> Result* {
        if constexpr (std::is_base_of_v<Part, Actual>) return &op;
        return nullptr;
      },
      anyCase);
}

/// Nothing if the case is none of the three.
std::optional<Convolution> convolutionOf(const Case& anyCase);

Names opNames();

/// The case with every default of the op that has this name. Throws an InputError if there is none.
Case defaultCase(std::string_view op);

std::string_view opNameOf(const Case& anyCase);
Precision precisionOf(const Case& anyCase);
Precision outputTypeOf(const Case& anyCase);
Features featuresOf(const Case& anyCase);
Fields fieldsOf(Case& anyCase);
Operands operandsOf(const Case& anyCase);

/// The case of the same op and precision with every default.
Case defaultsLike(const Case& anyCase);

/// Nothing if the case has no operand of that name. It may be asked before the case is checked.
std::optional<Precision> typeOfOperand(Case anyCase, std::string_view name);

/// Whether an operand comes from a file or a literal.
bool hasSources(const Case& anyCase);
Case withoutSources(Case anyCase);

/// The most terms in one output element; 1 for an op without sums.
Index sumLengthOf(const Case& anyCase);
/// That, times the elements of the output.
double termCountOf(const Case& anyCase);
bool isSelfProduct(const Case& anyCase);

/// False if the result owes nothing to the products of a sum op: there are none, or alpha is 0.
bool hasTerms(const Case& anyCase);
double workspaceFactorOf(const Case& anyCase);

/// Itself, unless it is too large to hold at once and its op can be judged in parts.
std::vector<Case> piecesOf(const Case& anyCase);

/// Whether the old output is an input too, as it is with a beta.
bool readsOutput(const Case& anyCase);

/// What the inputs of a sum op promise. It follows from the case alone, never from the values.
Terms termsOf(const Case& anyCase);

/// Throws an InputError if a size is missing, the parameters contradict each other, or the sizes overflow.
void checkCase(const Case& anyCase);
bool isValid(const Case& anyCase);

}  // namespace gpuconform
