#!/usr/bin/env bash
# use_package.sh WAY CHECKOUT BUILD RELEASE [ARGUMENT]...
# Installs today's package, and uses it as a user of the release in the folder RELEASE did.
set -euo pipefail
way=$1 checkout=$2 built=$3 release=$4

# shellcheck source=tests/package/empty_folder.sh
source "$checkout/tests/package/empty_folder.sh"

build_example() {
  install_package
  cmake -S "$release/examples/$1" -B build -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build build
}

host_example() {
  build_example host
  prints 'my_gemm .* pass' ctest --test-dir build --verbose
}

matchers_example() {
  build_example matchers
  prints 'PASSED  ] 1 test' ctest --test-dir build --verbose
}

internals() {
  install_package
  cmake -S "$checkout/tests/compatibility/internals" -B build -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build build
  build/internals
}

# Listing tests needs no GPU.
cuda_example() {
  build_example cuda
  prints tiled_sgemm_ "$prefix/bin/gpuconform" --worker build/tiled_sgemm --tier smoke --gtest_list_tests
}

python_examples() {
  mkdir modules
  cp "$release"/examples/python/*.py .
  export PYTHONPATH=$built/python:$folder/modules
  prints 'mine .* pass' "$built/bin/gpuconform" --worker 'python3 numpy_gemm.py' --tier smoke

  # Up to the list of tests, the Triton example needs only the names of its two frameworks.
  touch modules/torch.py
  mkdir modules/triton
  echo 'def jit(**options): return lambda kernel: kernel' >modules/triton/__init__.py
  echo 'constexpr = None' >modules/triton/language.py
  prints triton_ieee_ "$built/bin/gpuconform" --worker 'python3 triton_matmul.py' --tier smoke --gtest_list_tests
}

# headers LEFT_OUT [COMPILER FLAG]...
# Each compiles alone, but for those that match the pattern LEFT_OUT.
headers() {
  install_package
  grep -vE "$1" "$release/headers.txt" |
    xargs -P "$(nproc)" -I HEADER "$CXX" -std=c++20 -fsyntax-only -I "$prefix/include" "${@:2}" -include HEADER -xc++ /dev/null
}

"$way" "${@:5}"
