#include "src/engine/hunt/neighbours.h"

#include <algorithm>
#include <array>
#include <regex>

#include "src/support/text.h"

namespace gpuconform {
namespace {

constexpr Index kLargestTile = 1024;
constexpr Index kMostStages = 12;

void addTilesIn(const std::string& name, Indices& tiles) {
  static const std::regex kShape(R"((\d{1,4})x(\d{1,4}|auto)(?:x(\d{1,4}))?)");
  for (auto shape = std::sregex_iterator(name.begin(), name.end(), kShape); shape != std::sregex_iterator(); ++shape) {
    Indices numbers;
    for (int part = 1; part <= 3; ++part) numbers.push_back(parseInteger(shape->str(part)).value_or(0));
    if (numbers[1] <= kMostStages) numbers.push_back(numbers[0] * numbers[1]);
    std::ranges::copy_if(numbers, std::back_inserter(tiles),
                         [](Index number) { return number >= 8 && number <= kLargestTile; });
  }
}

// Small ones most often, and a power of two as often as any other.
Index drawnSize(Dice& dice, int mostBits) {
  const Index top = Index{1} << dice.below(mostBits + 1);
  return dice.chance(0.5) ? top : static_cast<Index>(dice.below(top + 1));
}

}  // namespace

Names sizeKeysOf(const Case& anyCase) {
  Case defaults = defaultsLike(anyCase);
  Names keys;
  for (const Field& field : fieldsOf(defaults)) {
    // An op's first number is a size, even where other keys can imply it.
    if (const Index* size = field.as<Index>(); size != nullptr && (*size == kUnset || keys.empty()))
      keys.push_back(field.key);
  }
  return keys;
}

Indices tilesOf(const std::string& variant, const Trace& trace) {
  Indices tiles;
  addTilesIn(variant, tiles);
  for (const Trace::Kernel& kernel : trace.kernels) addTilesIn(kernel.name, tiles);
  return tiles.empty() ? Indices{4, 8, 16, 32, 64, 128, 256} : tiles;
}

Case nearTiles(Case anyCase, const Indices& tiles, Dice& dice) {
  // Kernels for tensor cores take only sizes that stay aligned.
  constexpr std::array<Index, 9> kDistances = {0, -1, 1, -1, 1, -8, 8, -16, 16};
  const Fields fields = fieldsOf(anyCase);
  const Names keys = sizeKeysOf(anyCase);
  for (std::size_t changes = 1 + dice.below(3); changes > 0; --changes) {
    const auto multiple = static_cast<Index>(1 + dice.below(dice.chance(0.7) ? 3 : 16));
    const Index size = multiple * dice.oneOf(tiles);
    const Index distance = dice.oneOf(kDistances);
    *findField(fields, dice.oneOf(keys)).as<Index>() = std::max<Index>(size + distance, 1);
  }
  return anyCase;
}

Case withAnotherValue(Case anyCase, Dice& dice) {
  constexpr std::array kReals = {0.0, 1.0, -1.0, 0.5, -0.5, 0.25, 2.0, -3.0, 0.7, 1.3, 0.05, 0.9};
  Fields fields = fieldsOf(anyCase);
  std::erase_if(fields, [](const Field& field) { return field.as<std::string>() != nullptr; });
  const Field& field = dice.oneOf(fields);
  const bool isSize = std::ranges::count(sizeKeysOf(anyCase), field.key) > 0;
  std::visit(Overloaded{[&](Index* number) { *number = drawnSize(dice, isSize ? 12 : 6); },
                        [&](double* real) { *real = dice.oneOf(kReals); }, [](bool* flag) { *flag = !*flag; },
                        [&](Indices* list) {
                          list->resize(1 + dice.below(3));
                          for (Index& each : *list) each = drawnSize(dice, 3);
                        },
                        [](std::string*) {},
                        [&](const Choice& choice) {
                          *choice.value = static_cast<std::uint8_t>(dice.below(choice.names().size()));
                        }},
             field.member);
  return anyCase;
}

}  // namespace gpuconform
