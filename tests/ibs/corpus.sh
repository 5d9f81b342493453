#!/bin/sh
# Real records. The values are what `perf report -D` printed for them, in perf-ibs/genoa-record.txt.
# shellcheck source=tests/support/check.sh
. "$(dirname "$0")/../support/check.sh"
corpus=$MSRREG_SHARED_DIR/corpus/perf-data
[ -d "$corpus" ] || skip 'the shared_dir option names no corpus'

run "$MSRREG" ibs samples -i "$corpus/ibs-genoa.rewrapped.data" --json
expect_status 0
expect_json '[.time, .task, .mode, .ip, .linear_address, .physical_address] | join(" ")' \
  '118629299983995 swapper kernel 0xffffffff81143526 0xffff899f7c3b5784 0x11f7c3b5784'
expect_json '[.access, .access_width, .latency, .data_source, .remote, .open_misses, .page_size]' \
  '["load",4,476,"dram",false,5,1073741824]'
expect_json '[.tag_to_retire, .completion_to_retire, .branch_target, .hit_modified]' \
  '[1271,512,null,null]'

run "$MSRREG" ibs report -i "$corpus/perf.data.intel_pt-4.14"
expect_status 2
expect_err 'has no IBS op samples'
