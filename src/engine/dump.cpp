#include "src/engine/dump.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "gpuconform/ops/case_text.h"
#include "gpuconform/ops/input_error.h"
#include "src/inputs/matrix_market.h"
#include "src/inputs/npy.h"
#include "src/support/hash.h"
#include "src/support/text.h"
#include "src/support/text_file.h"

namespace gpuconform {
namespace {

void save(const std::filesystem::path& stem, const Array& array) {
  const std::string path = stem.string() + (array.pattern() ? ".mtx" : ".npy");
  std::ofstream file(path, std::ios::binary);
  (array.pattern() ? writeMatrixMarket : writeNpy)(file, array);
  if (!file.flush()) throw InputError(fmt::format("--dump: {} cannot be written: {}", path, std::strerror(errno)));
}

}  // namespace

std::string dump(const std::filesystem::path& root, const Verdict& verdict, const Trial& failure, int device) {
  const Reference& reference = *failure.reference;
  // The hash keeps runs of other seeds, subjects, variants and devices apart.
  const std::string name = fmt::format("{}_{}_{}_{}", verdict.op, nameOf(verdict.precision),
                                       asIdentifier(verdict.subject), caseLabel(reference.anyCase()));
  const std::uint64_t hash =
      hashOf(fingerprint(reference.operands()[0]) + device, name + verdict.subject + " " + verdict.variant);
  const std::filesystem::path folder = root / fmt::format("{:.200}_{:06x}", name, hash >> 40);
  std::filesystem::create_directories(folder);

  const Operands operands = operandsOf(reference.anyCase());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].isRead()) continue;
    const Array& array = reference.operands()[i];
    const bool needsTurning = operands[i].transposed && !array.pattern();
    save(folder / operands[i].name, needsTurning ? array.viewedAs(array.layout().transposed()) : array);
  }
  save(folder / "expected", reference.expected());
  if (failure.judgement.values.size() > 0) save(folder / "actual", failure.judgement.values);
  withPlace("--dump", [&] { replaceFile(folder / "case.txt", verdict.caseText + '\n'); });
  return folder.string();
}

}  // namespace gpuconform
