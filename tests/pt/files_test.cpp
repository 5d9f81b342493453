// Reading ELF files, and how a perf.data file comes to exist. record.sh has perf read its contents.
#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <msrreg/elf.hpp>
#include <msrreg/perf/data_writer.hpp>
#include <support/fake_machine.hpp>
#include <support/refusal.hpp>

#include "library.hpp"

namespace fs = std::filesystem;
namespace perf = msrreg::perf;
using test::mentions;
using test::refusal;

TEST_CASE("functions are where the loader finds them") {
  const msrreg::elf_file file(test::library_path());
  Dl_info info{};
  const void* const code = test::loaded("_ZN8geometry4areaEi");
  REQUIRE(dladdr(code, &info) != 0);
  const auto found = file.find("geometry::area(int)");
  REQUIRE(found.size() == 1);
  const msrreg::elf_function& area = found.front();
  CHECK(static_cast<const char*>(info.dli_fbase) + area.address == code);
  CHECK(file.offset_of(area.address + 1) == area.offset + 1);
  CHECK_FALSE(file.offset_of(1 << 30));
  CHECK(file.function_at(area.offset + area.size - 1)->name() == "geometry::area(int)");
  CHECK(file.function_at(area.offset + area.size) != file.function_at(area.offset));
  CHECK(file.function_at(0) == nullptr);

  CHECK(file.find("_ZN8geometry4areaEi").size() == 1);
  CHECK(file.find("area").size() == 3);
  CHECK(file.find("geometry::area").size() == 2);
  CHECK(file.find("label").size() == 1);  // It has an ABI tag.
  CHECK(file.find("rea").empty());
  CHECK(file.find("").empty());
  CHECK(file.find("library_alias").at(0).offset == file.find("library_function").at(0).offset);
  CHECK(std::ranges::equal(file.build_id(), std::array{std::byte{0xc0}, std::byte{0xff},
                                                       std::byte{0xee}, std::byte{0x01}}));
}

TEST_CASE("what is not an executable is refused") {
  const test::fake_machine directory;
  directory.set("/script", "#!/bin/sh");
  directory.set("/cut", "\177ELF\2\1\1");
  REQUIRE(mkfifo(directory.machine().path("/pipe").c_str(), 0600) == 0);
  for (const char* name : {"/script", "/cut", "/pipe", "/"}) {
    CHECK(mentions(refusal([&] { return msrreg::elf_file(directory.machine().path(name)); }).rule(),
                   "not an ELF"));
  }
  CHECK(refusal([] { return msrreg::elf_file("/no/such/file"); }).number() == ENOENT);
}

TEST_CASE("a recording replaces an older file only when it is complete") {
  const test::fake_machine host("zen4");
  host.set("/out/perf.data", "older");
  const std::string path = host.machine().path("/out/perf.data");
  const auto content = [&] { return host.machine().read("/out/perf.data").value(); };
  const std::vector<std::byte> megabyte(1 << 20);

  std::optional<perf::data_writer> file(std::in_place, path, host.machine());
  file->add_event("cpu-clock", perf::software(PERF_COUNT_SW_CPU_CLOCK).attr, {1});
  file->write(perf::aux_chunk{megabyte, 0, {}});
  CHECK(content() == "older");

  SUBCASE("finished") {
    file->finish();
    CHECK(content().starts_with("PERFILE2"));
    CHECK(fs::file_size(path) == file->size());
    CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    CHECK(mentions(msrreg::detail::whole_text(path), "AuthenticAMD,25,17,1"));
  }
  SUBCASE("abandoned") {
    CHECK(mentions(refusal([&] { file->add_event("late", {}, {}); }).rule(), "before the first"));
    file.reset();
    CHECK(content() == "older");
  }
  SUBCASE("without room, even if there is room again later") {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit low{megabyte.size() + 4096, limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &low);
    const auto full = refusal([&] { file->write(perf::aux_chunk{megabyte, 0, {}}); });
    setrlimit(RLIMIT_FSIZE, &limit);
    CHECK(full.number() == EFBIG);
    CHECK_THROWS_AS(file->finish(), msrreg::error);
    CHECK(content() == "older");
  }
  CHECK(std::distance(fs::directory_iterator(host.machine().path("/out")), {}) == 1);
}

TEST_CASE("a recording goes through a link, and replaces nothing but a regular file") {
  const test::fake_machine host;
  const auto path = [&](const char* name) { return host.machine().path(name); };
  host.set("/target", "older");
  fs::create_symlink("target", path("/link"));
  perf::data_writer file(path("/link"));
  file.add_event("cpu-clock", perf::software(PERF_COUNT_SW_CPU_CLOCK).attr, {1});
  file.finish();
  CHECK(fs::is_symlink(path("/link")));
  CHECK(host.machine().read("/target")->starts_with("PERFILE2"));

  REQUIRE(mkfifo(path("/pipe").c_str(), 0600) == 0);
  const auto refused = [&](const char* name) {
    return refusal([&] { return perf::data_writer(path(name)); });
  };
  CHECK(mentions(refused("/pipe").rule(), "not a regular file"));
  CHECK(mentions(refused("/sys").rule(), "not a regular file"));
  CHECK(refused("/missing/perf.data").number() == ENOENT);
  CHECK(refused("/missing/").number() == ENOENT);
}
