// Encodes the same Sandy Bridge events from their names, with msrreg and with libpfm4.
#include <perfmon/pfmlib.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <msrreg/perf/offcore/catalog.hpp>

namespace {

struct spelling {
  const char* ours;
  const char* theirs;
};

// One of each kind that `encode` tries in turn: two listed, an LLC event, and an unlisted pair.
constexpr std::array events{
    spelling{"OFFCORE_RESPONSE.DEMAND_DATA_RD.LLC_MISS.DRAM",
             "OFFCORE_RESPONSE_0:DMND_DATA_RD:LLC_MISS_LOCAL:SNP_NOT_NEEDED:SNP_MISS"},
    spelling{"OFFCORE_RESPONSE.ALL_RFO.ANY_RESPONSE", "OFFCORE_RESPONSE_0:ANY_RFO:ANY_RESPONSE"},
    spelling{"LLC-load-misses",
             "OFFCORE_RESPONSE_0:DMND_DATA_RD:PF_LLC_DATA_RD:LLC_MISS_LOCAL:SNP_ANY"},
    spelling{"OFFCORE_RESPONSE.COREWB.LLC_HIT.HITM_OTHER_CORE",
             "OFFCORE_RESPONSE_0:WB:LLC_HITMESF:HITM"},
};

std::uint64_t by_libpfm(const char* name) {
  std::array<std::uint64_t, 2> codes{};
  pfm_pmu_encode_arg_t result{codes.data(), nullptr, sizeof result, 2, 0};
  if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &result) != PFM_SUCCESS) {
    throw std::runtime_error(std::string("libpfm4 cannot encode ") + name);
  }
  return codes[1];
}

/// The least CPU time of several runs, in nanoseconds for each event.
double measure(const char* spelling::* side, auto encode) {
  constexpr int rounds = 5000;
  double best = 1e9;
  for (int run = 0; run < 7; ++run) {
    const std::clock_t start = std::clock();
    for (int round = 0; round < rounds; ++round) {
      for (const spelling& event : events) {
        const char* volatile name = event.*side;  // Hides the text from the optimiser.
        [[maybe_unused]] const volatile std::uint64_t mask = encode(name);
      }
    }
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    best = std::min(best, 1e9 * seconds / rounds / events.size());
  }
  return best;
}

}  // namespace

int main() try {
  if (setenv("LIBPFM_FORCE_PMU", "snb", 1) != 0 || pfm_initialize() != PFM_SUCCESS) {
    throw std::runtime_error("cannot start libpfm4");
  }
  const auto catalog = msrreg::perf::offcore::catalog::require(msrreg::models::sandybridge);
  const auto by_msrreg = [&](const char* name) { return catalog.encode(name).config1; };
  for (const spelling& event : events) {
    if (by_msrreg(event.ours) != by_libpfm(event.theirs)) {
      throw std::runtime_error(std::string("the masks differ for ") + event.ours);
    }
  }
  const double ours = measure(&spelling::ours, by_msrreg);
  const double theirs = measure(&spelling::theirs, by_libpfm);
  std::fprintf(stderr, "msrreg %.0f ns, libpfm4 %.0f ns\n", ours, theirs);
  std::printf("Encode a named offcore event\tlibpfm4\t%.3f\t0.1\n", ours / theirs);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
