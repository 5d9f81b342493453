#include "profile/sample_reader.hpp"

#include <fmt/format.h>

#include <msrreg/detail/descriptor_facts.hpp>
#include <msrreg/perf/memory/detail/decode.hpp>
#include <type_traits>
#include <utility>

#include "registers/cpu_names.hpp"

namespace tools {

namespace {

namespace ibs = msrreg::perf::ibs;
using msrreg::amd::ibs_caps;
using msrreg::perf::data_source;
using msrreg::perf::memory_access;
using msrreg::perf::memory_sample;
using msrreg::perf::record;
using msrreg::perf::detail::mem_data_src;
using msrreg::perf::detail::outcome_of;
using msrreg::perf::detail::unless_zero;

std::string_view how_to_record(sample_kind kind) {
  return kind == sample_kind::ibs_ops
             ? "`msrreg ibs record` or `perf record -e ibs_op// --raw-samples`"
             : "`msrreg mem record`, `perf mem record` or `perf c2c record`";
}

bool has_field(const perf_event_attr& attr, std::uint64_t field) {
  return (attr.sample_type & field) != 0;
}

/// Reads "AuthenticAMD,25,17,1".
std::optional<msrreg::model_set> recorded_model(std::string_view cpu) {
  const auto identity = parse_perf_cpu(cpu);
  if (!identity) {
    return std::nullopt;
  }
  return ibs::model_of(identity->family, identity->model);
}

/// The kernel's IBS driver means other things than Intel's by the same bits (arch/x86/events/amd/
/// ibs.c, g_data_src). This gives them the names that they get from the raw registers.
void read_as_ibs(memory_sample& sample, msrreg::value<mem_data_src> code, bool has_ccx_sources) {
  if (code[mem_data_src::cache_one_hop]) {
    sample.source = code[mem_data_src::l3] ? data_source::local_cache : data_source::near_ccx_cache;
    sample.remote = false;
  } else if (code[mem_data_src::cache_two_hops] && has_ccx_sources) {
    sample.source = data_source::far_ccx_cache;
  }
  if (sample.tlb == ibs::tlb_outcome::hit) {
    sample.tlb = code[mem_data_src::tlb_l1] ? ibs::tlb_outcome::l1_hit : ibs::tlb_outcome::l2_hit;
  }
  if (!sample.exact_ip) {  // IBS had no address, and the kernel gave that of the interrupt.
    sample.ip.reset();
  }
}

}  // namespace

// Some fields of IBS_OP_CTL came with a generation of CPUs, and with a capability that announces
// them. Each such capability that is set or clear narrows down the models.
msrreg::model_set models_with_caps(msrreg::value<ibs_caps> caps) {
  namespace detail = msrreg::detail;
  const detail::register_facts& facts = detail::facts_about<msrreg::amd::ibs_op_ctl>();
  const auto look_up = [&](msrreg::db::location at) { return detail::look_up(caps, at); };
  const detail::register_on_cpu control(facts, 0, look_up);
  msrreg::model_set possible = detail::models_with(facts);
  for (const detail::optional_field& field : facts.optional_fields) {
    if (field.gate == nullptr) {
      continue;
    }
    const msrreg::model_set narrowed =
        control.holds(field.gate).is_true() ? possible & field.models : possible - field.models;
    if (!narrowed.empty()) {
      possible = narrowed;
    }
  }
  return possible;
}

sample_reader::sample_reader(const std::string& path, const read_options& wanted)
    : wanted_(wanted),
      model_(wanted.model),
      file_(path, how_to_record(wanted.kind), wanted.passes) {}

void sample_reader::rewind() {
  file_.rewind();
  tasks_.forget_tasks();
  sorter_ = {};
  counts_ = {};
  last_time_ = 0;
  ended_ = false;
}

// A precise event is PEBS, or IBS under another name such as cycles:p. A file that is cut short
// names no PMU, so that any of them may be IBS.
sample_reader::event_kind sample_reader::kind_of(const perf_event_attr& attr) const {
  if (attr.type == ibs_type_) {
    return event_kind::ibs;
  }
  const bool is_precise = attr.precise_ip != 0 && attr.type != PERF_TYPE_SOFTWARE;
  const bool is_unnamed = host().pmu_types.empty() && attr.type >= PERF_TYPE_MAX;
  return is_precise || is_unnamed ? event_kind::precise : event_kind::other;
}

bool sample_reader::is_readable(const perf_event_attr& attr) const {
  return kind_of(attr) != event_kind::other &&
         (has_field(attr, PERF_SAMPLE_RAW) ||
          (wanted_.kind == sample_kind::memory && has_field(attr, PERF_SAMPLE_DATA_SRC)));
}

void sample_reader::refuse_as_lacking() const {
  const auto has_event = [this](std::uint64_t fields) {
    return std::ranges::any_of(file_.events(), [&](const perf_event_attr& attr) {
      return kind_of(attr) != event_kind::other && (attr.sample_type & fields) == fields;
    });
  };
  if (wanted_.kind == sample_kind::memory) {
    file_.refuse("has no samples of loads and stores");
  }
  const bool lacks_raw = ibs_type_ && has_event(0) && !has_event(PERF_SAMPLE_RAW);
  file_.refuse(fmt::format(
      "{}{}", lacks_raw ? "has IBS samples without their raw registers" : "has no IBS op samples",
      has_event(PERF_SAMPLE_DATA_SRC) ? " (`msrreg mem` reads its loads and stores)" : ""));
}

void sample_reader::take_header() {
  if (std::exchange(header_taken_, true)) {
    return;
  }
  if (const auto found = host().pmu_types.find("ibs_op"); found != host().pmu_types.end()) {
    ibs_type_ = found->second;
  }
  if (!model_) {
    model_ = recorded_model(host().cpu);
  }
  bool has_readable_event = false;
  for (const perf_event_attr& attr : file_.events()) {
    if (is_readable(attr)) {
      has_readable_event = true;
      has_certain_event_ |=
          kind_of(attr) == event_kind::ibs ||
          (wanted_.kind == sample_kind::memory && has_field(attr, PERF_SAMPLE_DATA_SRC));
    }
  }
  if (!has_readable_event) {
    refuse_as_lacking();
  }
}

msrreg::model_set sample_reader::model_for(std::span<const std::byte> raw) {
  if (model_) {
    return *model_;
  }
  if (const auto caps = field_reader(raw).take<std::uint32_t>(); caps != last_caps_) {
    last_caps_ = caps;
    models_with_last_caps_ = models_with_caps({caps});
  }
  return models_with_last_caps_;
}

/// False unless the raw data is an IBS op.
[[gnu::flatten]] bool sample_reader::decode_registers(const perf_event_attr& attr) {
  const sample_fields& fields = sample_.fields;
  sample_.op.reset();
  const auto op = ibs::op::from(fields.raw, model_for(fields.raw));
  if (!op) {
    return false;
  }
  // From an event that is not known to be IBS, it must have just the size of an op.
  const auto caps = op->registers().caps;
  if (attr.type != ibs_type_ && (!caps[ibs_caps::op_sampling] ||
                                 fields.raw.size() != msrreg::perf::detail::ibs_op_size(caps))) {
    return false;
  }
  msrreg::perf::detail::fill_from_op(sample_.memory, *op, outcome_of(*op));
  if (fields.addr && fields.phys_addr) {
    sample_.memory.walked_address = op->walked_address(*fields.addr, *fields.phys_addr);
  }
  sample_.op = op;
  return true;
}

void sample_reader::decode_data_src(record entry, const perf_event_attr& attr) {
  const sample_fields& fields = sample_.fields;
  const msrreg::value<mem_data_src> code{fields.data_src.value_or(0)};
  memory_sample& memory = sample_.memory;
  msrreg::perf::detail::fill_from_outcome(memory, outcome_of(code));
  memory.ip = fields.ip;
  memory.exact_ip = (entry.misc() & PERF_RECORD_MISC_EXACT_IP) != 0;
  memory.linear_address = unless_zero(fields.addr.value_or(0));
  memory.latency = unless_zero(static_cast<unsigned>(fields.weight.value_or(0)));
  // With IBS this may be the hardware's own, but only the raw registers would say so.
  memory.walked_address = unless_zero(fields.phys_addr.value_or(0));
  if (ibs_type_ && (attr.type == ibs_type_ || attr.precise_ip != 0)) {
    constexpr msrreg::model_set with_ccx_sources = msrreg::detail::models_with_field<
        std::remove_const_t<decltype(msrreg::amd::ibs_op_data2::data_src_zen4)>>();
    read_as_ibs(memory, code, model_ && (model_->empty() || model_->intersects(with_ccx_sources)));
  }
}

/// True if the record has become the next sample.
bool sample_reader::decode(record entry, const perf_event_attr& attr) {
  const bool is_whole = read_sample(entry, attr, sample_.fields);
  const sample_fields& fields = sample_.fields;
  memory_sample& memory = sample_.memory;
  memory = blank_;
  if (!is_whole || !decode_registers(attr)) {
    if (!is_whole || (attr.type == ibs_type_ && has_field(attr, PERF_SAMPLE_RAW))) {
      ++counts_.damaged;
      return false;
    }
    if (wanted_.kind == sample_kind::ibs_ops || !fields.data_src) {
      return false;
    }
    decode_data_src(entry, attr);
  }
  has_decoded_ = true;
  if (wanted_.pid && (!fields.task || fields.task->pid != wanted_.pid)) {
    return false;
  }
  sample_.mode = entry.misc() & PERF_RECORD_MISC_CPUMODE_MASK;
  // With a frequency, sample_period holds that frequency.
  memory.period = fields.period.value_or(attr.freq == 0 ? attr.sample_period : 0);

  ++counts_.samples;
  counts_.accesses += memory.access ? 1 : 0;
  counts_.with_registers += sample_.op ? 1 : 0;
  counts_.pebs_stores += !ibs_type_ && !sample_.op && memory.access == memory_access::store ? 1 : 0;
  if (wanted_.order == sample_order::by_time && fields.time) {
    counts_.out_of_order += *fields.time < last_time_ ? 1 : 0;
    last_time_ = std::max(last_time_, *fields.time);
  }
  return memory.access || wanted_.kind == sample_kind::ibs_ops;
}

/// Takes a record as it comes from the file. True if it has become the next sample.
bool sample_reader::take(record entry) {
  constexpr std::uint16_t filtered_by_bpf = 1U << 15;
  const std::uint32_t type = entry.type();
  if (type == msrreg::perf::detail::user_record::finished_round) {
    sorter_.end_round();
    return false;
  }
  const perf_event_attr* const attr = file_.event_of(entry);
  if (type == PERF_RECORD_SAMPLE) [[likely]] {
    take_header();
    if (attr == nullptr) {
      ++counts_.damaged;
    } else if (!is_readable(*attr)) {
      counts_.without_raw += kind_of(*attr) == event_kind::ibs ? 1 : 0;
    } else if (wanted_.order == sample_order::as_stored) {
      return decode(entry, *attr);
    } else {
      sorter_.add(time_of(entry, *attr), entry);
    }
  } else if (task_table::follows(type)) {
    sorter_.add(attr != nullptr ? time_of(entry, *attr) : 0, entry);
  } else if (type == PERF_RECORD_LOST) {
    counts_.lost_records += entry.word(1);
  } else if (attr != nullptr && (!header_taken_ || kind_of(*attr) != event_kind::other)) {
    if (type == PERF_RECORD_LOST_SAMPLES && (entry.misc() & filtered_by_bpf) == 0) {
      counts_.lost_samples += entry.word(0);
    }
    counts_.throttles += type == PERF_RECORD_THROTTLE ? 1 : 0;
  }
  return false;
}

const recorded_sample* sample_reader::next() {
  while (true) {
    if (sorter_.is_ready()) {
      const record entry = sorter_.take();
      if (entry.type() != PERF_RECORD_SAMPLE) {
        tasks_.apply(entry);
      } else if (const auto* attr = file_.event_of(entry);
                 attr != nullptr && decode(entry, *attr)) {
        return &sample_;
      }
    } else if (ended_) {
      end();
      return nullptr;
    } else if (const auto entry = file_.next()) {
      if (take(*entry)) {
        return &sample_;
      }
    } else {
      ended_ = true;
      sorter_.end_file();
    }
  }
}

void sample_reader::end() {
  if (!header_taken_ && !file_.flaw().empty()) {
    file_.refuse(file_.flaw() + " before its first sample");
  }
  take_header();
  if (!has_decoded_ && !has_certain_event_) {
    refuse_as_lacking();
  }
}

dso_offset sample_reader::code_of(const recorded_sample& sample) const {
  const auto ip = sample.memory.ip;
  if (ip && sample.mode == PERF_RECORD_MISC_KERNEL) {
    return {tasks_.kernel(), *ip};
  }
  if (ip && sample.mode == PERF_RECORD_MISC_USER && sample.fields.task) {
    if (const memory_map* code = tasks_.maps_of(sample.fields.task->pid).code.find(*ip)) {
      return code->locate(*ip);
    }
  }
  return {};
}

std::vector<std::string> sample_reader::flaws() const {
  std::vector<std::string> found;
  if (!file_.flaw().empty()) {
    found.push_back(
        fmt::format("{} {}; whole samples read: {}", file_.name(), file_.flaw(), counts_.samples));
  }
  const auto add = [&](std::string_view what, std::uint64_t count) {
    if (count != 0) {
      found.push_back(fmt::format("{}: {}", what, count));
    }
  };
  add("samples left out as damaged", counts_.damaged);
  add("samples left out for lack of --raw-samples", counts_.without_raw);
  add("samples that come too late in the file to be put in order of time, and may have the names "
      "of a later moment",
      counts_.out_of_order);
  add("pauses by the kernel for too high a sample rate", counts_.throttles);
  return found;
}

}  // namespace tools
