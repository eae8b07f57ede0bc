// Subjects for float GEMM whose faults no fixed list of cases is likely to meet.

#include <unistd.h>

#include <csignal>

#include "bad_worker.h"
#include "gpuconform/worker/serve.h"

namespace gpuconform {
namespace {

// Its split sum loses a term if the count does not divide k.
Tuner<Gemm, float> tunerOf(const Gemm& /*op*/) {
  return [](Options& options) {
    const bool isTiled = options.variant(2, [](std::size_t place) { return place == 0 ? "plain" : "tiled"; }) == 1;
    const Index splits = isTiled ? options.number("splits", {1, 2, 3, 4}) : 1;
    std::ignore = options.flag("swizzle");
    return Variant<Gemm, float>{"", {}, [=](const GemmCall& call) { multiply(call, call.op.k / splits * splits); }};
  };
}

Subjects huntedSubjects() {
  Subjects subjects;
  const auto add = [&](const std::string& name, void (*misbehave)(const GemmCall&), const Needs& needs = {}) {
    const auto run = [=](const GemmCall& call) {
      multiply(call, call.op.k);
      if (call.op.m > 0 && call.op.n > 0) misbehave(call);
    };
    subjects.add<Gemm, float>(name, run, {.needs = needs});
  };
  add("right", [](const GemmCall&) {});
  add("tunable", [](const GemmCall&) {});
  subjects.addOptions<Gemm, float>("tunable", tunerOf);
  add("rare", [](const GemmCall& call) {
    if (call.op.trans == Transposes::kTN && call.op.k > 32 && call.op.k % 16 == 7) call.c[0] = 12345;
  });
  add("twice_wrong", [](const GemmCall& call) {
    if (call.op.trans == Transposes::kTT || (call.op.ldPad > 0 && call.op.trans == Transposes::kNN)) call.c[0] = 12345;
  });
  add("twice_wrong_with_beta", [](const GemmCall& call) {
    if (call.op.beta != 0 && (call.op.trans == Transposes::kTN || call.op.ldPad > 0)) call.c[0] = 12345;
  });
  add("wrong_when_deep", [](const GemmCall& call) { call.c[0] = call.op.k >= 9 ? 12345 : call.c[0]; });
  add("keeps_a_plan", [](const GemmCall& call) {
    static Gemm planned;
    if (std::tie(planned.m, planned.n, planned.k) != std::tie(call.op.m, call.op.n, call.op.k)) planned = call.op;
    if (planned.trans != call.op.trans) call.c[0] = 12345;
  });
  add("crashes", [](const GemmCall& call) {
    if (call.op.trans == Transposes::kNT && call.op.n > 8) std::raise(SIGSEGV);
  });
  add("hangs", [](const GemmCall& call) {
    if (call.op.trans == Transposes::kNT && call.op.n > 8) pause();
  });
  add("slowly_wrong", [](const GemmCall& call) {
    usleep(200'000);
    call.c[0] = 12345;
  });
  add("trusts_nan", [](const GemmCall& call) {
    if (*call.workspace<int>(1) != -1) call.c[0] = 12345;
  });
  add("reads_past_workspace", [](const GemmCall& call) { touch(call.workspace<float>(64) + 64); });
  add("seldom_racy", [](const GemmCall& call) {
    static int runs = 0;
    if (++runs % 20 == 0) call.c[0] = 12345;
  });
  add("picky", [](const GemmCall& call) { call.c[0] += call.op.k % 32 == 0 ? 0 : 1; }, {Need::multipleOf("k", 32)});
  add("wrong_on_device_2", [](const GemmCall& call) { call.c[0] = openedDevice == 2 ? 12345 : call.c[0]; });
  subjects.add<Gemm, float>("declines", [](const GemmCall&) { throw Unsupported("not today"); });
  subjects.addLibrary([] { return Library{"tunable", "1.2.3+cu130", ""}; });
  return subjects;
}

}  // namespace
}  // namespace gpuconform

int main(int argc, char** /*argv*/) {  // NOLINT(bugprone-exception-escape): the tests would show it
  using namespace gpuconform;
  return serve(huntedSubjects(), argc > 1 ? std::make_unique<PaperGpu>() : hostDevice());
}
