// The shared library of library.cpp, as the loader sees it.
#pragma once

#include <dlfcn.h>

#include <msrreg/detail/real_path.hpp>
#include <string>

extern "C" int library_function(int number) noexcept;

namespace test {

inline const void* loaded(const char* symbol) {
  library_function(0);  // Keeps the library among the program's needs.
  return dlsym(RTLD_NEXT, symbol);
}

inline std::string library_path() {
  Dl_info info{};
  dladdr(loaded("library_function"), &info);
  return msrreg::detail::real_path(info.dli_fname).value();
}

}  // namespace test
