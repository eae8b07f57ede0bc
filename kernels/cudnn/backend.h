#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/cudnn/common.h"

namespace gpuconform::cudnn {

/// A descriptor of the graph API. It keeps the descriptors alive that it refers to.
class Backend {
 public:
  explicit Backend(cudnnBackendDescriptorType_t type)
      : descriptor_(own<cudnnBackendDescriptor_t>([&](auto* made) { check(cudnnBackendCreateDescriptor(type, made)); },
                                                  cudnnBackendDestroyDescriptor)) {}

  template <class Value>
  Backend& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, const std::vector<Value>& values) {
    check(cudnnBackendSetAttribute(get(), name, type, std::ssize(values), static_cast<const void*>(values.data())));
    return *this;
  }

  template <class Value>
  Backend& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, Value value) {
    return set(name, type, std::vector{value});
  }

  Backend& set(cudnnBackendAttributeName_t name, const Indices& values) { return set(name, CUDNN_TYPE_INT64, values); }

  Backend& set(cudnnBackendAttributeName_t name, const Backend& part) {
    parts_.push_back(std::make_shared<Backend>(part));
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, part.get());
  }

  Backend& set(cudnnBackendAttributeName_t name, const std::vector<Backend>& parts) {
    for (const Backend& part : parts) parts_.push_back(std::make_shared<Backend>(part));
    return parts.empty() ? *this : set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, descriptorsOf(parts));
  }

  /// The descriptors of one `type` that an attribute holds.
  [[nodiscard]] std::vector<Backend> parts(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                                           Index most) const {
    std::vector<Backend> found;
    while (std::ssize(found) < most) found.emplace_back(type);
    Index count = 0;
    check(cudnnBackendGetAttribute(get(), name, CUDNN_TYPE_BACKEND_DESCRIPTOR, most, &count,
                                   static_cast<void*>(descriptorsOf(found).data())));
    found.erase(found.begin() + count, found.end());
    return found;
  }

  Backend& finalize(std::source_location where = std::source_location::current()) {
    check(cudnnBackendFinalize(get()), where);
    return *this;
  }

  /// For engines and plans: false if the engine does not take the graph. Any other trouble is thrown.
  /// cuDNN files some combinations of knobs under bad parameters.
  [[nodiscard]] bool tryFinalize(bool hasKnobs = false,
                                 std::source_location where = std::source_location::current()) const {
    const cudnnStatus_t status = cudnnBackendFinalize(get());
    if (isRefusal(status) || (hasKnobs && CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_BAD_PARAM)) return false;
    check(status, where);
    return true;
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> values(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                                          Index most = 1) const {
    std::vector<Value> found(most);
    Index count = 0;
    check(cudnnBackendGetAttribute(get(), name, type, most, &count, found.data()));
    found.resize(count);
    return found;
  }

  [[nodiscard]] Index number(cudnnBackendAttributeName_t name) const {
    return values<Index>(name, CUDNN_TYPE_INT64).at(0);
  }
  [[nodiscard]] cudnnBackendDescriptor_t get() const { return descriptor_.get(); }

 private:
  static std::vector<cudnnBackendDescriptor_t> descriptorsOf(const std::vector<Backend>& parts) {
    std::vector<cudnnBackendDescriptor_t> descriptors(parts.size());
    std::ranges::transform(parts, descriptors.begin(), &Backend::get);
    return descriptors;
  }

  std::vector<std::shared_ptr<Backend>> parts_;
  Owned<cudnnBackendDescriptor_t> descriptor_;
};

}  // namespace gpuconform::cudnn
