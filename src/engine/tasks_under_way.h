#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <string>

#include "src/engine/workers.h"

namespace gpuconform {

/// What the lanes are working on. Verdicts come in order, so the last one does not tell what holds a run up. Any thread
/// may use it.
class TasksUnderWay {
  struct Entry {
    const Subject* subject;
    const Case* anyCase;
    std::chrono::steady_clock::time_point start;
  };

 public:
  /// Lists a task for as long as it lives.
  class Mark {
   public:
    Mark(TasksUnderWay& owner, const Subject& subject, const Case& anyCase);
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;
    ~Mark();

   private:
    TasksUnderWay& owner_;
    std::list<Entry>::iterator entry_;
  };

  /// A paragraph with the oldest task first. Empty if there is none.
  [[nodiscard]] std::string describe() const;

 private:
  mutable std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace gpuconform
