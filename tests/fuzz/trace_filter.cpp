// Any text as a filter. What is accepted is already in the kernel's syntax, so it is accepted
// again.
#include "cli/trace_filter.hpp"

#include <cstdlib>

#include "cli/messages.hpp"

namespace {

std::uint32_t address_of(std::string_view name) {
  if (name.size() % 4 == 0) {
    throw cli::usage_error("no such register");
  }
  return 0xc0010000 + static_cast<std::uint32_t>(name.size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string compiled;
  try {
    compiled = cli::compile_filter({reinterpret_cast<const char*>(data), size}, address_of).text;
  } catch (const cli::usage_error&) {
    return 0;
  }
  if (compiled.size() > cli::longest_kernel_filter || compiled.find('\0') != std::string::npos) {
    std::abort();
  }
  try {
    cli::compile_filter(compiled, address_of);
  } catch (const cli::usage_error& fault) {  // Added parentheses may pass the limit on depth.
    if (std::string_view(fault.what()).find("deep") == std::string_view::npos) {
      std::abort();
    }
  }
  return 0;
}
