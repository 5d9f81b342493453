// The ring reader and the sample layout, on records laid out as perf_event_open(2) describes.
#include <doctest/doctest.h>

#include <array>
#include <msrreg/perf/sample.hpp>
#include <stdexcept>
#include <vector>

namespace perf = msrreg::perf;
using perf::sampled;
using words = std::vector<std::uint64_t>;

namespace {

words record_of(std::uint32_t type, words body, std::uint64_t misc = 0) {
  body.insert(body.begin(), type | (misc << 32) | ((8 * (body.size() + 1)) << 48));
  return body;
}

perf::record view(const words& entry) { return {std::as_bytes(std::span(entry))}; }

/// Plays the kernel's part.
struct fake_ring {
  perf_event_mmap_page control{};
  std::array<std::uint64_t, 32> data{};
  perf::ring_reader reader{control, std::as_bytes(std::span(data))};

  explicit fake_ring(std::uint64_t start = 0) { control.data_head = control.data_tail = start; }

  void push(std::uint32_t type, const words& body) {
    for (const std::uint64_t word : record_of(type, body)) {
      data.at(control.data_head / 8 % data.size()) = word;
      control.data_head += 8;
    }
  }

  words first_words() {
    words seen;
    reader.drain([&](perf::record entry) { seen.push_back(entry.word(0)); });
    return seen;
  }
};

}  // namespace

TEST_CASE("a record is whole wherever it starts, and is copied only if it straddles the end") {
  // The positions themselves wrap in the second half of the starts.
  for (std::uint64_t start = -512ULL; start != 0; start += 8) {
    CAPTURE(start);
    fake_ring ring(start);
    ring.push(PERF_RECORD_SAMPLE, {11, 22, 33, 44});
    const std::size_t offset = start % sizeof ring.data;
    int calls = 0;
    CHECK(ring.reader.drain([&](perf::record entry) {
      ++calls;
      CHECK(words{entry.word(0), entry.word(1), entry.word(2), entry.word(3), entry.word(4)} ==
            words{11, 22, 33, 44, 0});
      const bool in_place = entry.bytes.data() == &std::as_bytes(std::span(ring.data))[offset];
      CHECK(in_place == (offset + 40 <= sizeof ring.data));
    }));
    CHECK(calls == 1);
    CHECK(ring.control.data_tail == start + 40);
  }
}

TEST_CASE("a full ring is read, and unknown records are passed on") {
  fake_ring ring(24);
  for (std::uint64_t number = 0; number < 16; ++number) {
    ring.push(999, {number});
  }
  CHECK(ring.first_words() == words{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
  CHECK(ring.first_words().empty());
}

TEST_CASE("a visitor that stops or throws leaves the later records") {
  fake_ring ring;
  for (std::uint64_t number = 1; number <= 4; ++number) {
    ring.push(PERF_RECORD_SAMPLE, {number});
  }
  CHECK_FALSE(ring.reader.drain([](perf::record entry) { return entry.word(0) != 2; }));
  CHECK_THROWS_AS(ring.reader.drain([](perf::record /*entry*/) { throw std::range_error(""); }),
                  std::range_error);
  CHECK(ring.first_words() == words{4});
}

TEST_CASE("losses and throttling are added up") {
  fake_ring ring;
  ring.push(PERF_RECORD_LOST, {7, 100});
  ring.push(PERF_RECORD_LOST, {7, 20});
  ring.push(PERF_RECORD_LOST_SAMPLES, {3});
  ring.push(PERF_RECORD_UNTHROTTLE, {500, 7, 8});
  ring.push(PERF_RECORD_THROTTLE, {1000, 7, 8});
  ring.push(PERF_RECORD_UNTHROTTLE, {1100, 7, 9});
  ring.push(PERF_RECORD_UNTHROTTLE, {1250, 7, 8});
  ring.push(PERF_RECORD_THROTTLE, {2000, 7, 8});
  CHECK(ring.first_words().size() == 8);
  CHECK(ring.reader.reported().lost == 120);
  CHECK(ring.reader.reported().dropped == 3);
  CHECK(ring.reader.reported().throttles == 2);
  CHECK(ring.reader.reported().throttled_ns == 250);
}

TEST_CASE("a damaged ring is refused rather than read past or looped over") {
  fake_ring ring;
  ring.push(PERF_RECORD_SAMPLE, {1});
  SUBCASE("size 0") { ring.data[0] = PERF_RECORD_SAMPLE; }
  SUBCASE("an odd size") { ring.data[0] = PERF_RECORD_SAMPLE | (12ULL << 48); }
  SUBCASE("a size past the head") { ring.data[0] = PERF_RECORD_SAMPLE | (24ULL << 48); }
  SUBCASE("a head that has lapped the tail") { ring.control.data_head = 264; }
  CHECK_THROWS_AS(ring.first_words(), msrreg::error);
}

TEST_CASE("every field is where the kernel puts it, in whatever order it was asked for") {
  using everything =
      perf::sample<sampled::code_page_size, sampled::data_page_size, sampled::phys_addr,
                   sampled::data_src, sampled::weight, sampled::raw, sampled::callchain,
                   sampled::period, sampled::cpu, sampled::stream_id, sampled::id, sampled::addr,
                   sampled::time, sampled::tid, sampled::ip, sampled::identifier>;
  const words entry = record_of(PERF_RECORD_SAMPLE,
                                {1, 2, 3 | (4ULL << 32), 5, 6, 7, 8, 9, 10,  // identifier to period
                                 2, 11, 12,                                  // call chain
                                 12 | (0xabULL << 32), 0xcd,                 // raw
                                 13, 14, 15, 16, 17},
                                PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP);
  const auto s = everything::from(view(entry));
  REQUIRE(s);
  CHECK(words{s->identifier(), s->ip(), s->pid(), s->tid(), s->time(), s->addr(), s->id(),
              s->stream_id(), s->cpu(), s->period()} == words{1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  CHECK(words(s->callchain().begin(), s->callchain().end()) == words{11, 12});
  REQUIRE(s->raw().size() == 12);
  CHECK(s->raw()[0] == std::byte{0xab});
  CHECK(s->raw()[4] == std::byte{0xcd});
  CHECK(words{s->weight(), s->data_src(), s->phys_addr(), s->data_page_size(),
              s->code_page_size()} == words{13, 14, 15, 16, 17});
  CHECK(s->in_kernel());
  CHECK(s->exact_ip());
}

TEST_CASE("a record that does not fit the fields is no sample") {
  using fixed = perf::sample<sampled::addr, sampled::phys_addr>;
  CHECK(fixed::from(view(record_of(PERF_RECORD_SAMPLE, {1, 2})))->phys_addr() == 2);
  CHECK_FALSE(fixed::from(view(record_of(PERF_RECORD_LOST, {1, 2}))));
  CHECK_FALSE(fixed::from(view(record_of(PERF_RECORD_SAMPLE, {1}))));
  CHECK_FALSE(fixed::from(view(record_of(PERF_RECORD_SAMPLE, {1, 2, 3}))));
  CHECK_FALSE(fixed::from({}));

  using varying = perf::sample<sampled::callchain, sampled::raw>;
  CHECK(varying::from(view(record_of(PERF_RECORD_SAMPLE, {0, 4}))));
  CHECK_FALSE(varying::from(view(record_of(PERF_RECORD_SAMPLE, {1, 4}))));
  CHECK_FALSE(varying::from(view(record_of(PERF_RECORD_SAMPLE, {1ULL << 61, 4}))));
  CHECK_FALSE(varying::from(view(record_of(PERF_RECORD_SAMPLE, {0, 0xffff'ffff}))));
}
