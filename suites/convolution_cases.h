#pragma once

#include "fixtures/case_sets.h"

// The three convolutions have the same cases.

namespace gpuconform::convolution_cases {

inline const Settings kLayouts = {"layout=nchw", "layout=nhwc"};

template <class Conv>
Cases<Conv> basics() {
  return grid<Conv>("n=2 c=4 h=9 w=8 k=6 r=3 s=3")
      .vary({"pad=1", "stride=2 groups=2 layout=nhwc"})
      .vary({"", "data=spike_a"});
}

// Height and width differ in every parameter, so that mixing them up shows.
template <class Conv>
Cases<Conv> geometry() {
  const auto filters = grid<Conv>("n=3 c=4 h=13 w=11 k=6").vary({"r=1 s=1", "r=3 s=3", "r=5 s=5", "r=2 s=3"});
  const auto moves = filters.vary(
      {"", "pad=1", "pad=2,0", "stride=2", "stride=3,2 pad=1,2", "dilation=2", "dilation=1,2 stride=2,1 pad=1"});
  return onRandomAndExactData(moves.spread(kLayouts).spread({"", "", "flip=true", "groups=2"}));
}

// Tensor cores and tiles want multiples of 8 and 32.
template <class Conv>
Cases<Conv> channels() {
  const auto counts = grid<Conv>("n=2 h=8 w=8 r=3 s=3 pad=1")
                          .vary({"c=1 k=1", "c=3 k=33", "c=33 k=5", "c=32 k=32", "c=64 k=128", "c=32 k=32 groups=32",
                                 "c=8 k=16 groups=8", "c=32 k=64 groups=4"});
  return onRandomAndExactData(counts.vary(kLayouts));
}

template <class Conv>
Cases<Conv> kernelKinds() {
  return grid<Conv>().vary({"n=3 c=5 h=9 w=7 k=7 r=3 s=3 pad=1", "n=8 c=16 h=12 w=12 k=16 r=3 s=3 layout=nhwc"});
}

// For the filter's gradient, cuDNN's tiled FFT takes no others.
template <class Conv>
Cases<Conv> signals() {
  return grid<Conv>("n=3 c=4 k=6")
      .vary({"h=1 w=50 r=1 s=5", "h=37 w=1 r=3 s=1 pad=1,0", "h=1 w=200 r=1 s=33 flip=true"})
      .vary({"", "data=int8", "data=spike_a"});
}

template <class Conv>
Cases<Conv> volumes() {
  const auto shapes =
      grid<Conv>("n=2 c=4 d=6 h=7 w=8 k=4")
          .vary({"t=3 r=3 s=3 pad=1", "t=2 r=3 s=1 stride=2,1,3 pad=0,1,0", "t=2 r=2 s=2 dilation=2,1,2 groups=2"});
  return onRandomAndExactData(shapes.vary(kLayouts).spread({"", "flip=true"}));
}

template <class Conv>
Cases<Conv> longSums() {
  return grid<Conv>("n=16 c=2 h=40 w=40 k=2 r=3 s=3")
      .vary({"", "data=positive", "data=spike_b", "data=spike_a bits=11"});
}

// Libraries take seconds for one sum of millions of terms.
template <class Conv>
Cases<Conv> withFewerLongSums(const Cases<Conv>& walk) {
  const Indices all = boundarySizes(Tier::kFull, kLargestJ);
  const Indices fewer = boundarySizes(Tier::kFull, kLargestJWhereSlow);
  return walk.where([&](const Conv& op) {
    const Index length = termsTriedOf(op);
    return std::ranges::count(fewer, length) > 0 || std::ranges::count(all, length) == 0;
  });
}

// A kernel may try every tap at every position of the map, so the longest filters reach the image with their middle
// only.
inline Index paddingFor(Index taps) { return taps < (1 << 18) ? taps - 1 : taps / 2; }

// Backward data may try every tap at every position of the image, so there the padding makes the room.
template <class Conv>
void makeRoomForFilter(Conv& op) {
  if (op.t * op.r * op.s == 1) return;
  if constexpr (std::is_same_v<Conv, ConvBackwardData>) {
    op.pad = {paddingFor(op.r), paddingFor(op.s)};
    if (op.t > 1) op.pad.insert(op.pad.begin(), paddingFor(op.t));
  } else {
    std::tie(op.d, op.h, op.w) = std::tie(op.t, op.r, op.s);
  }
}

// These sizes take others along: a group has a channel, and a filter needs room.
template <class Conv>
Cases<Conv> tiedWalk() {
  const auto tiny = grid<Conv>("n=1 c=1 h=1 w=1 k=1 r=1 s=1 beta=1 data=int8");
  const auto along = [&](std::initializer_list<Index Conv::*> dimensions, int largestJ) {
    return boundaryWalk(tiny.only(Precision::kFloat), dimensions, Tier::kDefault) +
           boundaryWalk(tiny, dimensions, Tier::kFull, largestJ);
  };
  return (along({&Conv::groups, &Conv::t, &Conv::r, &Conv::s}, kLargestJ) + along({&Conv::d}, kLargestJWhereSlow))
      .changed([](Conv& op) {
        op.c = op.k = op.groups;
        makeRoomForFilter(op);
      });
}

template <class Conv>
Cases<Conv> walk(Tier tier) {
  const auto tiny = grid<Conv>("n=1 c=1 h=1 w=1 k=1 r=1 s=1 data=integers bits=11");
  const auto oneTerm = tiny.with("beta=1 data=int8 bits=0");  // which FFT and half precision can be judged on
  return boundaryWalk(tiny, {&Conv::n, &Conv::h, &Conv::w}, tier, kLargestJWhereSlow) +
         boundaryWalk(oneTerm, {&Conv::c, &Conv::k}, tier);
}

// The fastest engines want NHWC, and channels in multiples of 8.
template <class Conv>
Cases<Conv> narrowTypes() {
  const auto aligned =
      grid<Conv>("layout=nhwc")
          .vary({"n=4 c=64 h=14 w=14 k=64 r=3 s=3 pad=1", "n=8 c=32 h=28 w=28 k=32 r=3 s=3 pad=1 groups=32"});
  return narrowArithmetic(kernelKinds<Conv>() + aligned) +
         inNarrowTypes(channels<Conv>() + signals<Conv>() + volumes<Conv>() + longSums<Conv>());
}

// Beyond the classes of the covering arrays: the patches of vision transformers, AlexNet's first layer, the dilations
// of DeepLab and WaveNet, the groups of ResNeXt, and the wide depthwise filters of RepLKNet.
template <class Conv>
Cases<Conv> unusualLayers() {
  const auto layers = grid<Conv>("n=2").vary(
      {"c=3 h=64 w=48 k=32 r=16 s=16 stride=16", "c=3 h=42 w=56 k=24 r=14 s=14 stride=14",
       "c=3 h=47 w=43 k=16 r=11 s=11 stride=4 pad=2", "c=16 h=33 w=31 k=16 r=3 s=3 pad=12 dilation=12",
       "c=8 h=1 w=1500 k=8 r=1 s=2 dilation=1,512", "c=128 h=7 w=8 k=128 r=3 s=3 pad=1 groups=32",
       "c=4 h=32 w=32 k=4 r=31 s=31 pad=15 groups=4"});
  const auto all = onRandomAndExactData(layers.vary(kLayouts));
  return all + inNarrowTypes(all);
}

// Layers of ResNet, Inception, DeepSpeech and MobileNet.
template <class Conv>
Cases<Conv> workloads() {
  const auto layers = grid<Conv>().vary(
      {"n=8 c=3 h=224 w=224 k=64 r=7 s=7 stride=2 pad=3", "n=8 c=64 h=56 w=56 k=64 r=3 s=3 pad=1",
       "n=16 c=128 h=28 w=28 k=128 r=3 s=3 pad=1", "n=16 c=256 h=14 w=14 k=256 r=3 s=3 pad=1",
       "n=16 c=512 h=7 w=7 k=512 r=3 s=3 pad=1", "n=8 c=64 h=56 w=56 k=256 r=1 s=1",
       "n=8 c=1024 h=14 w=14 k=2048 r=1 s=1 stride=2", "n=16 c=192 h=28 w=28 k=32 r=5 s=5 pad=2",
       "n=8 c=1 h=161 w=700 k=32 r=5 s=20 stride=2", "n=8 c=32 h=112 w=112 k=32 r=3 s=3 pad=1 groups=32",
       "n=16 c=512 h=14 w=14 k=512 r=3 s=3 pad=1 groups=512"});
  return onRandomAndExactData(layers.vary(kLayouts));
}

template <class Conv>
Cases<Conv> random(std::uint64_t seed) {
  const auto shapes =
      randomShapes(grid<Conv>("pad=2"), {&Conv::n, &Conv::c, &Conv::h, &Conv::w, &Conv::k}, 48, 30, seed);
  return onRandomAndExactData(
      shapes.spread({"r=3 s=3", "r=5 s=5", "r=3 s=5"}).spread({"", "stride=2"}).spread(kLayouts));
}

// The images and the maps pass 2^32 bytes and 2^32 elements within one image, and in their total only. So do the
// filters.
template <class Conv>
Cases<Conv> past32Bits() {
  const auto pointwise = grid<Conv>("r=1 s=1 data=integers bits=11").only(Precision::kFloat);
  return pointwise.with("h=1024 w=1024 k=1 stride=8").vary({"n=2 c=1025", "n=1 c=4097"}) +
         pointwise.with("c=256 h=64 w=64 k=1 stride=8").vary({"n=1025", "n=4097"}) +
         pointwise.with("c=1 h=64 w=64").vary({"n=1 k=1048577", "n=65 k=16384"}) +
         pointwise.with("n=1 c=65540 h=1 w=2 k=65540");
}

template <class Conv>
Cases<Conv> casesOf(Tier tier, std::uint64_t seed) {
  switch (tier) {
    case Tier::kSmoke:
      return basics<Conv>() + inNarrowTypes(basics<Conv>());
    case Tier::kDefault:
      return geometry<Conv>() + channels<Conv>() + kernelKinds<Conv>().vary(kEveryFamily) +
             kernelKinds<Conv>().vary(kScalings) + kernelKinds<Conv>().vary(kFences) +
             kernelKinds<Conv>().with("offset=1") + signals<Conv>() + volumes<Conv>() + longSums<Conv>() +
             walk<Conv>(tier) + narrowTypes<Conv>() + unusualLayers<Conv>();
    case Tier::kFull:
      return workloads<Conv>() + inNarrowTypes(workloads<Conv>()) + random<Conv>(seed) +
             withFewerLongSums(walk<Conv>(tier) + tiedWalk<Conv>());
    default:
      return past32Bits<Conv>();
  }
}

}  // namespace gpuconform::convolution_cases
