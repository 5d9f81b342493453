// A shared library with every kind of function name.
#include <string>

asm(R"(
  .pushsection .text
  .globl without_size
  .type without_size, @function
without_size:
  ret
  .popsection
)");

extern "C" {

int library_function(int number) noexcept { return number + 1; }
int library_alias(int number) noexcept __attribute__((weak, alias("library_function")));

decltype(&library_function) choose_implementation() { return &library_function; }
int dispatched(int number) __attribute__((ifunc("choose_implementation")));
}

namespace geometry {

int area(int side) { return side * side; }
int area(int width, int height) { return width * height; }
std::string label() { return {}; }

}  // namespace geometry

namespace {

[[gnu::used]] double area(double radius) { return 3 * radius * radius; }

}  // namespace
