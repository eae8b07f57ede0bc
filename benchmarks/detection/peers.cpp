#include "peers.h"

#include <algorithm>
#include <random>

#include "model_peers.h"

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
  double unrounded;   // of a narrow output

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
  Precision reference = Precision::kFloat;  // for a wide type
  std::vector<Precision> types = {Precision::kFloat};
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

double normal(const Draw& draw) { return std::normal_distribution()(draw.random); }

bool isWithinTwiceTheErrorOfRounding(const Pairs& pairs) {
  double own = 0;
  double ofRounding = 0;
  for (const Pair& pair : pairs) {
    own = std::isnan(pair.actual) ? HUGE_VAL : std::max(own, std::abs(pair.actual - pair.unrounded));
    ofRounding = std::max(ofRounding, std::abs(pair.expected - pair.unrounded));
  }
  return own <= 2 * ofRounding;
}

bool hasCosineOf99(const Pairs& pairs) {
  double product = 0;
  for (const Pair& pair : pairs) product += pair.actual * pair.expected;
  return product >= 0.99 * normOf(pairs, &Pair::actual) * normOf(pairs, &Pair::expected);
}

template <int kDigits>
bool isWithinShareOfSquares(const Pairs& pairs) {
  return normOf(pairs, &Pair::distance) <=
         std::pow(10, -kDigits / 2.0) * std::hypot(normOf(pairs, &Pair::actual), normOf(pairs, &Pair::expected));
}

std::vector<Peer> peersOnNarrowTypes() {
  using enum Precision;
  const auto peer = [](const char* name, const std::vector<Precision>& types, bool (*passes)(const Pairs&)) {
    return Peer{.name = name, .input = normal, .passes = passes, .types = types};
  };
  return {peer("PyTorch assert_close", {kHalf},
               each<[](const Pair& pair) { return pair.distance() <= 1e-5 + 1e-3 * std::abs(pair.expected); }>),
          peer("PyTorch assert_close", {kBfloat16},
               each<[](const Pair& pair) { return pair.distance() <= 1e-5 + 1.6e-2 * std::abs(pair.expected); }>),
          peer("flash-attention", {kHalf, kBfloat16}, isWithinTwiceTheErrorOfRounding),
          peer("FlashInfer", {kBfloat16, kE4m3, kE5m2}, hasCosineOf99),
          peer("vLLM", {kE4m3, kE5m2},
               each<[](const Pair& pair) { return pair.distance() <= 0.15 + 0.5 * std::abs(pair.expected); }>),
          peer("DeepGEMM", {kBfloat16}, isWithinShareOfSquares<5>),
          peer("DeepGEMM", {kE4m3, kE5m2}, isWithinShareOfSquares<3>)};
}

std::vector<Peer> peersOn(Precision type) {
  constexpr auto kIsEqual = [](const Pair& pair) { return pair.actual == pair.expected; };
  std::vector<Peer> all = {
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
       .input = normal,
       .passes =
           [](const Pairs& pairs) {
             return normOf(pairs, &Pair::distance) <=
                    10 * kEpsilon * std::max(normOf(pairs, &Pair::actual), normOf(pairs, &Pair::expected));
           }},
      {.name = "KernelBench",
       .input = [](const Draw& draw) { return draw.real(0, 1); },
       .passes = each<[](const Pair& pair) { return pair.distance() <= 1e-4 * (1 + std::abs(pair.actual)); }>},
  };
  std::ranges::move(peersOnNarrowTypes(), std::back_inserter(all));
  std::erase_if(all, [&](const Peer& peer) { return std::ranges::count(peer.types, type) == 0; });
  return all;
}

template <class Function>
void forEachCoordinate(const Layout& layout, Function function) {
  const Layout numbering = layout.withoutGaps();
  for (Index number = 0; number < layout.count(); ++number) function(number, numbering.coordinatesOf(number));
}

bool passesOn(const Peer& peer, const Specimen& specimen, Gemm op, std::mt19937& random) {
  if (peer.hasWholeFactors) {
    std::tie(op.alpha, op.beta) = std::pair(std::round(op.alpha), std::round(op.beta));
    op.scale = {};  // its integers as scales would make the sums inexact
  }
  if (peer.name == "CUTLASS") std::tie(op.alpha, op.beta) = std::pair(1, 2);
  std::vector<Array> storage;  // each with a guard at its end
  std::vector<Array> operands;
  std::vector<Array> forReference;
  for (const Operand& operand : op.operands()) {
    const int index = static_cast<int>(operands.size());
    storage.emplace_back(operand.precision, Layout::rowMajor({operand.layout.span() + 8})).poison();
    const Array& given = operands.emplace_back(operand.precision, operand.layout, storage.back().storage<std::byte>());
    const Array& kept =
        forReference.emplace_back(isWide(op.precision) ? peer.reference : operand.precision, operand.layout);
    kept.poison();
    forEachCoordinate(operand.layout, [&](Index, const Indices& at) {
      if (operand.isWritten() && op.beta == 0 && peer.poisonsOutput) return;
      const double value = peer.input({random, op, index, at[std::max<Index>(std::ssize(at) - 2, 0)], at.back()});
      given.set(operand.layout.positionOf(at), value);
      kept.set(operand.layout.positionOf(at), value);
    });
  }
  const auto hashOfInputs = [&] { return fingerprint(storage[0]) ^ fingerprint(storage[1]); };
  const std::uint64_t inputsBefore = hashOfInputs();
  specimen.run(op, operands);

  if (isWide(op.precision)) op.precision = peer.reference;
  const SumReference reference(op, forReference);
  const Array& output = operands.back();
  Pairs pairs;
  forEachCoordinate(output.layout(), [&](Index number, const Indices& at) {
    const double unrounded = activated(op.activation, reference.expected()[number]);
    pairs.push_back({output[output.layout().positionOf(at)], roundTo(op.outputType(), unrounded),
                     reference.scales(Norm::kAbsolute)[number], unrounded});
  });
  Index written = 0;
  for (Index position = 0; position < storage.back().size(); ++position)
    written += storage.back().isPoisoned(position) ? 0 : 1;
  const bool seesStrayWrite = peer.checksGaps && written > std::ssize(pairs);
  const bool seesChangedInput = peer.checksInputs && hashOfInputs() != inputsBefore;
  return peer.passes(pairs) && !seesStrayWrite && !seesChangedInput;
}

}  // namespace

std::vector<std::string> peerNames(std::string_view op, Precision type) {
  std::vector<std::string> names;
  for (const Peer& peer : op == Gemm::kName ? peersOn(type) : std::vector<Peer>()) names.push_back(peer.name);
  for (const ModelPeer& peer : modelPeersOn(op, type)) names.push_back(peer.name);
  return names;
}

bool peerRejects(const std::string& peer, const Specimen& specimen, const std::vector<Case>& shapes) {
  const Precision type = precisionOf(shapes.at(0));
  const std::vector<Peer> ofGemm = peersOn(type);
  const std::vector<ModelPeer> ofOthers = modelPeersOn(opNameOf(shapes[0]), type);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the table must be repeatable
  return std::ranges::any_of(shapes, [&](const Case& shape) {
    // Their rules are for the default output.
    if (outputTypeOf(shape) != formatOf(type).defaultOutput || !specimen.takes(shape)) return false;
    if (const auto* gemm = partOf<Gemm>(shape))
      return !passesOn(*std::ranges::find(ofGemm, peer, &Peer::name), specimen, *gemm, random);
    return !std::ranges::find(ofOthers, peer, &ModelPeer::name)->passes(specimen, shape, random);
  });
}

}  // namespace gpuconform::detection
