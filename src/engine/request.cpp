#include "src/engine/request.h"

#include <algorithm>

#include "gpuconform/ops/case_text.h"

namespace gpuconform {
namespace {

using protocol::Json;

// An entry for every term, as far as there are places.
Index mostEntriesOfProduct(const Operand& left, const CsrPattern& a, const CsrPattern& b) {
  const auto lengthOfRow = [](const CsrPattern& of, Index row) -> Index { return of.indptr[row + 1] - of.indptr[row]; };
  Index terms = 0;
  if (left.transposed) {
    for (Index row = 0; row < a.rows; ++row) terms += lengthOfRow(a, row) * lengthOfRow(b, row);
  } else {
    for (const CsrIndex column : a.indices) terms += lengthOfRow(b, column);
  }
  return std::min({terms, left.layout.shape[0] * b.columns, kLargestCsrIndex});
}

// A sequence that equals itself, shifted by one element, repeats its first.
bool isAllPoison(const Array& array) {
  const std::span<const std::byte> bytes = array.bytes();
  return array.size() > 0 && array.isPoisoned(0) &&
         sameBytes(bytes.subspan(formatOf(array.precision()).bytes), bytes.data());
}

bool holds(const std::vector<CsrIndex>& indices, std::span<const CsrIndex> wanted) {
  return indices.size() == wanted.size() &&
         sameBytes(std::as_bytes(wanted), reinterpret_cast<const std::byte*>(indices.data()));
}

}  // namespace

Json requestAbout(std::string_view kind, const std::string& subject, Case anyCase) {
  Json parameters = Json::object();
  const Precision scalars = wideTypeOf(precisionOf(anyCase));
  for (const Field& field : fieldsOf(anyCase)) {
    const std::string key(field.key);
    std::visit(
        Overloaded{[](std::string* source) { source->clear(); }, [&](const Choice&) { parameters[key] = field.text(); },
                   [&](Index*) { parameters[key] = field.size(); },
                   [&](double*) { parameters[key] = roundTo(scalars, field.real()); },
                   [&](auto* value) { parameters[key] = *value; }},
        field.member);
  }
  return {{"request", kind},           {"subject", subject},
          {"op", opNameOf(anyCase)},   {"precision", nameOf(precisionOf(anyCase))},
          {"case", caseText(anyCase)}, {"parameters", std::move(parameters)}};
}

SharedOperands::SharedOperands(SharedMemory& memory, const Case& anyCase, const std::vector<Array>& operands,
                               bool workerPoisons)
    : memory_(memory) {
  const Operands specifications = operandsOf(anyCase);
  outputIndex_ = outputIndexOf(specifications);
  outputOperand_ = specifications[outputIndex_];
  workerPoisons_ = workerPoisons && isAllPoison(operands[outputIndex_]);
  std::vector<std::pair<std::size_t, std::span<const std::byte>>> inputs;
  const auto placeInput = [&](std::span<const std::byte> content) {
    return inputs.emplace_back(place(content.size()), content).first;
  };
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = specifications[i];
    const Array& array = operands[i];
    Json& described = described_.emplace_back();
    described["name"] = operand.name;
    described["type"] = nameOf(operand.precision);
    described["role"] = nameOf(operand.role);
    described["shape"] = operand.sparsity ? operand.storedShape() : operand.layout.shape;
    if (!operand.sparsity) {
      described["strides"] = operand.layout.strides;
      described["offset"] = operand.layout.offset;
      described["size"] = array.size();
      described["data"] = operand.isWritten() ? place(array.bytes().size()) : placeInput(array.bytes());
    } else if (const auto& pattern = array.pattern()) {
      described["entries"] = pattern->entries();
      described["indptr"] = placeInput(std::as_bytes(std::span(pattern->indptr)));
      described["indices"] = placeInput(std::as_bytes(std::span(pattern->indices)));
      described["data"] = placeInput(array.bytes());
    } else {
      const auto [left, right] = factorIndicesOf(specifications);
      mostEntries_ = mostEntriesOfProduct(specifications[left], *operands[left].pattern(), *operands[right].pattern());
      const Index capacity = std::min(mostEntries_ * 2 + (1 << 20), kLargestCsrIndex);  // with room for stored zeros
      described["entries"] = capacity;
      described["indptr"] = place((operand.layout.shape[0] + 1) * sizeof(CsrIndex));
      described["indices"] = place(capacity * sizeof(CsrIndex));
      described["data"] = place(capacity * formatOf(operand.precision).bytes);
    }
  }
  if (workerPoisons_) described_[outputIndex_]["poisoned"] = true;
  mapped_ = memory.reserve(bytes_);
  reservation_ = memory.reservations();
  for (const auto& [start, content] : inputs) copyBytes(content, &mapped_[start]);
  restoreOutput(operands);
}

std::size_t SharedOperands::place(std::size_t bytes) { return std::exchange(bytes_, bytes_ + (bytes / 256 + 1) * 256); }

void SharedOperands::describeIn(Json& request) const {
  request["memory"] = mapped_.size();
  request["operands"] = described_;
}

void SharedOperands::restoreOutput(const Array& initial) const {
  if (outputOperand_.sparsity) return poisonSparseOutput();
  if (!workerPoisons_) copyBytes(initial.bytes(), placeOfOutput("data"));
}

// Or a subject that writes nothing would pass on what the last one has left.
void SharedOperands::poisonSparseOutput() const {
  std::fill_n(reinterpret_cast<CsrIndex*>(placeOfOutput("indptr")), outputOperand_.layout.shape[0] + 1, -1);
  std::fill_n(reinterpret_cast<CsrIndex*>(placeOfOutput("indices")), mostEntries_, -1);
  Array(outputOperand_.precision, Layout::rowMajor({mostEntries_}), placeOfOutput("data")).poison();
}

std::byte* SharedOperands::placeOfOutput(const char* part) const { return &mapped_[described_[outputIndex_].at(part)]; }

Array SharedOperands::output(const Json& answer) const {
  std::byte* data = placeOfOutput("data");
  if (!outputOperand_.sparsity) return {outputOperand_.precision, outputOperand_.layout, data};

  const Index entries = answer.at("entries");
  expect(entries >= 0 && entries <= described_[outputIndex_].at("entries"), "the number of entries is out of range");
  const auto indicesAt = [&](const char* part, Index count) {
    return std::span(reinterpret_cast<const CsrIndex*>(placeOfOutput(part)), count);
  };
  const Indices& shape = outputOperand_.layout.shape;
  const auto indptr = indicesAt("indptr", shape[0] + 1);
  const auto indices = indicesAt("indices", entries);
  // Most subjects give the same pattern, and comparing it is cheaper than copying it.
  if (!lastPattern_ || !holds(lastPattern_->indptr, indptr) || !holds(lastPattern_->indices, indices)) {
    lastPattern_ = std::make_shared<CsrPattern>(
        CsrPattern{shape[0], shape[1], {indptr.begin(), indptr.end()}, {indices.begin(), indices.end()}});
  }
  return Array(outputOperand_.precision, Layout::rowMajor({entries}), data).viewedAs(lastPattern_);
}

}  // namespace gpuconform
