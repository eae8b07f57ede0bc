#include "peers.h"

#include <algorithm>
#include <random>

namespace gpuconform::detection {
namespace {

constexpr double kEpsilon = 0x1p-23;

struct Draw {
  std::mt19937& random;
  const Gemm& op;
  int operand;
  Index row;
  Index column;

  [[nodiscard]] double real(double low, double high) const { return std::uniform_real_distribution(low, high)(random); }
  [[nodiscard]] double integer(int low, int high) const { return std::uniform_int_distribution(low, high)(random); }
};

struct Pair {
  double actual;
  double expected;
  double magnitudes;  // L

  [[nodiscard]] double distance() const { return std::abs(actual - expected); }
};

using Pairs = std::vector<Pair>;

struct Peer {
  std::string name;
  double (*input)(const Draw&);
  bool (*passes)(const Pairs&);
  bool hasWholeFactors = false;  // its rule is meant for exact results
  bool checksGaps = false;
  bool checksInputs = false;
  bool poisonsOutput = false;
  Precision reference = Precision::kFloat;
};

template <auto kHolds>
bool each(const Pairs& pairs) {
  return std::ranges::all_of(pairs, kHolds);
}

double normOf(const Pairs& pairs, const std::function<double(const Pair&)>& part) {
  double squares = 0;
  for (const Pair& pair : pairs) squares += part(pair) * part(pair);
  return std::sqrt(squares);
}

const std::vector<Peer>& peers() {
  constexpr auto kIsEqual = [](const Pair& pair) { return pair.actual == pair.expected; };
  static const std::vector<Peer> all = {
      {.name = "SystemML",
       .input = [](const Draw& draw) { return draw.real(-1, 1); },
       .passes = each<[](const Pair& pair) { return pair.distance() < 1e-5 * std::max(1.0, std::abs(pair.expected)); }>,
       .reference = Precision::kDouble},
      {.name = "rocBLAS",
       .input =
           [](const Draw& draw) {
             return draw.integer(1, 10) * (draw.operand == 1 && (draw.row + draw.column) % 2 == 1 ? -1 : 1);
           },
       .passes = each<[](const Pair& pair) { return pair.distance() <= 4 * ulpOf(Precision::kFloat, pair.expected); }>,
       .hasWholeFactors = true,
       .checksGaps = true,
       .poisonsOutput = true},
      {.name = "oneDNN benchdnn",
       .input =
           [](const Draw& draw) {
             if (draw.operand > 0) return draw.integer(-128, 128);
             return draw.real(0, 1) * static_cast<double>(draw.op.k) <= 2048 ? draw.integer(-64, 64) : 0;
           },
       .passes = each<kIsEqual>,
       .hasWholeFactors = true},
      {.name = "CUTLASS", .input = [](const Draw& draw) { return draw.integer(-8, 8); }, .passes = each<kIsEqual>},
      {.name = "llama.cpp",
       .input = [](const Draw& draw) { return draw.real(-1, 1); },
       .passes =
           [](const Pairs& pairs) {
             return normOf(pairs, &Pair::distance) <= std::sqrt(5e-4) * normOf(pairs, &Pair::actual);
           },
       .checksGaps = true},
      {.name = "PyTorch assert_close",
       .input = [](const Draw& draw) { return draw.real(-9, 9); },
       .passes = each<[](const Pair& pair) { return pair.distance() <= 1e-5 + 1.3e-6 * std::abs(pair.expected); }>},
      {.name = "Netlib sblat3",
       .input = [](const Draw& draw) { return draw.integer(-500, 500) / 1001; },
       .passes = each<[](const Pair& pair) { return pair.distance() <= 16 * kEpsilon * pair.magnitudes; }>,
       .checksGaps = true,
       .checksInputs = true},
      {.name = "Ginkgo",
       .input = [](const Draw& draw) { return std::normal_distribution()(draw.random); },
       .passes =
           [](const Pairs& pairs) {
             return normOf(pairs, &Pair::distance) <=
                    10 * kEpsilon * std::max(normOf(pairs, &Pair::actual), normOf(pairs, &Pair::expected));
           }},
      {.name = "KernelBench",
       .input = [](const Draw& draw) { return draw.real(0, 1); },
       .passes = each<[](const Pair& pair) { return pair.distance() <= 1e-4 * (1 + std::abs(pair.actual)); }>},
  };
  return all;
}

template <class Function>
void forEachCoordinate(const Layout& layout, Function function) {
  const Layout numbering = layout.withoutGaps();
  for (Index number = 0; number < layout.count(); ++number) function(number, numbering.coordinatesOf(number));
}

bool passesOn(const Peer& peer, const Specimen& specimen, Gemm op, std::mt19937& random) {
  if (peer.hasWholeFactors) std::tie(op.alpha, op.beta) = std::pair(std::round(op.alpha), std::round(op.beta));
  if (peer.name == "CUTLASS") std::tie(op.alpha, op.beta) = std::pair(1, 2);
  std::vector<Array> storage;  // each with a guard at its end
  std::vector<Array> operands;
  std::vector<Array> forReference;
  for (const Operand& operand : op.operands()) {
    const int index = static_cast<int>(operands.size());
    storage.emplace_back(Precision::kFloat, Layout::rowMajor({operand.layout.span() + 8})).poison();
    const Array& given = operands.emplace_back(Precision::kFloat, operand.layout, storage.back().storage<std::byte>());
    const Array& kept = forReference.emplace_back(peer.reference, operand.layout);
    kept.poison();
    forEachCoordinate(operand.layout, [&](Index, const Indices& at) {
      if (index == 2 && op.beta == 0 && peer.poisonsOutput) return;
      const double value = peer.input({random, op, index, at.rbegin()[1], at.back()});
      given.set(operand.layout.positionOf(at), value);
      kept.set(operand.layout.positionOf(at), value);
    });
  }
  const auto hashOfInputs = [&] { return fingerprint(storage[0]) ^ fingerprint(storage[1]); };
  const std::uint64_t inputsBefore = hashOfInputs();
  specimen.run(op, operands);

  op.precision = peer.reference;
  const SumReference reference(op, forReference);
  const Array& output = operands[2];
  Pairs pairs;
  forEachCoordinate(output.layout(), [&](Index number, const Indices& at) {
    pairs.push_back({output[output.layout().positionOf(at)], reference.expected()[number],
                     reference.scales(Norm::kAbsolute)[number]});
  });
  Index written = 0;
  for (Index position = 0; position < storage[2].size(); ++position) written += storage[2].isPoisoned(position) ? 0 : 1;
  const bool seesStrayWrite = peer.checksGaps && written > std::ssize(pairs);
  const bool seesChangedInput = peer.checksInputs && hashOfInputs() != inputsBefore;
  return peer.passes(pairs) && !seesStrayWrite && !seesChangedInput;
}

}  // namespace

std::vector<std::string> peerNames() {
  std::vector<std::string> names;
  for (const Peer& peer : peers()) names.push_back(peer.name);
  return names;
}

bool peerRejects(const std::string& peer, const Specimen& specimen, const std::vector<Gemm>& shapes) {
  const Peer& rules = *std::ranges::find(peers(), peer, &Peer::name);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the table must be repeatable
  return std::ranges::any_of(
      shapes, [&](const Gemm& op) { return specimen.takes(op) && !passesOn(rules, specimen, op, random); });
}

}  // namespace gpuconform::detection
