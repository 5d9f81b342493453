// Any bytes as a perf.data. The files that it names are not opened.
#include <sys/mman.h>
#include <unistd.h>

#include <cli/ibs_profile.hpp>
#include <cli/messages.hpp>
#include <cstdlib>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const msrreg::detail::unique_fd file{memfd_create("perf.data", 0)};
  if (write(file.get(), data, size) != static_cast<ssize_t>(size)) {
    std::abort();
  }
  const cli::ibs_input input{"/proc/self/fd/" + std::to_string(file.get()), std::nullopt};
  try {
    cli::ibs_reader sorted(input, cli::ibs_reader::order::by_time);
    cli::ibs_reader stored(input, cli::ibs_reader::order::as_stored);
    const cli::ibs_profile code(sorted, cli::grouping::ip);
    const cli::ibs_profile lines(stored, cli::grouping::cacheline);
    if (lines.in_rows > lines.accesses ||
        code.hottest(cli::ranking::latency, 3).size() > code.in_rows) {
      std::abort();
    }
  } catch (const cli::usage_error&) {
    return 0;
  }
  return 0;
}
