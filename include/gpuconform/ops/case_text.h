#pragma once

#include <string>
#include <string_view>

#include "gpuconform/ops/case.h"

namespace gpuconform {

/// Reads "gemm float m=64 n=33 k=1966 trans=nt". Throws an InputError for what it cannot read.
/// Sizes that an operand's file or literal implies stay unset, and the case is not checked.
Case parseCase(std::string_view text);

/// Sets the parameters in "m=64 trans=nt".
void applySettings(Case& anyCase, std::string_view settings);

/// The canonical text: fixed key order, defaults left out.
std::string caseText(const Case& anyCase);

/// The parameters as part of a test's name: "m64_n33_k1966_nt".
std::string caseLabel(const Case& anyCase);

}  // namespace gpuconform
