// Any bytes as a ring's contents. The first byte says where in the ring they start.
#include <algorithm>
#include <cstdlib>
#include <msrreg/perf/sample.hpp>
#include <vector>

namespace perf = msrreg::perf;
using perf::sampled;

namespace {

volatile std::uint64_t sink = 0;

void require_inside(std::span<const std::byte> part, perf::record whole) {
  if (part.data() < whole.bytes.data() ||
      std::to_address(part.end()) > std::to_address(whole.bytes.end())) {
    std::abort();
  }
}

void decode(perf::record entry) {
  sink = entry.type() + entry.word(0) + entry.word(9);
  if (const auto sample = perf::sample<sampled::ip, sampled::tid, sampled::weight>::from(entry)) {
    sink = sample->ip() + sample->tid() + sample->weight();
  }
  if (const auto sample = perf::sample<sampled::raw, sampled::data_src>::from(entry)) {
    require_inside(sample->raw(), entry);
  }
  using varying = perf::sample<sampled::time, sampled::callchain, sampled::raw, sampled::phys_addr>;
  if (const auto sample = varying::from(entry)) {
    require_inside(std::as_bytes(sample->callchain()), entry);
    require_inside(sample->raw(), entry);
    sink = sample->time() + sample->phys_addr();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) {
    return 0;
  }
  const auto contents = std::as_bytes(std::span(data, size)).subspan(1);
  std::vector<std::byte> ring(512);
  perf_event_mmap_page control{};
  control.data_head = control.data_tail = 0 - (std::uint64_t{data[0]} * 8);
  for (const std::byte byte : contents) {
    ring[control.data_head++ % ring.size()] = byte;
  }

  // The records, end to end, must be the input.
  auto rest = contents;
  try {
    perf::ring_reader(control, ring).drain([&](perf::record entry) {
      if (!std::ranges::equal(entry.bytes, rest.first(entry.bytes.size()))) {
        std::abort();
      }
      rest = rest.subspan(entry.bytes.size());
      decode(entry);
    });
  } catch (const msrreg::error&) {
    return 0;
  }
  if (!rest.empty()) {
    std::abort();
  }
  return 0;
}
