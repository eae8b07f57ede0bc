#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/traits.h"
#include "gpuconform/worker/call.h"

namespace gpuconform {

/// One way to run a case, found at run time: an algorithm, or an engine. Without a T, it takes any types.
template <class Op, class T = void>
struct Variant {
  using Argument = std::conditional_t<std::is_void_v<T>, UntypedCall<Op>, Call<Op, T>>;

  std::string name;
  Traits traits;
  std::function<void(const Argument&)> run;
  std::string remark = {};  ///< shown with each pass
};

/// A library under test, for the records and for known faults.
struct Library {
  std::string name;
  std::string version;
  std::string path;
};

/// The library in which `symbol` is defined.
Library loadedLibrary(std::string name, std::string version, const void* symbol);

/// What a worker offers. Registering touches no device.
class Subjects {
 public:
  /// Registers `function(const Call<Op, T>&)` for each of the types T; without any, for float and double.
  template <class Op, class... T, class Function>
  void add(const std::string& name, Function function, Traits traits = {}) {
    forEachType<T...>([&]<class Real>(Real) {
      const auto only = [=](const Op&) { return std::vector<Variant<Op, Real>>{{"", traits, function}}; };
      entries_.push_back({name, Op::kName, kPrecisionOf<Real>, traits, false, erased<Op, Real>(only)});
    });
  }

  /// Registers a subject whose algorithms, or traits, depend on the case. `list(op, T{})` returns them as a
  /// std::vector<Variant<Op, T>>. Each gets a verdict of its own.
  template <class Op, class... T, class List>
  void addVariants(const std::string& name, List list, Features features = {}, const Needs& needs = {}) {
    forEachType<T...>([&]<class Real>(Real zero) {
      const auto typed = [=](const Op& op) { return list(op, zero); };
      entries_.push_back(
          {name, Op::kName, kPrecisionOf<Real>, {.features = features, .needs = needs}, true, erased<Op, Real>(typed)});
    });
  }

  /// The same two for code that takes types as values, and so is built once for all of `types`.
  template <class Op>
  void addUntyped(const std::string& name, const std::vector<Precision>& types,
                  const std::function<void(const UntypedCall<Op>&)>& function, Traits traits = {}) {
    const auto only = erased<Op, void>([=](const Op&) { return std::vector<Variant<Op>>{{"", traits, function}}; });
    for (const Precision type : types) entries_.push_back({name, Op::kName, type, traits, false, only});
  }
  template <class Op>
  void addUntypedVariants(const std::string& name, const std::vector<Precision>& types,
                          const std::function<std::vector<Variant<Op>>(const Op&)>& list, Features features = {},
                          const Needs& needs = {}) {
    for (const Precision type : types)
      entries_.push_back({name, Op::kName, type, {.features = features, .needs = needs}, true, erased<Op, void>(list)});
  }

  /// `describe` is called once the device is open.
  void addLibrary(std::function<Library()> describe) { libraries_.push_back(std::move(describe)); }

  struct Runnable {
    std::string name;
    Traits traits;
    std::function<void(const Case&, CallFrame&)> run;
    std::string remark = {};
  };

  struct Entry {
    std::string name;
    std::string_view op;
    Precision precision;
    Traits traits;
    bool hasVariants;
    std::function<std::vector<Runnable>(const Case&)> list;
  };

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<std::function<Library()>>& libraries() const { return libraries_; }

 private:
  template <class... T, class Function>
  static void forEachType(Function function) {
    if constexpr (sizeof...(T) == 0) {
      forEachType<float, double>(function);
    } else {
      static_assert(((kPrecisionOf<T> != Precision::kInt32) && ...), "gpuconform has no precision of this type");
      (function(T{}), ...);
    }
  }

  template <class Op, class T>
  static auto erased(std::function<std::vector<Variant<Op, T>>(const Op&)> list) {
    return [list = std::move(list)](const Case& listed) {
      std::vector<Runnable> runnables;
      for (const Variant<Op, T>& variant : list(std::get<Op>(listed))) {
        const auto runTyped = [run = variant.run](const Case& anyCase, CallFrame& frame) {
          run(typename Variant<Op, T>::Argument(std::get<Op>(anyCase), frame));
        };
        runnables.push_back({variant.name, variant.traits, runTyped, variant.remark});
      }
      return runnables;
    };
  }

  std::vector<Entry> entries_;
  std::vector<std::function<Library()>> libraries_;
};

}  // namespace gpuconform
