// Intel PT's options, ranges and filter text, on any machine.
#include "library.hpp"

#include <doctest/doctest.h>
#include <sys/mman.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <msrreg/perf/pt.hpp>
#include <msrreg/perf/pt/symbols.hpp>
#include <support/fake_machine.hpp>
#include <support/refusal.hpp>

namespace perf = msrreg::perf;
namespace pt = perf::pt;
using test::mentions;
using test::refusal;

namespace {

constexpr std::uint64_t kernel_text = 0xffffffff81000000;

perf::pmu skylake() {
  return perf::pmu::require("intel_pt", test::fake_machine("skylake").machine());
}

std::uint64_t bits(const pt::options& wanted, const perf::pmu& unit = skylake()) {
  return pt::trace_config(wanted, unit).attr.config;
}

std::string why_not(const pt::options& wanted, const perf::pmu& unit = skylake()) {
  return refusal([&] { return pt::trace_config(wanted, unit); }).what();
}

std::string why_not_text(const std::string& text) {
  return refusal([&] { return pt::parse_filters(text); }).what();
}

pt::range only_range(const std::string& text, const msrreg::machine& host = {}) {
  const auto filters = pt::parse_filters(text, host);
  REQUIRE(filters.size() == 1);
  return filters.front().where;
}

/// Whether the file has, in this range, the bytes that the loader put at `code`.
bool is_code_of(const pt::range& where, const void* code) {
  std::string bytes(where.size, '\0');
  std::ifstream file(where.path);
  file.seekg(static_cast<std::streamoff>(where.start));
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return file && bytes.size() > 4 && std::memcmp(bytes.data(), code, bytes.size()) == 0;
}

}  // namespace

TEST_CASE("the defaults are perf's") {
  // As `perf record -vvv -e intel_pt//` prints them on Skylake and Tiger Lake.
  const perf_event_attr attr = pt::trace_config({.aux_pages = 1024}, skylake()).attr;
  CHECK(attr.type == 9);
  CHECK(attr.config == 0x300e601);
  CHECK(attr.sample_period == 1);
  CHECK(attr.aux_watermark == 1048576);
  CHECK(attr.exclude_kernel == 1);
  CHECK(attr.exclude_user == 0);

  perf::pmu unit = skylake();
  unit.caps["mtc_periods"] = "240";  // 6 and 9
  unit.caps["psb_periods"] = "7";
  CHECK(bits({}, unit) == 0x201a601);

  unit.caps["mtc"] = unit.caps["psb_cyc"] = "0";  // Broadwell
  CHECK(bits({}, unit) == 0x2401);

  unit.formats.erase("pt");  // An old kernel always traces branches.
  unit.formats.erase("branch");
  CHECK(bits({}, unit) == 0x400);
  CHECK(mentions(why_not({.branch = false}, unit), "newer kernel"));
}

TEST_CASE("the modes are chosen as for IBS, and the PMU may come from a machine") {
  const test::fake_machine host("skylake");
  const auto excluded = [&](perf::privilege modes) {
    const perf_event_attr attr = pt::trace_config({.modes = modes}, host.machine()).attr;
    return std::pair{attr.exclude_user != 0, attr.exclude_kernel != 0};
  };
  CHECK(excluded(perf::privilege::user) == std::pair{false, true});
  CHECK(excluded(perf::privilege::kernel) == std::pair{true, false});
  CHECK(excluded(perf::privilege::user_and_kernel) == std::pair{false, false});
  CHECK(mentions(why_not({.filters = {pt::filter({0x1000, 1})}, .modes = perf::privilege::kernel}),
                 "is user code"));
}

TEST_CASE("each setting goes where the driver's format files say") {
  perf::pmu unit = skylake();
  for (const char* cap : {"ptwrite", "power_event_trace", "event_trace", "tnt_disable"}) {
    unit.caps[cap] = "1";
  }
  const auto term = [&](const pt::options& wanted, const char* name) {
    return unit.get(pt::trace_config(wanted, unit).attr, name);
  };
  CHECK(term({.branch = false}, "branch") == 0);
  CHECK(term({.branch = false}, "pt") == 1);
  CHECK(term({.tsc = false}, "tsc") == 0);
  CHECK(term({.mtc = false}, "mtc") == 0);
  CHECK(term({.mtc = false}, "mtc_period") == 0);
  CHECK(term({.mtc_period = 9}, "mtc_period") == 9);
  CHECK(term({.psb_period = 0}, "psb_period") == 0);
  CHECK(term({.cyc = true}, "cyc") == 1);
  CHECK(term({.cyc = true, .cyc_thresh = 13}, "cyc_thresh") == 13);
  CHECK(term({.noretcomp = true}, "noretcomp") == 1);
  CHECK(term({.ptw = true}, "ptw") == 1);
  CHECK(term({.ptw = true, .fup_on_ptw = true}, "fup_on_ptw") == 1);
  CHECK(term({.pwr_evt = true}, "pwr_evt") == 1);
  CHECK(term({.event = true}, "event") == 1);
  CHECK(term({.notnt = true}, "notnt") == 1);
  CHECK(mentions(why_not({.fup_on_ptw = true}, unit), "needs ptw"));
}

TEST_CASE("a setting that the CPU lacks is refused by name") {
  CHECK(mentions(why_not({.mtc_period = 4}), "mtc_period 4; choose among 0, 3, 6, 9"));
  CHECK(mentions(why_not({.psb_period = 19}), "psb_period 19; choose among 0, 1, 2, 3, 4, 5"));
  CHECK(mentions(why_not({.cyc = true, .cyc_thresh = 14}), "cyc_thresh 14"));
  CHECK(mentions(why_not({.cyc_thresh = 1}), "needs cyc"));
  CHECK(mentions(why_not({.mtc = false, .mtc_period = 3}), "needs mtc"));
  CHECK(mentions(why_not({.ptw = true}), "no PTWRITE"));
  CHECK(mentions(why_not({.pwr_evt = true}), "no power event trace"));
  CHECK(mentions(why_not({.event = true}), "no event trace"));
  CHECK(mentions(why_not({.notnt = true}), "TNT"));
  CHECK(mentions(why_not({.aux_pages = 3}), "power of two"));
  CHECK(mentions(why_not({.aux_pages = 1}), "from 2"));

  perf::pmu broadwell = skylake();
  broadwell.caps["mtc"] = broadwell.caps["psb_cyc"] = broadwell.caps["ip_filtering"] = "0";
  CHECK(mentions(why_not({.mtc = true}, broadwell), "no MTC"));
  CHECK(mentions(why_not({.cyc = true}, broadwell), "cycle-accurate"));
  CHECK(mentions(why_not({.filters = {pt::filter({0x1000, 1})}}, broadwell), "without filters"));
}

TEST_CASE("filters become the kernel's text") {
  pt::options wanted{.filters = {pt::filter({0x1126, 0x2a, "/bin/prog"}),
                                 pt::stop(pt::range::in_kernel(kernel_text, 0x100))}};
  CHECK(mentions(why_not(wanted), "user_and_kernel"));
  wanted.modes = perf::privilege::user_and_kernel;
  const perf::config event = pt::trace_config(wanted, skylake());
  CHECK(event.filter == "filter 0x1126/0x2a@/bin/prog,stop 0xffffffff81000000/0x100");
  CHECK(event.attr.mmap == 1);

  wanted.filters.push_back(wanted.filters.front());
  CHECK(mentions(why_not(wanted), "has 2 address ranges, and the filters need 3"));
  for (const char* path : {"/a b", "/a,stop", "/a\nb"}) {
    CHECK(mentions(why_not({.filters = {pt::filter({1, 1, path})}}), "pt::tracer"));
  }
}

TEST_CASE("empty, wrapping and non-canonical ranges are refused") {
  const test::fake_machine host("skylake");
  const auto why = [&](std::uint64_t start, std::uint64_t size) -> std::string {
    return refusal([&] { return pt::range::in_kernel(start, size, host.machine()); }).what();
  };
  CHECK(mentions(why(kernel_text, 0), "empty"));
  CHECK(mentions(why(0xffffffffffffff00, 0x101), "wraps"));
  CHECK(mentions(why(0x8000000000000000, 0x10), "not canonical"));
  CHECK(mentions(why(0xffff7fffffffffff, 2), "not canonical"));
  CHECK(mentions(why(0x7fffffffffff, 2), "not canonical"));
  CHECK(mentions(why(0x401000, 2), "not in the kernel"));
  CHECK(pt::range::in_kernel(0xffffffffffffff00, 0x100, host.machine()).size == 0x100);
  host.set_cpu("GenuineIntel", 6, 143, "fpu la57");
  CHECK(pt::range::in_kernel(0xff00000000000000, 1, host.machine()).is_in_kernel());

  CHECK(mentions(why_not({.filters = {pt::filter({0x1000, 0, "/bin/prog"})}}), "empty"));
  CHECK(mentions(why_not({.filters = {pt::filter({std::uint64_t{1} << 60, 1})}}), "canonical"));
}

TEST_CASE("addresses in this process become offsets in the file that holds the same bytes") {
  const void* const code = test::loaded("library_function");
  const pt::range by_address = pt::range::in_this_process(code, 8);
  CHECK(by_address.path == test::library_path());
  CHECK(is_code_of(by_address, code));
  CHECK(pt::function("library_function", test::library_path()).start == by_address.start);

  const void* const own = reinterpret_cast<const void*>(&skylake);
  CHECK(is_code_of(pt::function("skylake"), own));
  CHECK(pt::function("skylake").start == pt::range::in_this_process(own, 1).start);

  const auto why = [](const void* start, std::uint64_t size) -> std::string {
    return refusal([&] { return pt::range::in_this_process(start, size); }).what();
  };
  CHECK(mentions(why(&by_address, 1), "executable mapping"));
  CHECK(mentions(why(code, 1 << 30), "executable mapping"));

  void* const generated = mmap(nullptr, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pt::range::in_this_process(generated, 16) ==
        pt::range{reinterpret_cast<std::uintptr_t>(generated), 16});
  munmap(generated, 4096);
}

TEST_CASE("perf's filter syntax") {
  const std::string path = test::library_path();
  const pt::range function = pt::function("library_function", path);
  for (const std::string& text :
       {"filter library_function @ " + path, "filter library_function@" + path,
        "  FILTER\tlibrary_function  @  '" + path + "' ,\r\n",
        "filter library_function #g @" + path, "filter library_function #1 @" + path + "\r\n"}) {
    CAPTURE(text);
    CHECK(only_range(text) == function);
  }
  CHECK(only_range("filter * @ " + path) == pt::range{0, std::filesystem::file_size(path), path});
  CHECK(only_range("filter 0X1000/0x200 @ " + path) == pt::range{0x1000, 0x200, path});
  CHECK(only_range("filter 0 / 512 @ " + path) == pt::range{0, 0x200, path});
  CHECK(only_range("filter without_size / 1 @ " + path).size == 1);
  CHECK(is_code_of(only_range("filter geometry::area(int, int) @ " + path),
                   test::loaded("_ZN8geometry4areaEii")));

  const auto both = pt::parse_filters("filter * @ " + path + ",tracestop area #2 @ " + path);
  REQUIRE(both.size() == 2);
  CHECK(both[0].mode == msrreg::intel::addr_mode::filter);
  CHECK(both[1].mode == msrreg::intel::addr_mode::stop);
  CHECK(to_string(pt::parse_filters(to_string(both[0]) + " " + to_string(both[1]))[1]) ==
        to_string(both[1]));
}

TEST_CASE("a path may hold spaces and commas") {
  const test::fake_machine directory;
  for (const std::string name : {"/my lib, v2.so", "/the filter library.so"}) {
    directory.set(name, "text");
    const std::string path = std::filesystem::canonical(directory.machine().path(name));
    CHECK(only_range("filter * @ \"" + path + "\"").path == path);
  }
  const std::string path = directory.machine().path("/my lib, v2.so");
  CHECK(pt::parse_filters("filter * @ " + path + ", filter 1/1 @ " + path).size() == 2);
}

TEST_CASE("without a file, a range is in the kernel") {
  const test::fake_machine host("skylake");
  host.set("/proc/kallsyms",
           "ffffffff81000000 T _text\nffffffff81000100 T schedule\nffffffff81000180 t idle\n"
           "ffffffff810001c0 D jiffies\nffffffffc0000040 t idle\t[drv]\nffffffffc0000000 t "
           "probe\t[drv]");
  const auto text = [&](const char* filter) {
    return to_string(only_range(filter, host.machine()));
  };
  CHECK(text("filter schedule") == "0xffffffff81000100/0x80");
  CHECK(text("filter probe") == "0xffffffffc0000000/0x40");
  CHECK(text("filter schedule / idle #1") == "0xffffffff81000100/0xc0");
  CHECK(text("filter 0xffffffff81000000 / schedule") == "0xffffffff81000000/0x180");
  CHECK(text("tracestop 0xffffffff81000000/16") == "0xffffffff81000000/0x10");
  const auto why = [&](const char* filter) -> std::string {
    return refusal([&] { return text(filter); }).what();
  };
  CHECK(mentions(why("filter idle"), "#2 idle at 0xffffffffc0000040"));
  CHECK(mentions(why("filter idle #1 / schedule"), "before"));
  CHECK(mentions(why("filter main"), "needs @"));
  CHECK(mentions(why("filter jiffies"), "no such function"));
  host.set("/proc/kallsyms", "0000000000000000 T schedule");
  CHECK(mentions(why("filter schedule"), "hides its addresses"));
}

TEST_CASE("a name that does not pick one function lists candidates") {
  const std::string in = " @ " + test::library_path();
  const std::string ambiguous = why_not_text("filter area" + in);
  CHECK(mentions(ambiguous, "fits 3 functions"));
  CHECK(mentions(ambiguous, "geometry::area(int, int) at 0x"));
  CHECK(mentions(why_not_text("filter area #4" + in), "#3 "));
  CHECK(mentions(why_not_text("filter area #g" + in), "fits 2 functions"));
  for (const char* slip : {"library_fucntion", "LIBRARY_FUNCTION", "library_func"}) {
    CHECK(
        mentions(why_not_text(std::string("filter ") + slip + in), "candidates: library_function"));
  }
  CHECK(mentions(why_not_text("filter mian @ /proc/self/exe"), "candidates: main"));
  CHECK(mentions(why_not_text("filter dispatched" + in), "at load time"));
  CHECK(mentions(why_not_text("filter without_size" + in), "no size"));
}

TEST_CASE("bad filter text names its fault") {
  const std::string in = " @ " + test::library_path();
  std::string many;
  for (int count = 0; count < 17; ++count) {
    many += "filter a @ b,";
  }
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "expected filter or tracestop at its end"},
      {"main @ ./prog", "expected filter or tracestop at 'main @ ./prog'"},
      {"filter main ./prog", "at './prog'"},
      {"filter", "expected a function"},
      {"filter main @", "expected a file"},
      {"filter main / @ prog", "expected a size"},
      {"filter main @ 'prog", "not closed"},
      {"filter main #x @ prog", "# takes"},
      {"start main @ prog", "no start trigger"},
      {"filter *", "all of one file"},
      {"filter 0x1000" + in, "needs a size"},
      {"filter 0x1000/0" + in, "empty"},
      {"filter 0000000000001100/0x10" + in, "put 0x before"},
      {"filter 11a0/0x10" + in, "put 0x before"},
      {"filter 0x10000000000000000/1" + in, "64 bits"},
      {"filter 0x10/0xffffffffffffffff" + in, "wraps"},
      {"filter 0x40001000/0x10" + in, "file offset, not an address"},
      {"filter main @ /no/such/file", "No such file"},
      {"filter * @ /", "not a regular file"},
      {many, "more ranges"},
      {std::string(40'000, ' '), "longer than 32768"},
      {std::string("filter * @ a\0b", 14), "null character"}};
  for (const auto& fault : faults) {
    const std::string message = why_not_text(fault.first);
    CHECK_MESSAGE(mentions(message, fault.second), message);
  }
}
