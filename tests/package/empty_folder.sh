# shellcheck shell=bash
# Sourced by the tests that act as a user: it moves to an empty folder, where gpuconform can be installed.
: "${checkout:?}" "${built:?}"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
unset GPUCONFORM_REQUIRE_GPU PYTHONPATH # these tests are of the host
export CMAKE_GENERATOR=Ninja
set -x

# prints PATTERN COMMAND...
prints() {
  "${@:2}" | tee output.txt
  grep -q -- "$1" output.txt
}

# The package is moved after it is installed, to a name with a space.
prefix="$folder/moved package"
install_package() {
  cmake --install "$built" --prefix "$folder/installed" >/dev/null
  mv installed "$prefix"
  if grep -rF -e "$checkout/" -e "$built/" "$prefix"/lib*/cmake; then exit 1; fi
}
