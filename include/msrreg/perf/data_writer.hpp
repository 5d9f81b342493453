// Writes the perf.data files that Linux perf reads.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <msrreg/detail/mappings.hpp>
#include <msrreg/detail/replacing_file.hpp>
#include <msrreg/error.hpp>
#include <msrreg/machine.hpp>
#include <msrreg/perf/aux_chunk.hpp>
#include <msrreg/perf/detail/data_features.hpp>
#include <msrreg/perf/record_stream.hpp>
#include <msrreg/perf/target.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace msrreg::perf {

/// Add the events, then write records, then call `finish`. The file is private to its owner, and
/// appears only then: until that, and after any failure, an older file of its name is untouched.
class data_writer {
 public:
  /// Throws if `path` cannot be written. `host` is the machine that the file describes.
  explicit data_writer(std::string path, machine host = {})
      : file_(std::move(path)), host_(std::move(host)) {}

  /// perf tells several events apart only if each has PERF_SAMPLE_IDENTIFIER and sample_id_all.
  void add_event(std::string name, const perf_event_attr& attr, std::vector<std::uint64_t> ids) {
    if (data_start_ != 0) {
      throw error(0, "cannot add " + name + " to the file", "events come before the first record");
    }
    events_.push_back({std::move(name), attr, std::move(ids)});
  }

  /// Adds the stream's `index`th configuration.
  void add_event(record_stream& stream, std::size_t index = 0) {
    const std::vector<event*> opened = stream.events(index);
    std::vector<std::uint64_t> ids(opened.size());
    std::ranges::transform(opened, ids.begin(), &event::id);
    add_event(opened.front()->configuration().name, stream.attr(index), std::move(ids));
  }

  /// What `perf report --header` shows as cmdline.
  void set_command_line(const std::vector<std::string>& words) {
    command_line_ = detail::packed_count(words.size());
    for (const std::string& word : words) {
      command_line_ += detail::packed_string(word);
    }
  }

  /// Writes the names and mappings that exist already, of which the kernel sends no records. Data
  /// mappings are included if an event has mmap_data. Call it once the events are enabled.
  void describe(const target& whom) {
    if (whom.pid != -1) {
      describe_process(whom.pid == 0 ? ::getpid() : whom.pid, !whom.starts_at_exec);
      return;
    }
    for (const std::string& name : detail::list_directory(host_.path("/proc"))) {
      if (const auto pid = detail::to_number<pid_t>(name)) {
        describe_process(*pid, true);
      }
    }
  }

  /// Writes where the kernel and its modules are. False if their addresses are hidden from us.
  bool describe_kernel() {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    detail::for_each_kernel_symbol(host_, [&](const detail::kernel_symbol& symbol) {
      if (symbol.name == "_text") {
        start = symbol.address;
      } else if (symbol.name == "_etext" || symbol.name == "_edata") {
        end = std::max(end, symbol.address);
      }
    });
    if (start == 0 || end <= start) {
      return false;
    }
    write_kernel_mapping("[kernel.kallsyms]_text", start, end - start, start);
    const std::string modules = detail::whole_text(host_.path("/proc/modules"));
    for (const auto line : detail::split(modules, '\n')) {
      const auto words = detail::split(line, ' ');  // name, size, users, names, state, address
      if (words.size() >= 6 && words[5].starts_with("0x")) {
        write_kernel_mapping("[" + std::string(words[0]) + "]",
                             detail::to_number<std::uint64_t>(words[5].substr(2), 16).value_or(0),
                             detail::to_number<std::uint64_t>(words[1]).value_or(0), 0);
      }
    }
    return true;
  }

  void write(record entry) { append(detail::as_text(entry.bytes)); }

  /// Call it after each pass over all rings, so that perf can sort by time in bounded memory.
  void end_round() {
    if (size() != round_start_) {
      write_record(finished_round, 0, {});
      round_start_ = size();
    }
  }

  /// Says how to decode the AUX data, and comes before it. `kind` and `details` are perf's.
  void write_aux_info(std::uint32_t kind, std::span<const std::byte> details) {
    write_record(auxtrace_info, 0,
                 detail::packed(kind, std::uint32_t{0}).append(detail::as_text(details)));
  }

  /// Pads the bytes with zeros, to a multiple of eight.
  void write(const aux_chunk& chunk) {
    const std::string padding((8 - (chunk.bytes.size() % 8)) % 8, '\0');
    const std::uint64_t length = chunk.bytes.size() + padding.size();
    const std::string body = detail::packed(length, chunk.offset, chunk.reference, chunk.buffer,
                                            chunk.where.pid, chunk.where.cpu, std::uint32_t{0});
    write_record(auxtrace, 0, body);
    const std::uint64_t record_size = sizeof(perf_event_header) + body.size();
    aux_index_.push_back({size() - record_size, record_size});
    append(detail::as_text(chunk.bytes));
    append(padding);
  }

  /// In bytes, so far.
  [[nodiscard]] std::uint64_t size() const { return file_.size(); }

  void finish() {
    end_round();
    if (size() <= data_start_) {
      write_record(finished_round, 0, {});  // perf takes a file without records for a broken one.
    }
    const section data{data_start_, size() - data_start_};
    const detail::data_features features = all_features();
    std::array<std::uint64_t, 4> present{};
    std::uint64_t offset = size() + (features.size() * sizeof(section));
    for (const auto& [feature, bytes] : features) {
      present[0] |= std::uint64_t{1} << static_cast<unsigned>(feature);
      append(detail::packed(section{offset, bytes.size()}));
      offset += bytes.size();
    }
    for (const auto& [feature, bytes] : features) {
      append(bytes);
    }
    const std::uint64_t attrs_size = events_.size() * attr_entry_size;
    file_.complete("PERFILE2" + detail::packed(header_size, attr_entry_size,
                                               section{data_start_ - attrs_size, attrs_size}, data,
                                               section{}, present));
  }

 private:
  struct section {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  struct described_event {
    std::string name;
    perf_event_attr attr;
    std::vector<std::uint64_t> ids;
  };

  // perf's own record types.
  static constexpr std::uint32_t finished_round = 68;
  static constexpr std::uint32_t auxtrace_info = 70;
  static constexpr std::uint32_t auxtrace = 71;

  static constexpr std::uint64_t header_size = 104;
  static constexpr std::uint64_t attr_entry_size = sizeof(perf_event_attr) + sizeof(section);

  void append(std::string_view bytes) {
    if (data_start_ == 0) [[unlikely]] {
      write_events();
    }
    file_.append(bytes);
  }

  void write_events() {
    if (events_.empty()) {
      throw error(0, "cannot write records", "the file has no event", "call add_event first");
    }
    file_.append(std::string(header_size, '\0'));
    std::string attrs;
    for (const described_event& one : events_) {
      const auto ids = std::as_bytes(std::span(one.ids));
      attrs += detail::packed(one.attr, section{size(), ids.size()});
      file_.append(detail::as_text(ids));
    }
    file_.append(attrs);
    data_start_ = size();
  }

  void write_record(std::uint32_t type, std::uint16_t misc, const std::string& body) {
    const std::size_t length = sizeof(perf_event_header) + body.size();
    if (!std::in_range<std::uint16_t>(length) || length % 8 != 0) {
      throw error(0, "cannot write a record", "its size is a multiple of 8 below 64 KiB");
    }
    append(detail::packed(perf_event_header{type, misc, static_cast<std::uint16_t>(length)}) +
           body);
  }

  /// As if from the first event, at time 0.
  void write_as_kernel(std::uint32_t type, std::uint16_t misc, std::string body,
                       const std::string& name) {
    constexpr std::uint64_t id_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                        PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                        PERF_SAMPLE_IDENTIFIER;
    body += detail::terminated(name);
    if (!events_.empty() && events_.front().attr.sample_id_all != 0) {
      const std::uint64_t fields = events_.front().attr.sample_type & id_fields;
      body.append(8 * static_cast<std::size_t>(std::popcount(fields)), '\0');
    }
    write_record(type, misc, body);
  }

  void write_kernel_mapping(const std::string& name, std::uint64_t start, std::uint64_t length,
                            std::uint64_t offset) {
    write_as_kernel(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
                    detail::packed(pid_t{-1}, pid_t{0}, start, length, offset), name);
  }

  void describe_process(pid_t member, bool with_mappings) {
    const std::string directory = "/proc/" + std::to_string(member);
    const std::string status = host_.read(directory + "/status").value_or("");
    const pid_t pid =
        detail::to_number<pid_t>(detail::value_of_key(status, "Tgid")).value_or(member);
    const std::string tasks = directory + "/task/";
    for (const std::string& name : detail::list_directory(host_.path(tasks))) {
      const auto tid = detail::to_number<pid_t>(name);
      if (const auto comm = host_.read(tasks + name + "/comm"); tid && comm) {
        write_as_kernel(PERF_RECORD_COMM, 0, detail::packed(pid, *tid), *comm);
      }
    }
    if (!with_mappings) {
      return;
    }
    const bool with_data = std::ranges::any_of(
        events_, [](const described_event& one) { return one.attr.mmap_data != 0; });
    for (const detail::mapping& one : detail::mappings_of(pid, host_)) {
      if (one.is_code() || with_data) {
        const std::uint64_t inode_generation = 0;
        write_as_kernel(
            PERF_RECORD_MMAP2,
            PERF_RECORD_MISC_USER | (one.is_code() ? 0 : PERF_RECORD_MISC_MMAP_DATA),
            detail::packed(pid, pid, one.start, one.size, one.offset, one.major, one.minor,
                           one.inode, inode_generation, one.protection, one.flags),
            one.path.empty() ? "//anon" : one.path);
      }
    }
  }

  [[nodiscard]] detail::data_features all_features() const {
    using detail::data_feature;
    detail::data_features features = detail::features_of(host_);
    std::string& names = features[data_feature::event_names];
    names = detail::packed_count(events_.size()) + detail::packed_count(sizeof(perf_event_attr));
    for (const described_event& one : events_) {
      names += detail::packed(one.attr) + detail::packed_count(one.ids.size()) +
               detail::packed_string(one.name);
      names += detail::as_text(std::as_bytes(std::span(one.ids)));
    }
    if (!command_line_.empty()) {
      features[data_feature::command_line] = command_line_;
    }
    if (!aux_index_.empty()) {
      features[data_feature::auxtrace_index] =
          detail::packed(std::uint64_t{aux_index_.size()})
              .append(detail::as_text(std::as_bytes(std::span(aux_index_))));
    }
    return features;
  }

  detail::replacing_file file_;
  machine host_;
  std::vector<described_event> events_;
  std::string command_line_;
  std::vector<section> aux_index_;
  std::uint64_t data_start_ = 0;  ///< 0 until the first record.
  std::uint64_t round_start_ = 0;
};

}  // namespace msrreg::perf
