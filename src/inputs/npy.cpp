#include "src/inputs/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "gpuconform/ops/input_error.h"
#include "src/inputs/memory_need.h"
#include "src/inputs/stream_size.h"
#include "src/support/text.h"
#include "src/tensor/bits_of.h"

namespace gpuconform {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr const char* kSaveAgain = "; save it again with numpy.save";

struct ElementType {
  bool isBigEndian;
  char kind;
  int bytes;
};

std::string readBytes(std::istream& file, Index count) {
  if (count > bytesLeft(file)) throw InputError(std::string("the file ends within its header") + kSaveAgain);
  std::string bytes(count, '\0');
  file.read(bytes.data(), count);
  return bytes;
}

std::uint64_t unsignedOf(std::string_view bytes, bool isBigEndian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[isBigEndian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

std::string readHeader(std::istream& file) {
  const std::string start = readBytes(file, std::min(std::ssize(kMagic), bytesLeft(file)));
  expect(!start.starts_with("PK"), "it is a .npz archive; save one array with numpy.save");
  expect(start == kMagic, std::string("this is not a .npy file") + kSaveAgain);
  const int version = static_cast<unsigned char>(readBytes(file, 2)[0]);
  if (version < 1 || version > 3)
    throw InputError(fmt::format(".npy version {} is not one of 1 to 3{}", version, kSaveAgain));
  return readBytes(file, static_cast<Index>(unsignedOf(readBytes(file, version == 1 ? 2 : 4), false)));
}

// The text from the value of `key` on, in a Python dictionary.
std::string_view valueOf(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) throw InputError(fmt::format("the header has no '{}'{}", key, kSaveAgain));
  return trim(header.substr(colon + 1));
}

// NumPy has no name for the types of ml_dtypes, and saves their bits as V2, V1 or f1.
bool isBitsOf(Precision precision, std::string_view code) {
  return (precision == Precision::kBfloat16 && code == "V2") || (precision == Precision::kE4m3 && code == "V1") ||
         (precision == Precision::kE5m2 && (code == "f1" || code == "V1"));
}

ElementType elementType(std::string_view header, Precision wanted) {
  std::string_view text = valueOf(header, "descr");
  expect(text.starts_with('\'') || text.starts_with('"'), "it holds records; save one plain array of numbers");
  text = text.substr(1, text.find(text[0], 1) - 1);
  expect(text.size() < 2 || text[1] != 'c',
         "it holds complex numbers, and only real ones are supported; save a real array");
  if (!text.empty() && isBitsOf(wanted, text.substr(1))) return {text[0] == '>', 'V', formatOf(wanted).bytes};
  const Names known = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"};
  if (text.size() != 3 || std::ranges::find(known, text.substr(1)) == known.end()) {
    throw InputError("its type " + quote(text) + " is not supported; save integers, or floats of 16, 32 or 64 bits");
  }
  return {text[0] == '>', text[1], text[2] - '0'};
}

Layout layoutOf(std::string_view header) {
  const std::string_view text = valueOf(header, "shape");
  const std::string malformed = std::string("the shape in the header is malformed") + kSaveAgain;
  expect(text.starts_with('(') && text.find(')') != std::string_view::npos, malformed);
  Indices shape;
  for (std::string_view part : split(text.substr(1, text.find(')') - 1), ',')) {
    part = trim(part.substr(0, part.find('L')));  // Python 2 wrote 3L
    if (part.empty()) continue;
    shape.push_back(parseInteger(part).value_or(-1));
    expect(shape.back() >= 0 && shape.size() <= 64, malformed);
  }
  if (shape.empty()) shape = {1};
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  const std::string_view isFortran = valueOf(header, "fortran_order");
  expect(isFortran.starts_with("True") || isFortran.starts_with("False"),
         std::string("fortran_order is neither True nor False") + kSaveAgain);
  if (isFortran.starts_with("True")) std::reverse(order.begin(), order.end());
  return Layout::packed(shape, order);
}

double decoded(Precision precision, std::uint64_t bits) {
  return withAnyType(precision, [=]<class T>(T) -> double { return std::bit_cast<T>(static_cast<BitsOf<T>>(bits)); });
}

// A long double holds every 64-bit integer, so each value is rounded once.
long double numberOf(std::uint64_t bits, const ElementType& type, Precision wanted) {
  if (type.kind == 'V') return decoded(wanted, bits);
  const int unused = 64 - 8 * type.bytes;
  if (type.kind == 'i') return static_cast<std::int64_t>(bits << unused) >> unused;
  if (type.kind != 'f') return bits;
  if (type.bytes == 2) return decoded(Precision::kHalf, bits);
  return type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

}  // namespace

Loaded readNpy(std::istream& file, Precision precision) {
  const std::string header = readHeader(file);
  const ElementType type = elementType(header, precision);
  const Layout layout = layoutOf(header);
  const Index count = layout.count();
  if (const Index left = bytesLeft(file); count * type.bytes != left) {
    throw InputError(fmt::format("the header promises {} bytes of data, but the file holds {}{}",
                                 withCommas(count * type.bytes), withCommas(left), kSaveAgain));
  }
  expectRoomFor(static_cast<double>(count) * formatOf(precision).bytes);
  Loaded loaded{.array = Array(precision, layout), .isBoolean = type.kind == 'b'};
  constexpr Index kElementsPerRead = 1 << 16;
  for (Index begin = 0; begin < count; begin += kElementsPerRead) {
    const Index elements = std::min(kElementsPerRead, count - begin);
    const std::string block = readBytes(file, elements * type.bytes);
    for (Index i = 0; i < elements; ++i) {
      const std::string_view bytes = std::string_view(block).substr(i * type.bytes, type.bytes);
      loaded.set(begin + i, numberOf(unsignedOf(bytes, type.isBigEndian), type, precision));
    }
  }
  return loaded;
}

void writeNpy(std::ostream& file, const Array& array) {
  const Format& own = formatOf(array.precision());
  const bool isKnownToNumpy = own.isInteger() || isWide(own.precision) || own.precision == Precision::kHalf;
  const Array packed(isKnownToNumpy ? own.precision : Precision::kFloat, Layout::rowMajor(array.shape()));
  copyElements(array, packed);
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                   std::endian::native == std::endian::big ? '>' : '<', own.isInteger() ? 'i' : 'f',
                                   formatOf(packed.precision()).bytes, fmt::join(array.shape(), ", "));
  header.resize((header.size() + 10) / 64 * 64 + 53, ' ');
  header += '\n';
  file << kMagic << '\1' << '\0' << static_cast<char>(header.size() % 256) << static_cast<char>(header.size() / 256)
       << header;
  file.write(packed.storage<char>(), std::ssize(packed.bytes()));
}

}  // namespace gpuconform
