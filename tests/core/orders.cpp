#include "orders.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <span>

namespace gpuconform {
namespace {

using Terms = std::span<const Term>;
using Add = std::function<double(const Sum&, Precision)>;

// Applies alpha and beta to what `add(terms, zero)` gives.
template <class Function>
Add scaled(Function add) {
  return [=](const Sum& sum, Precision precision) {
    return withType(precision, [&]<class T>(T zero) -> double {
      return static_cast<T>(sum.alpha) * add(Terms(sum.terms), zero) +
             static_cast<T>(sum.beta) * static_cast<T>(sum.addend);
    });
  };
}

template <class T>
T fused(Terms terms, std::size_t step = 1) {
  T total = 0;
  for (std::size_t i = 0; i < terms.size(); i += step) {
    total = std::fma(static_cast<T>(terms[i].left), static_cast<T>(terms[i].right), total);
  }
  return total;
}

template <class T>
T pairwise(Terms terms) {  // NOLINT(misc-no-recursion)
  if (terms.size() <= 2) return fused<T>(terms);
  return pairwise<T>(terms.first(terms.size() / 2)) + pairwise<T>(terms.subspan(terms.size() / 2));
}

template <class T>
T inBlocks(Terms terms, std::size_t size) {
  T total = 0;
  for (std::size_t first = 0; first < terms.size(); first += size) {
    total += fused<T>(terms.subspan(first, std::min(size, terms.size() - first)));
  }
  return total;
}

// The lanes are added up as a warp does it.
Add inLanes(std::size_t lanes) {
  return scaled([=]<class T>(Terms terms, T) {
    std::vector<Term> partials;
    for (std::size_t lane = 0; lane < std::min(lanes, terms.size()); ++lane) {
      partials.push_back({fused<T>(terms.subspan(lane), lanes), 1});
    }
    return pairwise<T>(partials);
  });
}

// As warps that take turns at the tiles of a sum.
Add inSlices(std::size_t slices, std::size_t tile) {
  return scaled([=]<class T>(Terms terms, T) {
    std::vector<std::vector<Term>> shares(slices);
    for (std::size_t i = 0; i < terms.size(); ++i) shares[i / tile % slices].push_back(terms[i]);
    T total = 0;
    for (const std::vector<Term>& share : shares) total += fused<T>(share);
    return total;
  });
}

Add rearranged(const std::function<void(std::vector<Term>&)>& rearrange) {
  return [=](Sum sum, Precision precision) {
    rearrange(sum.terms);
    return inLanes(1)(sum, precision);
  };
}

double asNetlib(const Sum& sum, Precision precision) {
  return withType(precision, [&]<class T>(T) -> double {
    T total = static_cast<T>(sum.beta) * static_cast<T>(sum.addend);
    for (const Term& term : sum.terms) {
      total += static_cast<T>(sum.alpha) * static_cast<T>(term.right) * static_cast<T>(term.left);
    }
    return total;
  });
}

double withBits(double value, int bits, double (*round)(double)) {
  if (value == 0 || !std::isfinite(value)) return value;
  const int shift = bits - 1 - std::ilogb(value);
  return std::ldexp(round(std::ldexp(value, shift)), -shift);
}

// It takes eight exact products and the running sum, cuts each 25 bits below the largest, and cuts their sum to float.
Add onTensorCore(double (*roundInput)(double)) {
  return scaled([=]<class T>(Terms terms, T) {
    double total = 0;
    for (std::size_t first = 0; first < terms.size(); first += 8) {
      std::vector<double> parts = {total};
      for (const Term& term : terms.subspan(first, std::min<std::size_t>(8, terms.size() - first))) {
        parts.push_back(withBits(term.left, 11, roundInput) * withBits(term.right, 11, roundInput));
      }
      const double largest = std::abs(std::ranges::max(parts, {}, [](double part) { return std::abs(part); }));
      total = std::reduce(parts.begin(), parts.end());
      if (largest == 0 || !std::isfinite(total)) continue;
      const double unit = std::ldexp(1.0, std::ilogb(largest) - 25);
      total = 0;
      for (const double part : parts) total += std::trunc(part / unit) * unit;
      total = withBits(total, 24, std::trunc);
    }
    return static_cast<T>(total);
  });
}

double inHalf(double value, bool flushes) {
  if (std::abs(value) >= 65520) return value * HUGE_VAL;
  if (std::abs(value) >= 0x1p-14) return withBits(value, 11, std::nearbyint);
  return flushes ? 0 : std::nearbyint(value * 0x1p24) * 0x1p-24;
}

Add throughHalf(bool flushes) {
  return [=](Sum sum, Precision precision) {
    for (Term& term : sum.terms) term = {inHalf(term.left, flushes), inHalf(term.right, flushes)};
    return inHalf(onTensorCore(std::round)(sum, precision), flushes);
  };
}

}  // namespace

double kahanSum(const Sum& sum, Precision precision) {
  return scaled([]<class T>(Terms terms, T) {
    T total = 0;
    T excess = 0;
    for (const Term& term : terms) {
      const T corrected = static_cast<T>(term.left) * static_cast<T>(term.right) - excess;
      const T next = total + corrected;
      excess = (next - total) - corrected;
      total = next;
    }
    return total;
  })(sum, precision);
}

std::vector<Order> correctOrders() {
  std::vector<Order> orders = {
      {"backward", rearranged([](std::vector<Term>& terms) { std::ranges::reverse(terms); })},
      {"shuffled",
       rearranged([](std::vector<Term>& terms) { std::ranges::shuffle(terms, std::mt19937(terms.size())); })},
      {"pairwise", scaled([]<class T>(Terms terms, T) { return pairwise<T>(terms); })},
      {"blocks of 32", scaled([]<class T>(Terms terms, T) { return inBlocks<T>(terms, 32); })},
      {"blocks of 384", scaled([]<class T>(Terms terms, T) { return inBlocks<T>(terms, 384); })},
      {"split in 3", scaled([]<class T>(Terms terms, T) { return inBlocks<T>(terms, terms.size() / 3 + 1); })},
      {"split in 16", scaled([]<class T>(Terms terms, T) { return inBlocks<T>(terms, terms.size() / 16 + 1); })},
      {"2 slices of tiles of 32", inSlices(2, 32)},
      {"4 slices of tiles of 16", inSlices(4, 16)},
      {"32 lanes of vectors of 2", inSlices(32, 2)},
      {"Netlib", asNetlib},
      {"Kahan", kahanSum},
      {"long double", [](const Sum& sum, Precision precision) { return roundTo(precision, exactValue(sum)); }},
      {"tensor core, inputs cut", onTensorCore(std::trunc), Arithmetic::kTf32},
      {"tensor core, inputs rounded", onTensorCore(std::round), Arithmetic::kTf32},
      {"half", throughHalf(false), Arithmetic::kHalf},
      {"half without subnormals", throughHalf(true), Arithmetic::kHalf}};
  for (const std::size_t lanes : {1, 2, 3, 6, 12, 32, 33, 128}) {
    orders.push_back({std::to_string(lanes) + " lanes", inLanes(lanes)});
  }
  return orders;
}

}  // namespace gpuconform
