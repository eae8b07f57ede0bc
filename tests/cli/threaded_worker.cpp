// A thread-safe worker. Its subjects for float GEMM misbehave where m is 3, or where they have company in the process.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "bad_worker.h"
#include "gpuconform/worker/serve.h"

namespace gpuconform {
namespace {

std::atomic<int> underWay = 0;

// It lasts long enough for another lane to come by.
bool findsCompany() {
  bool found = ++underWay > 1;
  for (int look = 0; look < 10; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    found |= underWay > 1;
  }
  --underWay;
  return found;
}

Subjects threadedSubjects() {
  Subjects subjects;
  const auto add = [&](const std::string& name, void (*misbehave)(const GemmCall&, bool hasCompany)) {
    subjects.add<Gemm, float>(name, [=](const GemmCall& call) {
      multiply(call, call.op.k);
      const bool hasCompany = findsCompany();
      std::ofstream("runs", std::ios::app) << call.op.m << ' ' << getpid() << ' ' << hasCompany << '\n';
      misbehave(call, hasCompany);
    });
  };
  add("right", [](const GemmCall&, bool) {});
  add("wrong", [](const GemmCall& call, bool) { call.c[0] += call.op.m == 3 ? 1 : 0; });
  add("falls", [](const GemmCall& call, bool) {
    if (call.op.m == 3) std::raise(SIGSEGV);
  });
  add("hangs", [](const GemmCall& call, bool) {
    if (call.op.m == 3) pause();
  });
  add("falls_in_company", [](const GemmCall& call, bool hasCompany) {
    if (call.op.m == 3 && hasCompany) std::raise(SIGSEGV);
  });
  add("wrong_in_company", [](const GemmCall& call, bool hasCompany) { call.c[0] += hasCompany ? 1 : 0; });
  add("needs_all_memory", [](const GemmCall&, bool hasCompany) {
    if (hasCompany) throw OutOfMemory("another lane has it");
  });
  subjects.declareThreadSafe();
  return subjects;
}

}  // namespace
}  // namespace gpuconform

int main() { return gpuconform::serve(gpuconform::threadedSubjects()); }
