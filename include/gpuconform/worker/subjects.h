#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/traits.h"
#include "gpuconform/worker/call.h"
#include "gpuconform/worker/options.h"

namespace gpuconform {

/// One way to run a case, found at run time: an algorithm, or an engine. Without a T, it takes any types.
template <class Op, class T = void>
struct Variant {
  using Argument = std::conditional_t<std::is_void_v<T>, UntypedCall<Op>, Call<Op, T>>;

  std::string name;  ///< unlike that of any other on the case
  Traits traits;
  std::function<void(const Argument&)> run;
  std::string remark = {};  ///< shown with each pass
};

/// Builds the variant that `options` choose, whose name it may leave empty. Nothing if they do not go together.
template <class Op, class T = void>
using Tuner = std::function<std::optional<Variant<Op, T>>(Options& options)>;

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

  /// Gives a subject that is registered already more variants than a tier could try, for a hunt to draw from.
  /// `prepare` is called once for a case. With a T, it is for the subject of that type only. Names with options
  /// are then the tuner's, and the subject may list none.
  template <class Op, class T = void>
  void addOptions(const std::string& name,
                  const std::type_identity_t<std::function<Tuner<Op, T>(const Op&)>>& prepare) {
    for (Entry* entry : entriesOf<Op, T>(name, "addOptions")) {
      entry->hasVariants = true;
      entry->tune = [=](const Case& anyCase) -> AnyTuner {
        return [tuner = prepare(std::get<Op>(anyCase))](Options& options) {
          const auto variant = tuner(options);
          return variant ? std::optional(erased(*variant)) : std::nullopt;
        };
      };
    }
  }

  /// `describe` is called once the device is open.
  void addLibrary(std::function<Library()> describe) { libraries_.push_back(std::move(describe)); }

  /// Promises that every subject may run on several threads at once, and on a GPU, that it launches its work on
  /// `call.stream()` or a default stream. A run then works on several cases at once in one process.
  void declareThreadSafe() { areThreadSafe_ = true; }
  [[nodiscard]] bool areThreadSafe() const { return areThreadSafe_; }

  /// For a registered subject of a thread-safe worker whose threads would only wait for each other, as they do in
  /// NVRTC. Each job then runs its small cases in a process of its own, if the device has room for that.
  template <class Op>
  void declareOwnProcess(const std::string& name) {
    for (Entry* entry : entriesOf<Op, void>(name, "declareOwnProcess")) entry->prefersOwnProcess = true;
  }

  struct Runnable {
    std::string name;
    Traits traits;
    std::function<void(const Case&, CallFrame&)> run;
    std::string remark = {};
  };

  using AnyTuner = std::function<std::optional<Runnable>(Options&)>;

  struct Entry {
    std::string name;
    std::string_view op;
    Precision precision;
    Traits traits;
    bool hasVariants;
    std::function<std::vector<Runnable>(const Case&)> list;
    std::function<AnyTuner(const Case&)> tune = {};
    bool prefersOwnProcess = false;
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

  template <class T>
  static bool isOfType(const Entry& entry) {
    if constexpr (std::is_void_v<T>) {
      return true;
    } else {
      return entry.precision == kPrecisionOf<T>;
    }
  }

  template <class Op, class T>
  std::vector<Entry*> entriesOf(const std::string& name, const std::string& caller) {
    std::vector<Entry*> found;
    for (Entry& entry : entries_) {
      if (entry.name == name && entry.op == Op::kName && isOfType<T>(entry)) found.push_back(&entry);
    }
    if (found.empty()) throw std::logic_error(caller + ": there is no subject " + name + " for this op and type");
    return found;
  }

  template <class Op, class T>
  static Runnable erased(const Variant<Op, T>& variant) {
    const auto runTyped = [run = variant.run](const Case& anyCase, CallFrame& frame) {
      run(typename Variant<Op, T>::Argument(std::get<Op>(anyCase), frame));
    };
    return {variant.name, variant.traits, runTyped, variant.remark};
  }

  template <class Op, class T>
  static auto erased(std::function<std::vector<Variant<Op, T>>(const Op&)> list) {
    return [list = std::move(list)](const Case& listed) {
      std::vector<Runnable> runnables;
      for (const Variant<Op, T>& variant : list(std::get<Op>(listed))) runnables.push_back(erased(variant));
      return runnables;
    };
  }

  std::vector<Entry> entries_;
  std::vector<std::function<Library()>> libraries_;
  bool areThreadSafe_ = false;
};

}  // namespace gpuconform
