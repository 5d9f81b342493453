// The sampler's decoder remembers outcomes. A sample must not depend on those that came before it,
// so each is compared with a direct reading of its own bits, which other tests check.
#include <doctest/doctest.h>
#include <linux/perf_event.h>

#include <ibs/payload.hpp>
#include <msrreg/perf/memory.hpp>
#include <optional>
#include <random>
#include <tuple>
#include <utility>
#include <vector>

namespace perf = msrreg::perf;
namespace models = msrreg::models;
using perf::detail::memory_decoder;
using test::ibs::append;
using test::ibs::bit;
using test::ibs::payload;

namespace {

/// Stands for a ring with one sample: IP, TID, TIME, ADDR and CPU, all 0, and then `rest`.
struct one_sample {
  std::vector<std::byte> bytes;

  explicit one_sample(const std::vector<std::byte>& rest) {
    constexpr std::size_t start_size = sizeof(perf_event_header) + (5 * sizeof(std::uint64_t));
    append(bytes, perf_event_header{PERF_RECORD_SAMPLE, 0,
                                    static_cast<std::uint16_t>(start_size + rest.size())});
    bytes.resize(start_size);
    bytes.insert(bytes.end(), rest.begin(), rest.end());
  }

  [[nodiscard]] bool drain(auto visit) const { return visit(perf::record{bytes}); }
};

std::optional<perf::memory_sample> drained(memory_decoder& decoder,
                                           const std::vector<std::byte>& rest) {
  std::optional<perf::memory_sample> found;
  const auto keep = [&](const perf::memory_sample& sample) { found = sample; };
  const one_sample ring(rest);
  decoder.drain(ring, keep);
  return found;
}

bool reads_as_its_op(memory_decoder& decoder, const payload& registers) {
  const auto raw = registers.bytes();
  std::vector<std::byte> rest;
  append(rest, static_cast<std::uint32_t>(raw.size()));
  rest.insert(rest.end(), raw.begin(), raw.end());
  const auto sample = drained(decoder, rest);
  const auto op = perf::ibs::op::from(raw, decoder.cpu);
  if (!op || !sample) {
    return op && !op->is_load() && !op->is_store();
  }
  return sample->access == perf::detail::outcome_of(*op).access && sample->ip == op->ip() &&
         sample->linear_address == op->linear_address() &&
         sample->physical_address == op->physical_address() &&
         sample->access_width == op->access_width() && sample->latency == op->latency() &&
         sample->source == op->source() && sample->l1_miss == op->l1_miss() &&
         sample->remote == op->remote() && sample->hit_modified == op->hit_modified() &&
         sample->locked == op->is_locked() && sample->tlb == op->tlb();
}

/// How many of the ops that differ from `usual` in one bit are read wrongly. A bit that matters,
/// and that the decoder does not remember, would give such an op the outcome of `usual`.
unsigned misread_neighbours(memory_decoder& decoder, const payload& usual) {
  constexpr std::uint64_t op_valid = bit(18);  // Without it, IBS_OP_CTL is not that of a sample.
  unsigned wrong = reads_as_its_op(decoder, usual) ? 0 : 1;
  for (const auto word : {&payload::control, &payload::data, &payload::data2, &payload::data3}) {
    for (unsigned position = 0; position < 64; ++position) {
      payload changed = usual;
      changed.*word ^= bit(position);
      changed.control |= op_valid;
      wrong += reads_as_its_op(decoder, changed) ? 0 : 1;
    }
  }
  return wrong;
}

}  // namespace

TEST_CASE("an IBS op is read by its own bits, whatever came before it") {
  using namespace test::ibs;
  for (const auto& [cpu, caps] :
       {std::pair{models::zen2, zen2_caps}, std::pair{models::milan, zen2_caps},
        std::pair{models::zen4, zen4_caps}, std::pair{models::zen5, zen4_caps}}) {
    memory_decoder decoder{.is_ibs = true, .cpu = cpu};
    for (const std::uint64_t access :
         {std::uint64_t{0}, store | both_addresses, load | both_addresses | l1_tlb_miss,
          load | uncached, missed_load | latency(200), missed_load | no_mab}) {
      for (const std::uint64_t source : {0U, 2U, 3U, 7U}) {
        CAPTURE(access);
        CAPTURE(source);
        CHECK(misread_neighbours(decoder, {.caps = caps, .data2 = source, .data3 = access}) == 0);
      }
    }
  }
}

TEST_CASE("more kinds of PEBS sample than the decoder remembers are all read by their own bits") {
  const auto members = [](const auto& one) {
    return std::tie(one.access, one.source, one.l1_miss, one.remote, one.hit_modified, one.locked,
                    one.tlb);
  };
  memory_decoder decoder;
  std::mt19937_64 random;
  unsigned wrong = 0;
  for (int count = 0; count < 20'000; ++count) {
    // 0 is what the slots start with, and it comes again after they have been used.
    const msrreg::value<perf::detail::mem_data_src> code{count % 100 == 0 ? 0 : random()};
    std::vector<std::byte> rest(2 * sizeof(std::uint64_t));  // PERIOD and WEIGHT
    append(rest, code.raw);
    const auto sample = drained(decoder, rest);
    const auto expected = perf::detail::outcome_of(code);
    wrong += sample && members(*sample) == members(expected) ? 0 : 1;
  }
  CHECK(wrong == 0);
}
