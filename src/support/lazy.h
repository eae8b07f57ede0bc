#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace gpuconform {

/// A value that the first thread to need it computes. Copies share it.
template <class T>
class Lazy {
 public:
  template <class Compute>
  const T& get(Compute compute) const {
    if (!state_->isReady.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(state_->mutex);
      if (!state_->value) state_->value.emplace(compute());
      state_->isReady.store(true, std::memory_order_release);
    }
    return *state_->value;
  }

 private:
  struct State {
    std::atomic<bool> isReady = false;
    std::mutex mutex;
    std::optional<T> value;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// One such value for each key.
template <class Key, class T>
class LazyMap {
 public:
  const Lazy<T>& operator[](const Key& key) const {
    const std::scoped_lock lock(state_->mutex);
    return state_->values[key];
  }

 private:
  struct State {
    std::mutex mutex;
    std::map<Key, Lazy<T>> values;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// The same for a few keys that have no order.
template <class Key, class T>
class LazyList {
 public:
  const Lazy<T>& operator[](const Key& key) const {
    const std::scoped_lock lock(state_->mutex);
    for (const auto& [known, value] : state_->values) {
      if (known == key) return value;
    }
    return state_->values.emplace_back(key, Lazy<T>()).second;
  }

 private:
  struct State {
    std::mutex mutex;
    std::list<std::pair<Key, Lazy<T>>> values;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace gpuconform
