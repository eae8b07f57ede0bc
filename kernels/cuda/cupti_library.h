#pragma once

#include <cupti_result.h>

#include <functional>
#include <string_view>

// A worker must start where there is no CUPTI, so it looks the functions up and does not link them.
#define GPUCONFORM_CUPTI_FUNCTION(name) reinterpret_cast<decltype(&(name))>(findInCupti(#name))

// Calls a function, and throws ProbeUnavailable unless it is there and succeeds.
#define GPUCONFORM_CUPTI(name, ...) checkCupti(GPUCONFORM_CUPTI_FUNCTION(name)(__VA_ARGS__), #name)

// The same for the profiler's functions, which take one structure. Gives that back, with its results.
#define GPUCONFORM_PROFILER(name, Params, ...)                      \
  [&] {                                                             \
    Params params{.structSize = Params##_STRUCT_SIZE, __VA_ARGS__}; \
    GPUCONFORM_CUPTI(name, &params);                                \
    return params;                                                  \
  }()

namespace gpuconform {

/// Loads the library on the first call.
void* findInCupti(const char* function);

/// For a library that CUPTI asks the loader for, which may not know its folder.
void loadBesideCupti(const char* file);

void checkCupti(CUptiResult status, std::string_view function);

/// Runs a step of a probe that is in use. Its trouble is not the subject's, so it is printed and not thrown.
/// Returns whether the step went well.
bool attempt(std::string_view flag, const std::function<void()>& step);

}  // namespace gpuconform
