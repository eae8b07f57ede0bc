#include <unistd.h>

// The fuzzers see a machine with 64 MiB. So a large allocation means that a reader believed a header without
// comparing it with the memory.

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming): the linker's --wrap fixes these names
extern "C" long __real_sysconf(int name);

extern "C" long __wrap_sysconf(int name) {
  return name == _SC_PHYS_PAGES ? (64L << 20) / __real_sysconf(_SC_PAGESIZE) : __real_sysconf(name);
}
// NOLINTEND(*-reserved-identifier, *-identifier-naming)
