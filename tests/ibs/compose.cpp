// usage: ibs-compose FILE FAMILY MODEL <SCRIPT
// Writes a perf.data as if from that AMD CPU. Each line of SCRIPT is a record: its kind, then
// KEY=NUMBER words, then perhaps " : TEXT". Process 1 runs this program's own code.
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <iostream>
#include <map>
#include <msrreg/perf/data_writer.hpp>
#include <random>
#include <sstream>
#include <support/fake_machine.hpp>

#include "payload.hpp"

namespace perf = msrreg::perf;
using namespace test::ibs;

namespace shop {
[[gnu::noinline]] int total(int price, int count) { return price * count; }
}  // namespace shop

namespace {

using bytes = std::vector<std::byte>;

struct line {
  std::map<std::string, std::uint64_t> numbers;
  std::string text;

  [[nodiscard]] std::uint64_t get(const std::string& key, std::uint64_t otherwise = 0) const {
    return numbers.contains(key) ? numbers.at(key) : otherwise;
  }
  [[nodiscard]] std::uint64_t task() const {
    return get("pid", 1) | (get("tid", get("pid", 1)) << 32);
  }
};

bytes words(std::initializer_list<std::uint64_t> all) {
  const auto view = std::as_bytes(std::span(all));
  return {view.begin(), view.end()};
}

void join(bytes& to, std::span<const std::byte> more) {
  to.insert(to.end(), more.begin(), more.end());
}

std::uint64_t own_function() { return reinterpret_cast<std::uintptr_t>(&shop::total); }

class composer {
 public:
  composer(const char* path, const msrreg::machine& host) : file_(path, host) {
    perf_event_attr attr = perf::config{"", perf::pmu::require("ibs_op", host).type, 0}.attr;
    attr.sample_period = 0x10000;
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                       PERF_SAMPLE_CPU | PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT |
                       PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR;
    attr.sample_id_all = 1;
    file_.add_event("ibs_op//", attr, {1});
    for (const auto& one : msrreg::detail::mappings_of(getpid())) {
      if (one.is_code()) {
        add("mmap", {{{"start", one.start}, {"size", one.size}, {"offset", one.offset}}, one.path});
      }
    }
  }

  void add(const std::string& kind, const line& given) {
    const std::uint64_t family = given.get("pid", 1) | (given.get("parent", 1) << 32);
    const std::uint64_t threads = (given.task() >> 32) | (given.get("parent", 1) << 32);
    if (kind == "sample") {
      const payload usual;
      sample({static_cast<std::uint32_t>(given.get("caps", usual.caps)),
              given.get("control", usual.control), given.get("rip", own_function()),
              given.get("data"), given.get("data2"), given.get("data3"),
              given.get("linear", usual.linear), given.get("physical", usual.physical)},
             given.task(), given.get("time"), given.get("cpu"));
    } else if (kind == "many") {
      many(given.get("count"), given.get("rounds", 1) != 0);
    } else if (kind == "round") {
      file_.end_round();
    } else if (kind == "comm" || kind == "exec") {
      other(PERF_RECORD_COMM, kind == "exec" ? PERF_RECORD_MISC_COMM_EXEC : 0,
            words({given.task()}), given);
    } else if (kind == "mmap") {
      other(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
            words({given.task(), given.get("start"), given.get("size"), given.get("offset")}),
            given);
    } else if (kind == "fork" || kind == "exit") {
      other(kind == "fork" ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0,
            words({family, threads, given.get("time")}), given);
    } else if (kind == "lost") {
      other(PERF_RECORD_LOST, 0, words({1, given.get("count")}), given);
    } else if (kind == "throttle") {
      other(PERF_RECORD_THROTTLE, 0, words({given.get("time"), 1, 1}), given);
    } else {
      throw std::invalid_argument("no such record: " + kind);
    }
  }

  void finish() { file_.finish(); }

 private:
  void write(std::uint32_t type, std::uint16_t misc, const bytes& body) {
    bytes whole;
    append(whole, perf_event_header{type, misc, static_cast<std::uint16_t>(body.size() + 8)});
    join(whole, body);
    file_.write(perf::record{whole});
  }

  void other(std::uint32_t type, std::uint16_t misc, bytes body, const line& given) {
    if (!given.text.empty()) {
      join(body, std::as_bytes(std::span(given.text)));
      body.resize((body.size() + 8) / 8 * 8);
    }
    join(body, words({given.task(), given.get("time"), given.get("cpu")}));
    write(type, misc, body);
  }

  // The kernel's own fields are only as exact as perf needs them to be in the benchmark.
  void sample(const payload& op, std::uint64_t task, std::uint64_t time, std::uint64_t cpu) {
    const bool missed = (op.data3 & l1_miss) != 0;
    const std::uint64_t source = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) |
                                 (missed ? PERF_MEM_S(LVL, LOC_RAM) : PERF_MEM_S(LVL, L1)) |
                                 PERF_MEM_S(SNOOP, NA);
    bytes body = words({op.rip, task, time, op.linear, cpu});
    const bytes raw = op.bytes();
    append(body, static_cast<std::uint32_t>(raw.size()));
    join(body, raw);
    join(body, words({op.data3 >> 32, source, op.physical}));
    write(PERF_RECORD_SAMPLE, op.rip >> 63 != 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
          body);
  }

  /// Loads from 16384 cache lines, a quarter of which miss. Four CPUs' rings take turns.
  void many(std::uint64_t count, bool with_rounds) {
    constexpr std::uint64_t per_ring = 1000;
    constexpr std::uint64_t rings = 4;
    constexpr std::uint64_t task = 1 | (std::uint64_t{1} << 32);
    const std::array functions{own_function(), reinterpret_cast<std::uintptr_t>(&words),
                               reinterpret_cast<std::uintptr_t>(&join),
                               reinterpret_cast<std::uintptr_t>(&getpid)};
    std::minstd_rand random;
    for (std::uint64_t index = 0; index < count; ++index) {
      const std::uint64_t cpu = index / per_ring % rings;
      const std::uint64_t round = index / per_ring / rings;
      const std::uint64_t place = random() % (16384 * 64UL);
      const std::uint64_t miss = random() % 4 == 0 ? missed_load | latency(random() % 900) : 0;
      sample({.rip = functions.at(random() % functions.size()),
              .data = 0x20'0010,
              .data2 = 3,
              .data3 = load | both_addresses | bit(24) | miss,
              .linear = 0x7f00'0000'0000 + place,
              .physical = 0x12'0000'0000 + place},
             task, 1'000'000'000 + (((round * per_ring) + (index % per_ring)) * 50'000) + cpu, cpu);
      if (with_rounds && (index + 1) % (per_ring * rings) == 0) {
        file_.end_round();
      }
    }
  }

  perf::data_writer file_;
};

unsigned long long number(const std::string& text) { return std::stoull(text, nullptr, 0); }

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    throw std::invalid_argument("usage: ibs-compose FILE FAMILY MODEL <SCRIPT");
  }
  const test::fake_machine host("zen4");
  host.set("/sys/devices/system/cpu/online", "0-3");
  host.set_cpu("AuthenticAMD", static_cast<unsigned>(number(argv[2])),
               static_cast<unsigned>(number(argv[3])));
  composer file(argv[1], host.machine());
  for (std::string text; std::getline(std::cin, text);) {
    const auto colon = text.find(" : ");
    line given{{}, colon == std::string::npos ? "" : text.substr(colon + 3)};
    std::istringstream in(text.substr(0, colon));
    std::string kind;
    in >> kind;
    for (std::string word; in >> word;) {
      given.numbers[word.substr(0, word.find('='))] = number(word.substr(word.find('=') + 1));
    }
    file.add(kind, given);
  }
  file.finish();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
