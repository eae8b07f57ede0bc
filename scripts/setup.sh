# shellcheck shell=bash
# What scripts/conform and scripts/test share. They set `root` to the checkout and call set_up and build.

: "${root:?}"
conda_prefix=$root/build-conda

say() { echo "gpuconform: $*" >&2; }
has() { command -v "$1" >/dev/null; }

# Nothing was checked, which is gpuconform's exit status 3.
give_up() {
  say "$@"
  exit 3
}

# is_at_least VERSION MINIMUM
is_at_least() { printf '%s\n' "$2" "$1" | sort --check=quiet --version-sort; }

find_nvcc() {
  command -v "${CUDACXX:-}" || command -v "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" || command -v nvcc ||
    command -v /usr/local/cuda/bin/nvcc
}

# Whether the compiler finds one of these headers, looking also where CMake does.
has_header() {
  local prefixes prefix header flags=()
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}:${CUDNN_ROOT:-}:/usr/local/cuda"
  prefix=$(find_nvcc) && prefixes+=("${prefix%/bin/*}" "${prefix%/bin/*}"/targets/*)
  for prefix in "${prefixes[@]}"; do flags+=("-I${prefix:-/usr}/include"); done
  for header; do
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" |
      "${CXX:-c++}" "${flags[@]}" -x c++ -E - &>/dev/null && return
  done
  return 1
}

has_gpu() { [[ -e /dev/nvidiactl || -e /usr/lib/wsl/lib/libcuda.so ]]; }

has_cuda() {
  local nvcc
  nvcc=$(find_nvcc) && is_at_least "$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')" 12.5 &&
    has_header cudnn_graph.h
}

# has_modules PYTHON MODULE...
has_modules() {
  "$1" -c 'import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' "${@:2}" &>/dev/null
}

has_test_modules() {
  has_modules "$1" numpy scipy pytest && [[ -f $("$1" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]]
}

# missing_packages product|tests
# Prints Debian's names, but looks for tools and headers: they may come from anywhere.
missing_packages() {
  { has cmake && is_at_least "$(cmake --version | sed -n '1s/.* //p')" 3.25; } || echo cmake
  has ninja || echo ninja-build
  has "${CXX:-c++}" || echo g++
  has_header CLI/CLI.hpp || echo libcli11-dev
  has_header eigen3/Eigen/Core Eigen/Core || echo libeigen3-dev
  has_header fmt/format.h || echo libfmt-dev
  has_header gmock/gmock.h || echo libgmock-dev
  has_header gtest/gtest.h || echo libgtest-dev
  has_header nlohmann/json.hpp || echo nlohmann-json3-dev
  has_header openblas_config.h openblas/openblas_config.h || echo libopenblas-dev
  has_header cccl/thrust/version.h thrust/version.h || echo libthrust-dev
  has_header yaml-cpp/yaml.h || echo libyaml-cpp-dev
  if [[ $1 == tests ]]; then
    has git || echo git
    has_test_modules python3 || has_test_modules /usr/bin/python3 || printf 'python3-%s\n' dev numpy scipy pytest
  fi
}

# Older releases have too old a CMake, fmt and compiler.
has_recent_apt() {
  local ID='' VERSION_ID=''
  has apt-get && [[ -r /etc/os-release ]] || return
  eval "$(grep -E '^(ID|VERSION_ID)=' /etc/os-release)"
  case $ID in
    debian) is_at_least "${VERSION_ID:-12}" 12 ;; # testing has no number
    ubuntu) is_at_least "$VERSION_ID" 24.04 ;;
    *) return 1 ;;
  esac
}

install_with_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  has_recent_apt || return
  if ((EUID != 0)); then
    has sudo || return
    apt=(sudo "${apt[@]}")
  fi
  say "installing $*"
  "${apt[@]}" update || say "apt-get update failed; trying the package lists at hand"
  # Without recommendations, libthrust-dev brings headers alone.
  "${apt[@]}" install --yes --no-install-recommends "$@" </dev/null
}

# Creates the environment of environment.yml, unless it is up to date, and activates it.
use_conda() {
  local create activate
  if has micromamba; then
    create=(micromamba create --yes)
    activate=(micromamba shell activate --shell bash --prefix)
  elif has conda; then
    create=(conda env create)
    activate=(conda shell.bash activate)
  else
    return 1
  fi
  if ! cmp -s "$root/environment.yml" "$conda_prefix/environment.yml"; then
    say "creating $conda_prefix from environment.yml; it takes several GB"
    rm -rf "$conda_prefix"
    "${create[@]}" --prefix "$conda_prefix" --file "$root/environment.yml" </dev/null || return
    cp "$root/environment.yml" "$conda_prefix"
  fi
  set +u # the packages' activation scripts read unset variables
  eval "$("${activate[@]}" "$conda_prefix")"
  set -u
  export CUDA_HOME=$conda_prefix
}

# apt installs modules for the system's Python, which another one may hide.
prefer_system_python() {
  mkdir -p "$root/build/python-path"
  ln -sf /usr/bin/python3 "$root/build/python-path/python3"
  PATH=$root/build/python-path:$PATH
}

# pip_fetch FOLDER ARGUMENT...
pip_fetch() {
  python3 -m pip --version &>/dev/null || install_with_apt python3-pip || true
  python3 -m pip install --quiet --no-deps --only-binary=:all: --target "$root/build/$1" "${@:2}" </dev/null
}

# Headers alone, which only PyPI packages. The wheel's Python code is not used, so any version of Python will do.
fetch_cudnn_frontend() {
  if [[ -f $root/build/cudnn-frontend/include/cudnn_frontend.h ]] || ! has_cuda || has_header cudnn_frontend.h; then return; fi
  pip_fetch cudnn-frontend --python-version 3.12 nvidia-cudnn-frontend==1.16.0 ||
    say "cannot fetch cudnn-frontend; cuDNN's norms and attention will not be tested"
}

tests_can_import() { PYTHONPATH=$root/build/python python3 -c "import $1" &>/dev/null; }

# Debian lacks these. They go beside the package that the build stages for the tests.
fetch_test_modules() {
  local requirement module
  for requirement in 'nanobind==3.*' 'ml_dtypes==0.5.*'; do # later ones need a newer NumPy than Debian's
    module=${requirement%%=*}
    if tests_can_import "$module"; then continue; fi
    rm -rf "$root/build/python/$module"{,-*.dist-info} # a copy built for another Python would hide a good one
    tests_can_import "$module" || pip_fetch python "$requirement" ||
      say "cannot fetch $requirement; the tests of the Python package will fail"
  done
}

# set_up product|tests
set_up() {
  local missing
  if [[ -f $conda_prefix/environment.yml ]] || { has_gpu && ! has_cuda; }; then
    # Without CUDA, gpuconform itself says how to get it, and fails.
    if use_conda; then return; fi
  fi
  mapfile -t missing < <(missing_packages "$1")
  if ((${#missing[@]})) && ! install_with_apt "${missing[@]}" && ! use_conda; then
    give_up "cannot install what is missing: ${missing[*]} (Debian's names). Install it, or micromamba; see docs/install.md"
  fi
  if [[ $1 == tests ]] && ! has_test_modules python3; then prefer_system_python; fi
}

# build TARGET
build() (
  local log plan options=()
  cd "$root" || exit
  mkdir -p build
  # Shards may start together.
  if has flock; then exec 9>build/setup.lock && flock 9; fi

  fetch_cudnn_frontend
  if [[ $1 == all ]]; then fetch_test_modules; fi
  # CMake remembers its compiler and libraries, so it must start again when the environment comes or goes.
  if [[ -f build/CMakeCache.txt && ${CONDA_PREFIX:-} != "$(cat build/conda-prefix 2>/dev/null)" ]]; then
    options=(--fresh)
  fi
  # Every time, to notice a toolkit that was installed since.
  log=$(cmake --preset default "${options[@]}" 2>&1) || give_up "CMake failed:"$'\n'"$log"
  echo "${CONDA_PREFIX:-}" >build/conda-prefix

  plan=$(cmake --build build --target "$1" -- -n 2>&1) || true
  [[ $plan == *"no work to do"* ]] || cmake --build build --target "$1" || give_up "the build failed"
)
