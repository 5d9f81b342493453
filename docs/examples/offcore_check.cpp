// Checks the LLC events on real hardware. It chases pointers, and then stores, through a buffer
// that fits the LLC and through one that does not, and compares the counts with what must happen.
//
// usage: offcore_check [LLC_KIB]    Status 0 if all is as expected, 1 if not, 2 if it cannot run.
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <msrreg/perf/offcore.hpp>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

namespace offcore = msrreg::perf::offcore;

// Two lines, so that the adjacent-line prefetcher never fetches another node.
struct alignas(128) node {
  const node* volatile next = nullptr;
  volatile std::size_t payload = 0;
};

/// Events for each node visited.
struct bounds {
  double least;
  double most;
};

// Page walks, and prefetches of a node's other line, can each add one event a node.
constexpr bounds once{0.6, 3.2};
constexpr bounds rarely{0, 0.25};

/// One cycle through every node, in an order that no prefetcher can follow.
class maze {
 public:
  explicit maze(std::size_t bytes) : nodes_(bytes / sizeof(node)), order_(nodes_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, std::mt19937{std::random_device{}()});
    for (std::size_t at = 0; at < order_.size(); ++at) {
      nodes_[order_[at]].next = &nodes_[order_[(at + 1) % order_.size()]];
    }
  }

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

  void chase() {
    const node* at = nodes_.data();
    for (std::size_t step = 0; step < size(); ++step) {
      at = at->next;
    }
  }

  void store() {
    for (const std::size_t at : order_) {
      nodes_[at].payload = at;
    }
  }

 private:
  std::vector<node> nodes_;
  std::vector<std::size_t> order_;
};

/// Counts an access event and its miss event, and prints a line for each.
bool check(maze& memory, void (maze::*visit)(), const char* accesses, const char* misses,
           bounds expected_misses) {
  constexpr int rounds = 4;
  const std::vector events{offcore::event(accesses).user_only(),
                           offcore::event(misses).user_only()};
  const offcore::counters counters{events};
  (memory.*visit)();  // Fills the LLC, if the buffer fits.
  counters.enable();
  for (int round = 0; round < rounds; ++round) {
    (memory.*visit)();
  }
  counters.disable();

  const auto counts = counters.read();
  bool good = true;
  for (std::size_t at = 0; at < events.size(); ++at) {
    if (!counts[at].scaled()) {
      throw std::runtime_error(events[at].name + " never had a counter; stop other profilers");
    }
    const bounds expected = at == 0 ? once : expected_misses;
    const double rate =
        static_cast<double>(*counts[at].scaled()) / static_cast<double>(rounds * memory.size());
    const bool within = expected.least <= rate && rate <= expected.most;
    std::printf("  %-16s  %5.2f a node, expected %.2f to %.2f  %s\n", events[at].name.c_str(), rate,
                expected.least, expected.most, within ? "ok" : "UNEXPECTED");
    good = good && within;
  }
  return good;
}

bool check_buffer(const char* where, std::size_t bytes, bounds misses) {
  std::printf("%s the LLC, %zu KiB\n", where, bytes / 1024);
  maze memory{bytes};
  const bool loads = check(memory, &maze::chase, "LLC-loads", "LLC-load-misses", misses);
  const bool stores = check(memory, &maze::store, "LLC-stores", "LLC-store-misses", misses);
  return loads && stores;
}

/// Moving to another socket would lose the LLC's contents.
void stay_on_this_cpu() {
  cpu_set_t here;
  CPU_ZERO(&here);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &here);
  if (sched_setaffinity(0, sizeof here, &here) != 0) {
    throw msrreg::error(errno, "cannot stay on one CPU", "");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::printf("events of %s\n", to_string(offcore::catalog::of().models()).c_str());
  const long llc_kib = argc > 1 ? std::atol(argv[1]) : sysconf(_SC_LEVEL3_CACHE_SIZE) / 1024;
  if (llc_kib < 64 || llc_kib > 1 << 20) {
    throw std::runtime_error("give the LLC's size in KiB, from 64 to 1048576");
  }
  const auto llc = static_cast<std::size_t>(llc_kib) * 1024;
  stay_on_this_cpu();
  const bool inside = check_buffer("inside", llc / 2, rarely);
  const bool beyond = check_buffer("beyond", llc * 16, once);
  return inside && beyond ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
