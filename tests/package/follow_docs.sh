#!/usr/bin/env bash
# follow_docs.sh WAY CHECKOUT BUILD
# Uses gpuconform in one of the ways that the docs describe, in an empty folder outside the checkout.
set -euo pipefail
way=$1 checkout=$2 built=$3

# shellcheck source=tests/package/empty_folder.sh
source "$checkout/tests/package/empty_folder.sh"

# build_example NAME [CMAKE OPTION]...
build_example() {
  install_package
  cp -r "$prefix/share/doc/gpuconform/examples/$1" project
  cmake -S project -B build -DCMAKE_PREFIX_PATH="$prefix" "${@:2}"
  cmake --build build
}

# A repository of the checkout as it is now, committed or not.
make_repository() {
  mkdir repository
  tar -C "$checkout" -c --exclude='./.*' --exclude='./build*' --exclude=./shared . | tar -C repository -x
  git -C repository init --quiet --initial-branch=main
  git -C repository add --all
  git -C repository -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet -m Test
}

installed_worker() {
  build_example host
  prints 'my_gemm .* pass' ctest --test-dir build --verbose

  # No link of the installed manual is dead.
  grep -rHoP --include='*.md' '\]\(\K(?!http)[^)# ]+(?=[)#])' "$prefix/share/doc/gpuconform" |
    while IFS=: read -r page target; do ls -d "$(dirname "$page")/$target" >/dev/null; done

  # The test that the package registers can fail.
  sed -i 's/i < k;/i < k - 1;/' project/my_gemm.cpp
  cmake --build build
  if ctest --test-dir build --output-on-failure >output.txt; then exit 1; fi
  grep 'likely cause' output.txt

  # A type without a precision must not pass for another.
  echo 'void add(gpuconform::Subjects& subjects) { subjects.add<gpuconform::Gemm, int>("", [](const auto&) {}); }' >>project/my_gemm.cpp
  if cmake --build build >output.txt; then exit 1; fi
  grep 'no precision of this type' output.txt
}

installed_matchers() {
  build_example matchers
  prints 'PASSED  ] 1 test' ctest --test-dir build --verbose
}

# Listing tests needs no GPU.
installed_cuda_worker() {
  build_example cuda
  prints tiled_sgemm_ "$prefix/bin/gpuconform" --worker build/tiled_sgemm --tier smoke --gtest_list_tests
}

fetched_worker() {
  make_repository
  cp -r "$checkout/examples/host" project
  cmake -S project -B build -DGPUCONFORM_URL="file://$folder/repository"
  cmake --build build -- -n >plan.txt
  grep 'Linking .*bin/gpuconform$' plan.txt
  if grep -E 'host-worker|cuda|matchers' plan.txt; then exit 1; fi

  # That program takes minutes to build, so the one at hand stands in.
  cmake build -DGPUCONFORM_PROGRAM="$built/bin/gpuconform"
  cmake --build build
  [[ $(find build -name 'lib*.a' -printf '%f\n' | sort | xargs) == 'libgpuconform_ops.a libgpuconform_worker.a' ]]
  prints 'my_gemm .* pass' ctest --test-dir build --verbose
}

archive() {
  cpack --config "$built/CPackConfig.cmake" -B "$folder"
  tar -xf gpuconform-*.tar.gz
  prints '^PASSED' gpuconform-*/bin/gpuconform --tier smoke --subject thrust_host --subject openblas
}

# Without optimisation and CUDA, only to build it sooner.
python_package() {
  if ! python3 -c 'import ml_dtypes, nanobind, numpy, pip, pytest, scikit_build_core'; then
    echo "Without a network, pip needs scikit-build-core and nanobind to be installed."
    exit 77
  fi
  make_repository
  python3 -m pip wheel --no-index --no-deps --no-build-isolation "git+file://$folder/repository" \
    --config-settings=cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0 --config-settings=cmake.define.GPUCONFORM_CUDA=OFF
  rm -rf repository
  python3 -m venv --without-pip environment
  python3 -m pip --python environment/bin/python install --no-index --no-deps gpuconform-*.whl
  # The dependencies are borrowed, and any other gpuconform comes after this one.
  python3 -c 'import sys; print(*sys.path[1:], sep="\n")' >"$(echo environment/lib/*/site-packages)/borrowed.pth"
  PATH=$folder/environment/bin:$PATH

  prints '^PASSED' gpuconform --tier smoke
  local version
  version=$(python3 -c 'import gpuconform; print(gpuconform.__version__)')
  prints "^gpuconform $version$" gpuconform --version
  ls gpuconform-"$version"-*.whl environment/lib/*/site-packages/gpuconform/{py.typed,_core.pyi}
  prints '^pass' python3 -c 'import gpuconform, numpy; print(gpuconform.judge("unary", numpy.ones(1), numpy.zeros(1)))'
  cp "$checkout/examples/python/numpy_gemm.py" test_mine.py
  prints '2 passed' python3 -m pytest --gpuconform-tier smoke
}

# The README's first block of commands, on a sliver of the cases.
readme() {
  # shellcheck disable=SC2016 # the backticks are Markdown's
  sed -n '/^```sh$/,/^```$/{/^```$/q;/^```/!p}' "$checkout/README.md" >commands.sh
  GTEST_TOTAL_SHARDS=100 GTEST_SHARD_INDEX=0 prints '100% tests passed' env -C "$checkout" bash -e "$folder/commands.sh"
  grep '^PASSED' output.txt
}

"$way"
