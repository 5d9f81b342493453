#include "output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace cli {

output_file::output_file(std::string path, std::FILE* standard)
    : path_(std::move(path)), stream_(path_ == "-" ? stdout : standard) {
  if (path_.empty() || path_ == "-") {
    path_ = stream_ == stdout ? "standard output" : "standard error";
    return;
  }
  created_ = access(path_.c_str(), F_OK) != 0;
  owned_.reset(std::fopen(path_.c_str(), "ae"));
  stream_ = owned_.get();
  outcome(stream_ != nullptr);
}

output_file::~output_file() {
  if (created_ && !begun_) {
    unlink(path_.c_str());
  }
}

void output_file::begin() {
  if (!std::exchange(begun_, true) && owned_) {
    outcome(ftruncate(fileno(stream_), 0) == 0 || errno == EINVAL);  // EINVAL: a pipe or device.
  }
}

bool output_file::outcome(bool succeeded) {
  if (!succeeded && errno != EPIPE) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  }
  if (!succeeded && stream_) {
    std::clearerr(stream_);
  }
  reader_gone_ = reader_gone_ || !succeeded;
  return !reader_gone_;
}

bool output_file::write(std::string_view text) {
  begin();
  return !reader_gone_ && outcome(std::fwrite(text.data(), 1, text.size(), stream_) == text.size());
}

bool output_file::flush() { return !reader_gone_ && outcome(std::fflush(stream_) == 0); }

bool output_file::close() {
  begin();
  if (!owned_) {
    return flush();
  }
  stream_ = nullptr;
  return outcome(std::fclose(owned_.release()) == 0);
}

int flush_standard_output() {
  static int first_failure = 0;
  if (std::fflush(stdout) != 0 && first_failure == 0) {
    first_failure = errno;
  }
  return first_failure;
}

}  // namespace cli
