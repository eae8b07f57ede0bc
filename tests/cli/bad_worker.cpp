// Subjects for float GEMM that behave while m is below 3, and from there on each misbehave in one way.
// With any argument, the worker claims three GPUs.

#include "bad_worker.h"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <fstream>

#include "gpuconform/worker/serve.h"

namespace gpuconform {
namespace {

// gpuconform runs a case twice.
bool isSecondRun() {
  static int runs = 0;
  return ++runs % 2 == 0;
}

void driftOnSecondRun(const GemmCall& call) {
  if (isSecondRun()) call.c[0] = std::nextafter(call.c[0], 0.0F);
}

Subjects badSubjects() {
  Subjects subjects;
  const auto add = [&](const std::string& name, void (*misbehave)(const GemmCall&), const Traits& traits = {}) {
    const auto run = [=](const GemmCall& call) {
      multiply(call, call.op.k);
      if (call.op.m >= 3) misbehave(call);
    };
    subjects.add<Gemm, float>(name, run, traits);
  };
  add("right", [](const GemmCall&) {}, {.repeatable = true});
  add("wrong", [](const GemmCall& call) { call.c[2] += 1; });
  add("throws", [](const GemmCall&) { throw std::runtime_error("status 13 from the library"); });
  add("segfaults", [](const GemmCall&) {
    std::puts("about to fall");
    std::raise(SIGSEGV);
  });
  add("exits", [](const GemmCall&) { _exit(0); });
  add("hangs", [](const GemmCall&) {
    std::puts("about to hang");
    std::ofstream("hanging") << getpgrp() << '\n';
    pause();
  });
  add("writes_before", [](const GemmCall& call) { call.c[-1] = 0; });
  add("writes_after", [](const GemmCall& call) { call.c[call.op.strideC()] = 0; });
  add("writes_after_once", [](const GemmCall& call) {
    if (access("has_happened", F_OK) != 0) call.c[call.op.strideC()] = 0;
    std::ofstream("has_happened") << '\n';
  });
  add("overruns_workspace",
      [](const GemmCall& call) { call.workspace<float>(call.op.strideC())[call.op.strideC()] = 0; });
  add("trusts_workspace", [](const GemmCall& call) { call.c[0] += *call.workspace<float>(1); });
  add("changes_input", [](const GemmCall& call) { const_cast<float*>(call.b)[1] = 0; });
  add("reads_before", [](const GemmCall& call) { touch(call.a - 1); });
  add("reads_after", [](const GemmCall& call) { touch(call.a + call.op.strideA()); });
  add("drifts", driftOnSecondRun);
  add("breaks_promise", driftOnSecondRun, {.repeatable = true});
  add("wrong_on_rerun", [](const GemmCall& call) { call.c[0] += isSecondRun() ? 1 : 0; });
  add("greedy", [](const GemmCall& call) { *call.workspace(std::size_t{1} << 60) = {}; });
  add("changes_input_and_declines", [](const GemmCall& call) {
    const_cast<float*>(call.b)[1] = 0;
    throw Unsupported("not after all");
  });
  add("wrong_on_device_1", [](const GemmCall& call) { call.c[0] += openedDevice == 1 ? 1 : 0; });
  add("drifts_on_device_1",
      [](const GemmCall& call) { call.c[0] = openedDevice == 1 ? std::nextafter(call.c[0], 0.0F) : call.c[0]; },
      {.repeatable = true});
  add("meets", [](const GemmCall& call) {  // the smallest case ends only once another has run
    if (call.op.m > 3) std::ofstream("met") << '\n';
    while (access("met", F_OK) != 0) usleep(1000);
  });
  add("right_again", [](const GemmCall&) {});
  add("wrong_again", [](const GemmCall& call) { call.c[2] += 1; });
  add("wrong_at_the_end", [](const GemmCall& call) { call.c[call.op.strideC() - 1] += 1; });
  add("tiled", [](const GemmCall& call) { call.c[0] += call.op.k % 32 == 0 && call.op.batch == 1 ? 0 : 1; },
      {.needs = {Need::multipleOf("k", 32), Need::oneOf("batch", {"1"})}});
  subjects.add<Gemm, float>("idle", [](const GemmCall&) {});
  subjects.addLibrary([] { return Library{"badblas", "1.2.3", "/opt/libbadblas.so"}; });
  return subjects;
}

}  // namespace
}  // namespace gpuconform

int main(int argc, char** /*argv*/) {
  using namespace gpuconform;
  return serve(badSubjects(), argc > 1 ? std::make_unique<PaperGpu>() : hostDevice());
}
