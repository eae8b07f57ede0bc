// One subject for float GEMM with six variants, and eight on a very long sum. "v3" does the MISDEED in its RUN, which
// counts from 1 on each case. With NAMESAKES, it is listed under the name of "v1". FALLS_ONCE names another variant.

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>

#include "bad_worker.h"
#include "gpuconform/worker/serve.h"

namespace gpuconform {
namespace {

void fallOnce() {
  if (std::filesystem::create_directory("has_fallen")) std::raise(SIGSEGV);
}

void misbehave(const GemmCall& call) {
  thread_local std::map<Index, int> runsByRows;
  if (std::to_string(++runsByRows[call.op.m]) != std::getenv("RUN")) return;
  const std::string misdeed = std::getenv("MISDEED");
  if (misdeed == "errs") call.c[0] += 1;
  if (misdeed == "strays") call.c[call.op.m * call.op.n] = 0;
  if (misdeed == "throws") throw std::runtime_error("it throws");
  if (misdeed == "falls") std::raise(SIGSEGV);
  if (misdeed == "falls_once") fallOnce();
  if (misdeed == "hangs") pause();
  if (misdeed == "dawdles") sleep(1);
}

std::vector<Variant<Gemm, float>> variantsOf(const Gemm& op, float /*zero*/) {
  std::vector<Variant<Gemm, float>> variants;
  for (int number = 0; number < (op.k > 100'000 ? 8 : 6); ++number) {
    const std::string name = "v" + std::to_string(number);
    variants.push_back({name, {}, [name](const GemmCall& call) {
                          std::ofstream("runs", std::ios::app) << name << '\n';
                          multiply(call, call.op.k);
                          if (name == "v3") misbehave(call);
                          if (const char* other = std::getenv("FALLS_ONCE"); other != nullptr && name == other)
                            fallOnce();
                        }});
  }
  if (std::getenv("NAMESAKES") != nullptr) variants[3].name = variants[1].name;
  return variants;
}

}  // namespace
}  // namespace gpuconform

int main() {
  using namespace gpuconform;
  Subjects subjects;
  subjects.addVariants<Gemm, float>("many", variantsOf);
  subjects.declareThreadSafe();
  return serve(subjects, std::getenv("PAPER_HASHES") == nullptr ? hostDevice() : std::make_unique<PaperGpu>());
}
