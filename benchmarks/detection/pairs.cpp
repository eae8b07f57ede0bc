// Faults that need two conditions at once: one for each pair from an op's list. The conditions do not follow the
// levels of the covering arrays, so some are narrower than a level.

#include <ranges>

#include "faults.h"

namespace gpuconform::detection {
namespace {

struct Condition {
  std::string key;
  std::string text;
  std::function<bool(const Field&)> holds;

  [[nodiscard]] bool holdsFor(Case anyCase) const { return holds(findField(fieldsOf(anyCase), key)); }
};

Condition is(const std::string& key, const std::string& value) {
  return {key, key + " = " + value, [=](const Field& field) { return field.text() == value; }};
}

Condition isNot(const std::string& key, const std::string& value) {
  return {key, key + " != " + value, [=](const Field& field) { return field.text() != value; }};
}

Condition from(const std::string& key, Index lowest, Index highest) {
  return {key, key + " from " + std::to_string(lowest) + " to " + std::to_string(highest),
          [=](const Field& field) { return *field.as<Index>() >= lowest && *field.as<Index>() <= highest; }};
}

Condition multipleOf(const std::string& key, Index tile) {
  return {key, key + " is a multiple of " + std::to_string(tile),
          [=](const Field& field) { return *field.as<Index>() % tile == 0; }};
}

std::vector<Condition> conditionsOf(std::string_view op) {
  const Condition alpha = is("alpha", "-1");
  const Condition beta = is("beta", "1");
  const Condition offset = from("offset", 1, 3);
  if (op == Gemm::kName) {
    return {from("m", 130, 300),
            from("n", 65, 128),
            from("k", 448, 1023),
            from("k", 2048, 4096),
            multipleOf("k", 128),
            is("m", "1"),
            is("trans", "tt"),
            alpha,
            beta,
            from("batch", 8, 100),
            isNot("ld_pad", "0"),
            offset};
  }
  if (op == Syrk::kName) {
    return {from("n", 65, 128),  from("k", 448, 1023), is("trans", "t"), is("fill", "lower"), alpha, beta,
            isNot("ld_pad", "0")};
  }
  if (op.starts_with("conv_")) {
    return {from("n", 8, 32),
            from("c", 64, 128),
            from("w", 256, 600),
            from("k", 33, 64),
            is("r", "7"),
            is("stride", "2"),
            is("dilation", "2"),
            isNot("groups", "1"),
            is("layout", "nhwc"),
            is("flip", "true"),
            beta};
  }
  if (op == Modulus::kName || op == IntDivide::kName) {
    return {from("count", 448, 1023), from("count", 8192, 20'000), is("rule", "trunc"), is("scalar", "left"), offset};
  }
  std::vector<Condition> sparse = {from("m", 500, 1100), from("k", 1000, 2100), is("trans", "t"),
                                   is("pattern", "huge_row"), alpha};
  if (op == Spgemm::kName) sparse.insert(sparse.end(), {from("n", 65, 128), is("b_columns", "reversed")});
  if (op != Spgemm::kName) sparse.insert(sparse.end(), {is("columns", "shuffled"), beta, offset});
  if (op == Spmm::kName)
    sparse.insert(sparse.end(), {from("n", 65, 128), multipleOf("k", 64), is("layout", "row"), is("beta", "-1")});
  return sparse;
}

}  // namespace

std::vector<Specimen> pairSpecimens() {
  std::vector<Specimen> all;
  for (const std::string_view op : opNames()) {
    if (!Specimen{}.isFor(op, Precision::kFloat)) continue;
    const std::vector<Condition> conditions = conditionsOf(op);
    const bool hasSums = op != Modulus::kName && op != IntDivide::kName;
    for (auto first = conditions.begin(); first != conditions.end(); ++first) {
      for (const Condition& second : std::ranges::subrange(first + 1, conditions.end())) {
        if (first->key == second.key) continue;
        all.push_back(
            {.description = (hasSums ? "last term lost if " : "one ulp if ") + first->text + " and " + second.text,
             .compute = hasSums ? withSum(loseLast) : only(inLastElement, oneUlpUp),
             .op = std::string(op),
             .precision = kPrecisions[all.size() % 2],
             .group = Group::kPair,
             .cause = hasSums ? "lost_term" : "",
             .firesOn = [one = *first, second](const Case& anyCase) {
               return one.holdsFor(anyCase) && second.holdsFor(anyCase);
             }});
      }
    }
  }
  return all;
}

}  // namespace gpuconform::detection
