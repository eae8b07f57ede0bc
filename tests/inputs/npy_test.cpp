#include "src/inputs/npy.h"

#include <fmt/format.h>

#include <sstream>

#include "support.h"

namespace gpuconform {
namespace {

using namespace std::string_literals;

std::string npy(std::string_view type, std::string_view shape, const std::string& data,
                std::string_view isFortran = "False", char version = 1) {
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", type, isFortran, shape);
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0') +
         header + data;
}

Loaded readBytes(const std::string& bytes, Precision precision = Precision::kDouble) {
  std::istringstream file(bytes);
  return readNpy(file, precision);
}

TEST(Npy, ReadsVersionsOneToThree) {
  for (const char version : {1, 2, 3}) {
    EXPECT_THAT(valuesOf(readBytes(npy("'|u1'", "(2,)", "\1\xff", "False", version)).array), ElementsAre(1, 255));
  }
}

TEST(Npy, ReadsFortranOrder) {
  const Array array = readBytes(npy("'|i1'", "(2, 3)", "\1\2\3\4\5\6", "True")).array;
  EXPECT_THAT(array.shape(), ElementsAre(2, 3));
  EXPECT_THAT(valuesOf(array), ElementsAre(1, 3, 5, 2, 4, 6));
}

TEST(Npy, ReadsEitherByteOrder) {
  EXPECT_EQ(readBytes(npy("'<i2'", "()", "\xfe\xff")).array[0], -2);
  EXPECT_EQ(readBytes(npy("'>i2'", "()", "\xfe\xff")).array[0], -257);
  EXPECT_EQ(readBytes(npy("'>f4'", "()", "\x3f\xc0\0\0"s)).array[0], 1.5);
}

TEST(Npy, ReadsNormalSubnormalAndInfiniteHalves) {
  EXPECT_THAT(valuesOf(readBytes(npy("'>f2'", "(3,)", "\xbe\0\0\1\x7c\0"s)).array),
              ElementsAre(-1.5, 0x1p-24, HUGE_VAL));
}

TEST(Npy, RoundsALongIntegerOnceAndSaysSo) {
  // 2^62 + 2^38 + 1 becomes a tie as a double, which would then round down.
  const Loaded loaded = readBytes(npy("'>i8'", "()", "\x40\0\0\x40\0\0\0\1"s), Precision::kFloat);
  EXPECT_EQ(loaded.array[0], 0x1p62 + 0x1p39);
  EXPECT_TRUE(loaded.rounded);
}

TEST(Npy, DoesNotCallNanRounded) {
  EXPECT_FALSE(readBytes(npy("'>f8'", "()", "\x7f\xf8\0\0\0\0\0\0"s), Precision::kFloat).rounded);
}

TEST(Npy, NamesWhatItCannotRead) {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"1,2\n", "not a .npy file"},
      {"PK\3\4", ".npz"},
      {npy("'<f4'", "()", "1234", "False", 4), "version 4"},
      {npy("'<c8'", "()", "12345678"), "complex"},
      {npy("'|O'", "()", ""), "'|O' is not supported"},
      {npy("[('x', '<f4')]", "()", "1234"), "records"},
      {npy("'<f4'", "()", "1234", "1"), "fortran_order"},
      {npy("'<f4'", "(-1,)", ""), "shape"},
      {npy("'<f4'", "(2,)", "1234"), "promises 8 bytes of data, but the file holds 4"},
      {npy("'<f8'", "(1000000, 1000000)", ""), "promises 8,000,000,000,000 bytes"},
      {npy("'<f8'", "(4294967296, 4294967296)", ""), "overflow"}};
  for (const auto& refusal : refusals) EXPECT_THAT([&] { readBytes(refusal.first); }, isRefusedWith(refusal.second));
}

TEST(Npy, RefusesAFileCutAtAnyByte) {
  const std::string whole = npy("'<i2'", "(2, 2)", "12345678");
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(readBytes(whole.substr(0, size)), InputError) << size;
}

TEST(Npy, ReadsBackAnyArrayThatItWrote) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const Indices shape = {dice.below(5), 1 + dice.below(5), dice.below(40)};
    const Array array(kPrecisions[seed % 2], Layout::packed(shape, {2, 0, 1}));
    for (Index i = 0; i < array.size(); ++i) array.set(i, dice.real());
    std::ostringstream file;
    writeNpy(file, array);

    const Loaded loaded = readBytes(file.str(), array.precision());
    ASSERT_EQ(loaded.array.shape(), shape) << "seed " << seed;
    ASSERT_EQ(valuesOf(loaded.array), valuesOf(array)) << "seed " << seed;
    ASSERT_FALSE(loaded.rounded) << "seed " << seed;
  }
}

}  // namespace
}  // namespace gpuconform
