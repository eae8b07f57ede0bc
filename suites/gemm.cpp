#include "fixtures/case_sets.h"
#include "suites/spaces/spaces.h"

namespace gpuconform {
namespace gemm_cases {

const std::vector kAllTransposes = {Transposes::kNN, Transposes::kNT, Transposes::kTN, Transposes::kTT};

Cases<Gemm> basics() {
  return grid<Gemm>("m=33 n=17 k=65").vary(&Gemm::trans, kAllTransposes).vary({"", "data=spike_a"}) +
         grid<Gemm>("m=64 n=33 k=130 alpha=0.7 beta=1.3 ld_pad=3 offset=1 batch=2");
}

// Sizes on both sides of the tile edges, where remainder loops go wrong.
Cases<Gemm> tileEdges() {
  const auto shapes = grid<Gemm>()
                          .vary(&Gemm::m, {1, 3, 31, 32, 33, 64, 129})
                          .vary(&Gemm::n, {1, 3, 17, 64, 129})
                          .vary(&Gemm::k, {1, 7, 32, 431});
  return shapes.spread(&Gemm::trans, kAllTransposes) + shapes.spread(kExactData).vary(&Gemm::trans, kAllTransposes) +
         onRandomAndExactData(
             grid<Gemm>().vary({"m=256 n=256 k=256", "m=257 n=513 k=130"}).spread(&Gemm::trans, kAllTransposes));
}

// Libraries pick other kernels for aligned sizes, for vectors, and for long sums, which they split.
Cases<Gemm> kernelKinds() {
  return grid<Gemm>().vary({"m=33 n=17 k=65", "m=64 n=64 k=128", "m=100 n=1 k=50", "m=4 n=5 k=4100"});
}

Cases<Gemm> longSums() {
  return grid<Gemm>()
      .vary({"m=16 n=17 k=20000", "m=4 n=4 k=150001"})
      .vary({"", "data=positive", "data=spike_a", "data=spike_b bits=11"});
}

Cases<Gemm> storage() {
  const auto shapes = grid<Gemm>().vary({"m=33 n=17 k=65", "m=64 n=32 k=64"}).vary(&Gemm::trans, kAllTransposes);
  return shapes
             .vary({"ld_pad=1", "ld_pad=4", "offset=1", "ld_pad=3 offset=3 beta=1", "batch=3",
                    "batch=2 batch_gap=5 ld_pad=2 beta=-1"})
             .spread({"", "data=integers", "data=integers bits=11"}) +
         shapes.vary(kFences) + grid<Gemm>("m=1 n=1 k=7 batch=33").vary(kFences);
}

Cases<Gemm> emptySizes() {
  return grid<Gemm>("m=5 n=4 k=0").vary({"", "beta=1", "beta=1.3", "batch=2 ld_pad=1"}) +
         grid<Gemm>("k=3").vary({"m=0 n=4", "m=5 n=0"}) + grid<Gemm>("m=33 n=17 k=65 alpha=0");
}

Cases<Gemm> zerosInOperands() {
  return onRandomAndExactData(
             grid<Gemm>("m=40 n=50 k=128").vary(&Gemm::aDensity, {0.03, 0.3, 0.9}).vary(&Gemm::bDensity, {0.3, 1})) +
         grid<Gemm>("m=40 n=50 k=128 a_density=0");
}

Cases<Gemm> walk(Tier tier) {
  return boundaryWalk(grid<Gemm>("m=2 n=2 k=2 data=integers bits=11"), {&Gemm::m, &Gemm::n, &Gemm::k}, tier) +
         boundaryWalk(grid<Gemm>("m=1 n=1 k=1 data=integers bits=11"), {&Gemm::batch}, tier, kLargestJWhereSlow);
}

// From DeepBench, and the layers of transformers.
Cases<Gemm> workloads() {
  const auto deepBench =
      grid<Gemm>().vary({"m=1760 n=16 k=1760", "m=2048 n=64 k=2048 trans=tn", "m=4096 n=7133 k=4096 trans=nt",
                         "m=35 n=8457 k=1760", "m=7680 n=1 k=2560", "m=3072 n=7435 k=1024 trans=nt",
                         "m=512 n=8 k=500000", "m=1024 n=700 k=512", "m=176 n=1500 k=1408"});
  const auto layers =
      grid<Gemm>("trans=tn").vary({"m=2304 k=768", "m=3072 k=768", "m=30522 k=768", "m=4096 k=4096", "m=14336 k=4096"});
  return (deepBench + layers.vary(&Gemm::n, {1, 2048})).spread({"", "data=spike_a"});
}

// Libraries have FP8 and int8 kernels for aligned sizes and this transposition only.
Cases<Gemm> narrowBasics() {
  const auto aligned = grid<Gemm>("m=64 n=48 k=384 trans=tn");
  return inNarrowTypes(basics() + aligned.vary({"out=float", "b_type=e4m3", "b_type=e5m2"}) +
                       aligned.vary({"", "data=integers", "beta=1"}) + aligned.vary(kThroughRounding));
}

// Each alone, since a subject gets only those that it lists.
Cases<Gemm> withEachFeature(const Cases<Gemm>& shapes) {
  return shapes.with("trans=nt layout=row") + shapes.with("trans=tn")
                                                  .vary({"scale=tensor", "scale=vector", "scale=block", "bias_axis=m",
                                                         "bias_axis=n", "activation=relu", "activation=gelu"});
}

Cases<Gemm> eachFeature() {
  const auto wide = withEachFeature(grid<Gemm>("m=48 n=144 k=256"));
  return wide + inNarrowTypes(wide.vary({"", "data=integers", "out=float"}));
}

// What their covering arrays lack: nothing to add up, a sum that is split, and more lines than one launch grid holds.
Cases<Gemm> featuresAtTheLimits() {
  const auto small = grid<Gemm>("m=16 n=32 k=128");
  return inEveryType(withEachFeature(small.vary(kWithoutProducts) +
                                     small.vary({"k=0", "k=0 beta=1", "k=20480", "m=65552 k=16", "n=65552 k=16"})));
}

Cases<Gemm> narrowTypes() {
  const auto longAligned = grid<Gemm>("trans=tn").vary({"m=32 n=16 k=32768", "m=16 n=16 k=262144"});
  return narrowArithmetic(
             grid<Gemm>().vary({"m=33 n=17 k=65", "m=128 n=64 k=256 trans=tn", "m=16 n=32 k=4096 trans=tn"})) +
         inNarrowTypes(emptySizes() +
                       longAligned.vary({"", "data=positive", "data=ones", "data=cancel", "out=float"})) +
         inNarrowTypes(walk(Tier::kDefault).with("bits=0")).where([](const Gemm& op) {
           return std::max({op.m, op.n, op.k, op.batch}) % 2 == 1;
         });
}

// The features together, as a linear layer has them in PyTorch's terms and in those of BLAS.
Cases<Gemm> epilogues() {
  const auto layers = grid<Gemm>("m=160 n=272 k=400")
                          .vary({"trans=nt layout=row bias_axis=n", "trans=tn bias_axis=m"})
                          .vary(&Gemm::activation, {Activation::kNone, Activation::kRelu, Activation::kGelu});
  const auto scaled = layers.vary({"", "scale=tensor", "scale=vector", "scale=block"});
  const auto all = onRandomAndExactData(scaled) + layers.with("alpha=0.7 beta=1.3");
  return all + inNarrowTypes(scaled.vary({"", "data=integers"}) + layers.vary({"alpha=0.7 beta=1.3", "data=ties"}));
}

// The layers of language models, for so many tokens.
Cases<Gemm> layers(const Settings& weights, const Indices& tokens) {
  return inNarrowTypes(grid<Gemm>("trans=tn").vary(weights).vary(&Gemm::n, tokens))
      .spread({"", "data=integers", "data=cancel"});
}

Cases<Gemm> smallModels() {
  return layers({"m=2304 k=768", "m=768 k=3072"}, {1, 7, 128}) + layers({"m=768 k=768"}, {2048}) +
         layers({"m=4096 k=4096"}, {1, 16}) +
         inNarrowTypes(grid<Gemm>("m=256 n=64 k=7168 trans=tn out=float scale=block").vary({"", "data=cancel"}));
}

Cases<Gemm> largeModels() {
  return layers({"m=3072 k=768", "m=30522 k=768", "m=4096 k=4096", "m=14336 k=4096", "m=4096 k=14336"},
                {1, 2, 33, 512, 2048}) +
         inNarrowTypes(grid<Gemm>("m=128 n=4096 k=4096 trans=nt layout=row bias_axis=n activation=gelu"));
}

Cases<Gemm> random(std::uint64_t seed) {
  const auto shapes = randomShapes(grid<Gemm>(), {&Gemm::m, &Gemm::n, &Gemm::k}, 1500, 60, seed);
  return onRandomAndExactData(
      shapes.spread(&Gemm::trans, kAllTransposes).spread({"", "ld_pad=1", "offset=1", "batch=2"}));
}

// One size stays tiny, so the reference is linear in the largest operand. In float, 32772^2 elements pass 2^32 bytes,
// and 65540^2 pass 2^32 elements. The batches pass them in their total only.
Cases<Gemm> past32Bits() {
  return grid<Gemm>("data=integers bits=11")
             .only(Precision::kFloat)
             .vary({"m=65540 n=2 k=32772", "m=65540 n=65540 k=2", "m=2 n=2 k=2 ld_pad=536870914", "m=2 n=32772 k=32772",
                    "m=65540 n=2 k=65540 trans=tn", "m=2 n=65540 k=65540 trans=nt", "m=1024 n=2 k=1024 batch=1025",
                    "m=1024 n=2 k=1024 batch=4097", "m=2 n=1024 k=1024 batch=4097", "m=1024 n=1024 k=2 batch=4097"}) +
         grid<Gemm>("m=2 n=2 k=2 ld_pad=268435458 data=integers").only(Precision::kDouble);
}

std::vector<Case> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return basics() + narrowBasics() + eachFeature();
    case Tier::kDefault:
      return tileEdges() + kernelKinds().vary(kEveryFamily) + kernelKinds().vary(kScalings) + longSums() + storage() +
             emptySizes() + zerosInOperands() + walk(tier) + kernelKinds().with("data=cancel") + narrowTypes() +
             epilogues() + featuresAtTheLimits() + smallModels();
    case Tier::kFull:
      return workloads() + random(seed) + walk(tier) + largeModels() + inNarrowTypes(random(seed)) +
             netlibGrid({&Gemm::m, &Gemm::n, &Gemm::k}).vary(&Gemm::trans, kAllTransposes);
    default:
      return past32Bits();
  }
}

const bool kRegistered = registerCases(casesOf, gemmSpace);

}  // namespace gemm_cases

}  // namespace gpuconform
