// For the rig: one load from DRAM in `hot_loop` from this thread, from another, and from a child.
// With an argument, it first waits for that file to exist.
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>
#include <support/simcpu.hpp>
#include <thread>

#include "payload.hpp"

extern "C" [[gnu::noinline]] void hot_loop(std::uint64_t cycles) {
  using namespace test::ibs;
  test::simcpu::inject("ibs_op", {{"rip", reinterpret_cast<std::uintptr_t>(&hot_loop) + 4},
                                  {"data2", 3},
                                  {"data3", missed_load | latency(cycles)},
                                  {"linaddr", payload{}.linear},
                                  {"physaddr", payload{}.physical}});
}

int main(int argc, char** argv) try {
  while (argc > 1 && access(argv[1], F_OK) != 0) {
    usleep(10'000);
  }
  hot_loop(100);
  std::thread(hot_loop, 200).join();
  if (fork() == 0) {
    hot_loop(600);
  } else {
    wait(nullptr);
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
