#pragma once

#include <cuda_fp8.h>
#include <library_types.h>

#include <cstring>
#include <map>
#include <random>

#include "plain.h"

// Matrices of any type, for the reproducers of products. The keys are those of a case, so that one can be pasted.

struct Type {
  cudaDataType code;
  long bytes;
  void (*encode)(double value, std::uint8_t* place);
  double (*decode)(const std::uint8_t* place);
};

template <class T, class Wide = float>
Type typeOf(cudaDataType code) {
  return {code, sizeof(T),
          [](double value, std::uint8_t* place) { *reinterpret_cast<T*>(place) = T(static_cast<Wide>(value)); },
          [](const std::uint8_t* place) -> double { return static_cast<Wide>(*reinterpret_cast<const T*>(place)); }};
}

inline Type typeNamed(const std::string& name) {
  static const std::map<std::string, Type> kTypes = {{"float", typeOf<float>(CUDA_R_32F)},
                                                     {"double", typeOf<double, double>(CUDA_R_64F)},
                                                     {"half", typeOf<__half>(CUDA_R_16F)},
                                                     {"bfloat16", typeOf<__nv_bfloat16>(CUDA_R_16BF)},
                                                     {"e4m3", typeOf<__nv_fp8_e4m3>(CUDA_R_8F_E4M3)},
                                                     {"e5m2", typeOf<__nv_fp8_e5m2>(CUDA_R_8F_E5M2)},
                                                     {"int8", typeOf<std::int8_t, int>(CUDA_R_8I)},
                                                     {"int32", typeOf<int, int>(CUDA_R_32I)}};
  must(kTypes.contains(name) ? 0 : -1);
  return kTypes.at(name);
}

/// A number as a library takes it.
inline std::vector<std::uint8_t> bytesOf(const Type& type, double value) {
  std::vector<std::uint8_t> bytes(type.bytes);
  type.encode(value, bytes.data());
  return bytes;
}

/// A batch of matrices of small whole numbers times a power of two, whose products add up exactly in any order.
class Matrix {
 public:
  struct Shape {
    long rows, columns;
    bool storesRows = false;
    long pad = 0, offset = 0, entries = 1, gap = 0;
  };

  Matrix(const Settings& settings, const Type& type, const Shape& shape, unsigned seed)
      : type_(type), shape_(shape), isAtEnd_(settings.text("fence", "") == "end") {
    const long span = at(shape.entries - 1, shape.rows - 1, shape.columns - 1) + 1;
    stored_.assign(span * type.bytes + (isAtEnd_ ? 0 : kGuardBytes), 0xFF);
    const bool isOne = settings.text("data", "") == "ones";
    const double unit = std::ldexp(1.0, settings.number("exponent", 0));
    std::minstd_rand random(seed);
    std::uniform_int_distribution integers(-settings.number("largest", 3), settings.number("largest", 3));
    forEach([&](long entry, long i, long j) { set(entry, i, j, unit * (isOne ? 1 : integers(random))); });
  }

  [[nodiscard]] long leading() const { return (shape_.storesRows ? shape_.columns : shape_.rows) + shape_.pad; }
  [[nodiscard]] long stride() const {
    return leading() * (shape_.storesRows ? shape_.rows : shape_.columns) + shape_.gap;
  }

  double operator()(long entry, long i, long j) const { return type_.decode(&stored_[at(entry, i, j) * type_.bytes]); }
  void set(long entry, long i, long j, double value) { type_.encode(value, &stored_[at(entry, i, j) * type_.bytes]); }

  template <class Visit>
  void forEach(Visit visit) const {
    for (long entry = 0; entry < shape_.entries; ++entry) {
      for (long j = 0; j < shape_.columns; ++j) {
        for (long i = 0; i < shape_.rows; ++i) visit(entry, i, j);
      }
    }
  }

  /// Returns where its first element lies.
  void* toDevice() {
    onDevice_ = isAtEnd_ ? uploadAtEndOfBlock(stored_) : upload(stored_);
    return onDevice_ + shape_.offset * type_.bytes;
  }

  /// Compares the copy on the device with what this one holds now.
  [[nodiscard]] ExitStatus report(int status) const {
    if (!hasRun(status)) return kFaulty;
    Matrix actual = *this;
    actual.stored_ = download(onDevice_, stored_.size());
    long wrong = 0;
    double largest = 0;
    forEach([&](long entry, long i, long j) {
      const double error = std::abs(actual(entry, i, j) - (*this)(entry, i, j));
      if (actual(entry, i, j) != (*this)(entry, i, j) && wrong++ == 0)
        std::printf("first at [%ld, %ld]: %.17g for %.17g\n", i, j, actual(entry, i, j), (*this)(entry, i, j));
      largest = std::max(largest, error);
      actual.set(entry, i, j, (*this)(entry, i, j));
    });
    const bool isIntact = actual.stored_ == stored_;
    std::printf("%ld of %ld wrong, by up to %g; the bytes around them %s\n", wrong,
                shape_.entries * shape_.rows * shape_.columns, largest, isIntact ? "are intact" : "have changed");
    return wrong == 0 && isIntact ? kRight : kFaulty;
  }

 private:
  static constexpr long kGuardBytes = 4096;

  [[nodiscard]] long at(long entry, long i, long j) const {
    return shape_.offset + entry * stride() + (shape_.storesRows ? i * leading() + j : i + j * leading());
  }

  Type type_;
  Shape shape_;
  bool isAtEnd_;
  std::vector<std::uint8_t> stored_;
  std::uint8_t* onDevice_ = nullptr;
};
