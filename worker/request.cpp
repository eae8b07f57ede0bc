#include "gpuconform/worker/request.h"

#include <algorithm>

#include "gpuconform/ops/case_text.h"

namespace gpuconform {
namespace {

using protocol::Json;

// Room for a sparse product: an entry for every term, with some to spare for stored zeros.
Index productCapacity(const Operand& left, const CsrPattern& a, const CsrPattern& b) {
  const auto lengthOfRow = [](const CsrPattern& of, Index row) -> Index { return of.indptr[row + 1] - of.indptr[row]; };
  Index terms = 0;
  if (left.transposed) {
    for (Index row = 0; row < a.rows; ++row) terms += lengthOfRow(a, row) * lengthOfRow(b, row);
  } else {
    for (const CsrIndex column : a.indices) terms += lengthOfRow(b, column);
  }
  return std::min(std::min(terms, left.layout.shape[0] * b.columns) * 2 + (1 << 20), kLargestCsrIndex);
}

}  // namespace

Json requestAbout(std::string_view kind, const std::string& subject, Case anyCase) {
  Json parameters = Json::object();
  for (const Field& field : fieldsOf(anyCase)) {
    const std::string key(field.key);
    std::visit(
        Overloaded{[](std::string* source) { source->clear(); }, [&](const Choice&) { parameters[key] = field.text(); },
                   [&](double* real) { parameters[key] = roundTo(precisionOf(anyCase), *real); },
                   [&](auto* value) { parameters[key] = *value; }},
        field.member);
  }
  return {{"request", kind},           {"subject", subject},
          {"op", opNameOf(anyCase)},   {"precision", nameOf(precisionOf(anyCase))},
          {"case", caseText(anyCase)}, {"parameters", std::move(parameters)}};
}

SharedOperands::SharedOperands(SharedMemory& memory, const Case& anyCase, const std::vector<Array>& operands)
    : precision_(precisionOf(anyCase)) {
  const Operands specifications = operandsOf(anyCase);
  outputOperand_ = specifications.back();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = specifications[i];
    const Array& array = operands[i];
    Json& described = described_.emplace_back();
    described["name"] = operand.name;
    described["shape"] = operand.sparsity ? operand.storedShape() : operand.layout.shape;
    if (!operand.sparsity) {
      described["strides"] = operand.layout.strides;
      described["offset"] = operand.layout.offset;
      described["size"] = array.size();
      described["data"] = place(array.bytes());
    } else if (const auto& pattern = array.pattern()) {
      described["entries"] = pattern->entries();
      described["indptr"] = place(std::as_bytes(std::span(pattern->indptr)));
      described["indices"] = place(std::as_bytes(std::span(pattern->indices)));
      described["data"] = place(array.bytes());
    } else {
      const Index capacity = productCapacity(specifications[0], *operands[0].pattern(), *operands[1].pattern());
      described["entries"] = capacity;
      described["indptr"] = place({}, (operand.layout.shape[0] + 1) * sizeof(CsrIndex));
      described["indices"] = place({}, capacity * sizeof(CsrIndex));
      described["data"] = place({}, capacity * formatOf(precision_).bytes);
    }
  }
  memory_ = memory.reserve(bytes_);
  for (const auto& [start, content] : contents_) copyBytes(content, memory_.data() + start);
}

std::size_t SharedOperands::place(std::span<const std::byte> content, std::size_t room) {
  const std::size_t start = bytes_;
  contents_.emplace_back(start, content);
  bytes_ += (std::max(content.size(), room) / 256 + 1) * 256;
  return start;
}

void SharedOperands::describeIn(Json& request) const {
  request["memory"] = memory_.size();
  request["operands"] = described_;
}

Array SharedOperands::output(const Json& answer) const {
  const Json& described = described_.back();
  std::byte* data = &memory_[described.at("data")];
  if (!outputOperand_.sparsity) return {precision_, outputOperand_.layout, data};

  const Index entries = answer.at("entries");
  expect(entries >= 0 && entries <= described.at("entries"), "the number of entries is out of range");
  const auto indicesAt = [&](const char* part, Index count) {
    const auto* first = reinterpret_cast<const CsrIndex*>(&memory_[described.at(part)]);
    return std::vector<CsrIndex>(first, first + count);
  };
  const Indices& shape = outputOperand_.layout.shape;
  return Array(precision_, Layout::rowMajor({entries}), data)
      .viewedAs(std::make_shared<CsrPattern>(
          CsrPattern{shape[0], shape[1], indicesAt("indptr", shape[0] + 1), indicesAt("indices", entries)}));
}

}  // namespace gpuconform
