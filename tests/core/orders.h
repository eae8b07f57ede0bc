#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpuconform/ops/traits.h"
#include "reference/sum.h"

namespace gpuconform {

/// A correct way to compute a sum. None of them uses the code of the rule.
struct Order {
  std::string name;
  std::function<double(const Sum&, Precision)> add;
  Arithmetic arithmetic = Arithmetic::kIeee;
};

/// Those of the classes beyond ieee are for float.
std::vector<Order> correctOrders();

double kahanSum(const Sum& sum, Precision precision);

}  // namespace gpuconform
