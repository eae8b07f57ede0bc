#include <nlohmann/json.hpp>

#include <algorithm>
#include <iostream>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/worker/serve.h"
#include "peers.h"
#include "src/support/hash.h"

// The specimens of the detection benchmark, for run.py.
//   no arguments   a worker, which offers them under names that tell nothing
//   key            prints which is which
//   taken NAME...  reads cases, and prints those that any of these specimens takes
//   peer NAME      reads GEMM cases, and prints which specimens that peer's test rejects on their shapes
//   large ...      any of these, with specimens that also take large cases

namespace gpuconform::detection {
namespace {

std::string nameOf(const Specimen& specimen) {
  return "s" + std::to_string(hashOf(0, specimen.op + specimen.description) % 1'000'000'000);
}

template <class T>
Array arrayOf(const Operand& operand, T* first) {
  return {kPrecisionOf<std::remove_const_t<T>>, operand.layout,
          reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(first) - operand.layout.offset)};
}

template <class T>
Array arrayOf(const Operand& /*operand*/, const CsrView<T>& matrix) {
  const CsrPattern pattern{matrix.rows,
                           matrix.columns,
                           {matrix.indptr, matrix.indptr + matrix.rows + 1},
                           {matrix.indices, matrix.indices + matrix.entries}};
  return arrayOf(Operand{"", {}, Layout::rowMajor({matrix.entries})}, matrix.data)
      .viewedAs(std::make_shared<CsrPattern>(pattern));
}

template <class T>
Array arrayOf(const Operand& /*operand*/, const CsrOutput<T>& /*matrix*/) {
  return {};
}

template <class Op, class T>
void runOn(const Specimen& specimen, const Call<Op, T>& call) {
  const Operands specifications = call.op.operands();
  std::vector<Array> operands;
  forEachPointer<Op, T>(
      call, [&](const auto& pointer) { operands.push_back(arrayOf(specifications[operands.size()], pointer)); });
  specimen.run(call.op, operands);
  if constexpr (std::is_same_v<Op, Spgemm>) {
    const CsrPattern& pattern = *operands[2].pattern();
    const CsrEntries<T> entries = call.c.allocate(pattern.entries());
    std::ranges::copy(pattern.indptr, call.c.indptr);
    std::ranges::copy(pattern.indices, entries.indices);
    std::copy_n(operands[2].storage<T>(), pattern.entries(), entries.data);
  }
}

void offer(Subjects& subjects, const Specimen& specimen, std::string_view op, Precision precision) {
  const auto addOp = [&]<class Op>(const Op&) {
    withType(precision, [&]<class T>(T) {
      subjects.addVariants<Op, T>(nameOf(specimen), [&specimen](const Op& parameters, T) {
        if (!specimen.takes(parameters)) throw Unsupported("too large for a specimen");
        return std::vector<Variant<Op, T>>{
            {"", specimen.traits, [&](const Call<Op, T>& call) { runOn(specimen, call); }}};
      });
    });
  };
  std::visit(addOp, defaultCase(op));
}

int serveAll(const std::vector<Specimen>& specimens) {
  Subjects subjects;
  for (const Specimen& specimen : specimens) {
    for (const std::string_view op : opNames()) {
      for (const Precision precision : kPrecisions) {
        if (specimen.isFor(op, precision)) offer(subjects, specimen, op, precision);
      }
    }
  }
  return serve(subjects);
}

nlohmann::json keyOf(const std::vector<Specimen>& specimens) {
  nlohmann::json key = {{"peers", peerNames()}};
  for (const Specimen& each : specimens) {
    key["specimens"].push_back({{"name", nameOf(each)},
                                {"description", each.description},
                                {"op", each.op},
                                {"group", gpuconform::nameOf(each.group)},
                                {"cause", each.cause}});
  }
  return key;
}

void printCasesTaken(std::vector<Specimen> specimens, std::span<const std::string> names) {
  std::erase_if(specimens, [&](const Specimen& each) { return std::ranges::count(names, nameOf(each)) == 0; });
  for (std::string line; std::getline(std::cin, line);) {
    const Case anyCase = parseCase(line);
    const auto takesIt = [&](const Specimen& each) {
      return each.isFor(opNameOf(anyCase), precisionOf(anyCase)) && each.takes(anyCase);
    };
    if (std::ranges::any_of(specimens, takesIt)) std::cout << line << '\n';
  }
}

nlohmann::json verdictsOfPeer(const std::string& peer, const std::vector<Specimen>& specimens) {
  std::vector<Gemm> shapes;
  for (std::string line; std::getline(std::cin, line);) shapes.push_back(std::get<Gemm>(parseCase(line)));
  nlohmann::json rejects;
  for (const Specimen& each : specimens) {
    const bool isFloatGemm = each.isFor(Gemm::kName, Precision::kFloat);
    const bool isCompared = each.group == Group::kCorrect || each.group == Group::kListed;
    if (isFloatGemm && isCompared && each.traits.arithmetic == Arithmetic::kIeee)
      rejects[nameOf(each)] = peerRejects(peer, each, shapes);
  }
  return rejects;
}

}  // namespace
}  // namespace gpuconform::detection

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run.py shows what terminates it
  using namespace gpuconform::detection;
  std::vector<Specimen> specimens = faultySpecimens();
  std::ranges::move(pairSpecimens(), std::back_inserter(specimens));
  std::ranges::move(correctSpecimens(), std::back_inserter(specimens));
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words[0] == "large") {
    for (Specimen& each : specimens) each.takesLargeCases = true;
    words.erase(words.begin());
  }
  if (words.empty()) return serveAll(specimens);
  if (words[0] == "key") std::cout << keyOf(specimens) << '\n';
  if (words[0] == "taken") printCasesTaken(specimens, std::span(words).subspan(1));
  if (words[0] == "peer") std::cout << verdictsOfPeer(words.at(1), specimens) << '\n';
  return 0;
}
