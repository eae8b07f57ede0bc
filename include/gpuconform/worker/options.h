#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "gpuconform/ops/layout.h"
#include "gpuconform/ops/variant_name.h"

namespace gpuconform {

/// Answers a subject's questions on how to run: by chance in a hunt, and from the variant's name on a rerun.
/// Each function throws Unsupported if the name asks for what is not on offer. Ask for each option once.
class Options {
 public:
  using NameOfValue = std::function<std::string(std::size_t)>;

  explicit Options(std::uint64_t draw) : draw_(draw) {}
  explicit Options(VariantName wanted) : wanted_(std::move(wanted)) {}

  /// Which of `count` variants the options are for. It comes first; without it, the variant is named "tuned".
  std::size_t variant(std::size_t count, const NameOfValue& nameOfValue);

  /// Which of `count` values. `usual` is drawn most often, and stands for an option that a name leaves out.
  std::size_t choose(std::string_view option, std::size_t count, const NameOfValue& nameOfValue, std::size_t usual = 0);
  Index number(std::string_view option, const Indices& values);
  bool flag(std::string_view option);

  /// Of what was chosen, in full. Throws Unsupported if the wanted name has an option that nobody asked for, and an
  /// InputError if the name could not be read back.
  [[nodiscard]] std::string name() const;

 private:
  std::uint64_t nextBits();

  std::optional<std::uint64_t> draw_;
  VariantName wanted_;
  VariantName chosen_{"tuned"};
  std::set<std::string> asked_;
  std::size_t optionsRead_ = 0;
};

}  // namespace gpuconform
