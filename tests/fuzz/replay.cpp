// Stands in for libFuzzer's main: runs a target on each file of a folder of saved inputs.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  int replayed = 0;
  for (int index = 1; index < argc; ++index) {
    for (const auto& entry : std::filesystem::directory_iterator{argv[index]}) {
      std::cout << entry.path().filename().string() << '\n' << std::flush;
      std::ifstream file{entry.path(), std::ios::binary};
      const std::vector<std::uint8_t> input{std::istreambuf_iterator<char>{file}, {}};
      LLVMFuzzerTestOneInput(input.data(), input.size());
      ++replayed;
    }
  }
  return replayed > 0 ? 0 : 1;
}
