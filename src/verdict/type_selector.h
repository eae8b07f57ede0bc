#pragma once

#include <string>

#include "gpuconform/ops/precision.h"

namespace gpuconform {

/// The types that an entry of a settings file is for.
class TypeSelector {
 public:
  /// An entry that names none is for float and double: its author may never have run the others.
  TypeSelector() = default;

  /// The name of a type of inputs, or "all". Throws an InputError for any other.
  explicit TypeSelector(std::string_view word) : name_(words()[findName(words(), word, "precision")]) {}

  static Names words() {
    Names names = inputTypeNames();
    names.emplace_back("all");
    return names;
  }

  /// Empty if it names none.
  [[nodiscard]] std::string_view name() const { return name_; }

  [[nodiscard]] bool selects(Precision type) const {
    return name_.empty() ? isWide(type) : name_ == "all" || name_ == nameOf(type);
  }

 private:
  std::string_view name_;
};

}  // namespace gpuconform
