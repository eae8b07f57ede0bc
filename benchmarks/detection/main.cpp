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
//   peer NAME      reads cases of one op and type, and prints which specimens that peer's test rejects on their shapes
//   large ...      any of these, with specimens that also take large cases

namespace gpuconform::detection {
namespace {

std::string nameOf(const Specimen& specimen) {
  const std::string type(specimen.precision ? gpuconform::nameOf(*specimen.precision) : "");
  return "s" + std::to_string(hashOf(0, specimen.op + type + specimen.description) % 1'000'000'000);
}

// Nothing for a CSR output.
Array arrayOf(const Operand& operand, const DeviceOperand& given) {
  auto* first = static_cast<std::byte*>(given.data);
  if (!operand.sparsity)
    return {operand.precision, operand.layout, first - operand.layout.offset * formatOf(operand.precision).bytes};
  if (operand.isWritten()) return {};
  const CsrPattern pattern{given.rows,
                           given.columns,
                           {given.indptr, given.indptr + given.rows + 1},
                           {given.indices, given.indices + given.entries}};
  return Array(operand.precision, Layout::rowMajor({given.entries}), first)
      .viewedAs(std::make_shared<CsrPattern>(pattern));
}

void runOn(const Specimen& specimen, const Case& anyCase, const CallFrame& frame) {
  std::vector<Array> operands;
  for (const Operand& operand : operandsOf(anyCase))
    operands.push_back(arrayOf(operand, frame.operands[operands.size()]));
  specimen.run(anyCase, operands);
  const auto& pattern = operands.back().pattern();
  if (!pattern) return;
  const CsrEntries<void> entries = frame.operands.back().allocateEntries(pattern->entries());
  std::ranges::copy(pattern->indptr, frame.operands.back().indptr);
  std::ranges::copy(pattern->indices, entries.indices);
  std::ranges::copy(operands.back().bytes(), static_cast<std::byte*>(entries.data));
}

void offer(Subjects& subjects, const Specimen& specimen, std::string_view op, Precision precision) {
  const auto addOp = [&]<class Op>(const Op&) {
    const auto list = [&specimen](const Op& parameters) {
      if (!specimen.takes(parameters)) throw Unsupported("too large for a specimen");
      return std::vector<Variant<Op>>{
          {"", specimen.traits, [&](const auto& call) { runOn(specimen, call.op, call.frame()); }}};
    };
    subjects.addUntypedVariants<Op>(nameOf(specimen), {precision}, list, specimen.traits.features);
  };
  std::visit(addOp, defaultCase(op));
}

int serveAll(const std::vector<Specimen>& specimens) {
  Subjects subjects;
  for (const Specimen& specimen : specimens) {
    for (const std::string_view op : opNames()) {
      for (const Precision precision : kInputTypes) {
        if (specimen.isFor(op, precision)) offer(subjects, specimen, op, precision);
      }
    }
  }
  return serve(subjects);
}

nlohmann::json keyOf(const std::vector<Specimen>& specimens) {
  nlohmann::json key = {};
  key["types"] = inputTypeNames();
  for (const std::string_view op : opNames()) {
    for (const Precision type : kInputTypes) {
      if (const auto names = peerNames(op, type); !names.empty())
        key["peers"][std::string(op) + " " + std::string(gpuconform::nameOf(type))] = names;
    }
  }
  for (const Specimen& each : specimens) {
    key["specimens"].push_back({{"name", nameOf(each)},
                                {"description", each.description},
                                {"op", each.op},
                                {"precision", each.precision ? gpuconform::nameOf(*each.precision) : ""},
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
  std::vector<Case> shapes;
  for (std::string line; std::getline(std::cin, line);) shapes.push_back(parseCase(line));
  nlohmann::json rejects;
  for (const Specimen& each : specimens) {
    const bool isOfType = each.isFor(opNameOf(shapes.at(0)), precisionOf(shapes[0]));
    const bool isCompared = each.group != Group::kPair && each.group != Group::kOwnData;
    if (isOfType && isCompared && each.traits.arithmetic == Arithmetic::kIeee)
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
  for (const auto more :
       {narrowFaultySpecimens, rowFaultySpecimens, correctSpecimens, narrowCorrectSpecimens, rowCorrectSpecimens})
    std::ranges::move(more(), std::back_inserter(specimens));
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
