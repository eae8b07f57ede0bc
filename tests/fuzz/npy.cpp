#include "src/inputs/npy.h"

#include <sstream>

#include "fuzzer.h"

void gpuconform::fuzz(const std::string& input) {
  std::istringstream file(input);
  const Array array = readNpy(file, kPrecisions[input.size() % 2]).array;
  std::stringstream written;
  writeNpy(written, array);
  require(readNpy(written, array.precision()).array.shape() == array.shape(), "what is written reads back");
}
