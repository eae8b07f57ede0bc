// Uses what 4bc3f97 installed and what has since been moved or renamed, as a program of that time did.

#include <gpuconform/ops/case_text.h>
#include <gpuconform/ops/input_error.h>
#include <gpuconform/ops/parallel.h>
#include <gpuconform/ops/poison.h>
#include <gpuconform/ops/triangle.h>
#include <gpuconform/worker/run_guarded.h>

#include <array>
#include <cstdio>
#include <exception>

namespace {

using namespace gpuconform;

static_assert(kFloatPoison == 0x7FA5A5A5 && kDoublePoison == 0x7FF4A5A5A5A5A5A5);

constexpr Traits kTraits{Arithmetic::kTf32, true};
static_assert(kTraits.repeatable);

void runOneProduct() {
  Subjects subjects;
  subjects.add<Gemm, float>("mine", [](const auto& call) { *call.c = *call.a * *call.b; });
  const Case anyCase = parseCase("gemm float m=1 n=1 k=1");
  protocol::Json operands;
  for (const char* name : {"a", "b", "c"}) {
    operands.push_back({{"name", name}, {"size", 1}, {"offset", 0}, {"data", operands.size() * sizeof(float)}});
  }
  std::array<float, 3> memory = {2, 3, 0};
  const protocol::Json reply = runGuarded(*hostDevice(), subjects.entries()[0].list(anyCase)[0], anyCase, operands,
                                          std::as_writable_bytes(std::span(memory)));
  expect(reply.at("status") == "ok" && memory[2] == 6, "the product is wrong");
}

// A designated initializer names direct members only, in their order.
void nameMembers() {
  const std::array<Case, 5> cases = {
      Gemm{.m = 2, .n = 3, .k = 4}, Syrk{.n = 2, .k = 3}, Spmm{.n = 4}, Spgemm{.n = 4},
      ConvBackwardFilter{
          .n = 2, .c = 3, .h = 5, .w = 6, .k = 4, .r = 2, .s = 3, .stride = {2}, .flip = true, .dw = "1"}};
  expect(caseText(cases.back()) == "conv_backward_filter float n=2 c=3 h=5 w=6 k=4 r=2 s=3 stride=2 flip=true dw=1",
         "the case is wrong");
}

void countElements() {
  Index count = 0;
  forEachElement<1>({Layout::rowMajor({2, 3})}, [&](const auto&) { ++count; });
  forEachFillPart(Fill::kUpper, 3, 0, 3,
                  [&](Index begin, Index end, bool isFilled) { count += isFilled ? end - begin : 0; });
  expect(count == 6 + 1, "the count is wrong");
}

}  // namespace

int main() {
  try {
    at("runGuarded", runOneProduct);
    at("members", nameMembers);
    at("loops", countElements);
    return 0;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
