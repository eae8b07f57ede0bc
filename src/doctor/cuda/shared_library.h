#pragma once

#include <string>

// Expands `name` first: NVIDIA's headers turn many names into that of a versioned symbol, such as cuMemAlloc_v2.
#define GPUCONFORM_QUOTE(name) #name
#define GPUCONFORM_SYMBOL(library, name) (library).require<decltype(name)>(GPUCONFORM_QUOTE(name))

namespace gpuconform::doctor {

/// A library that is loaded at run time, if it can be. It stays loaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::string file);

  [[nodiscard]] bool isLoaded() const { return handle_ != nullptr; }
  [[nodiscard]] const std::string& loadError() const { return loadError_; }

  /// Null if the library or the function is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

  /// Throws StepFailed instead.
  template <class Function>
  [[nodiscard]] Function* require(const char* name) const {
    return reinterpret_cast<Function*>(requiredSymbol(name));
  }

  /// The file in which the loader found `name`.
  [[nodiscard]] std::string pathOf(const char* name) const;

 private:
  [[nodiscard]] void* symbol(const char* name) const;
  [[nodiscard]] void* requiredSymbol(const char* name) const;

  std::string file_;
  void* handle_;
  std::string loadError_;
};

}  // namespace gpuconform::doctor
