// The main function of every doctest program. Exit status 77 tells Meson "skipped".
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>

#include "skip.hpp"

namespace {

int skips = 0;

}  // namespace

void test::skip(std::string_view reason) {
  ++skips;
  std::cout << "skipped: " << doctest::detail::g_cs->currentTest->m_name << ": " << reason << '\n';
}

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  const int status = doctest::Context(argc, argv).run();
  return status == 0 && skips > 0 ? skipped : status;
}
