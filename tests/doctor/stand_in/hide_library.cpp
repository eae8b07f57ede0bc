// With this in LD_AUDIT, the loader finds no file of the name STAND_IN_HIDES, even where one is installed.

#include <link.h>

#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the names are the loader's

unsigned la_version(unsigned version) { return version; }

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned /*flag*/) {
  const char* hidden = std::getenv("STAND_IN_HIDES");
  return hidden != nullptr && std::strcmp(name, hidden) == 0 ? const_cast<char*>("/nowhere") : const_cast<char*>(name);
}

// NOLINTEND(readability-identifier-naming)
