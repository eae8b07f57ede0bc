#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "gpuconform/ops/case.h"
#include "gpuconform/ops/traits.h"
#include "gpuconform/worker/call.h"

namespace gpuconform {

/// A subject throws this for a case that it does not offer.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One way to run a case, found at run time: an algorithm, or an engine.
template <class Op, class T>
struct Variant {
  std::string name;
  Traits traits;
  std::function<void(const Call<Op, T>&)> run;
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
  void addVariants(const std::string& name, List list) {
    forEachType<T...>([&]<class Real>(Real zero) {
      const auto typed = [=](const Op& op) { return list(op, zero); };
      entries_.push_back({name, Op::kName, kPrecisionOf<Real>, {}, true, erased<Op, Real>(typed)});
    });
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
      (function(T{}), ...);
    }
  }

  template <class Op, class T>
  static auto erased(std::function<std::vector<Variant<Op, T>>(const Op&)> list) {
    return [list = std::move(list)](const Case& listed) {
      std::vector<Runnable> runnables;
      for (const Variant<Op, T>& variant : list(std::get<Op>(listed))) {
        const auto runTyped = [run = variant.run](const Case& anyCase, CallFrame& frame) {
          run(Call<Op, T>(std::get<Op>(anyCase), frame));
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
