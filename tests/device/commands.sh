#!/bin/sh
# probe, read and write on any machine. Every write here is a dry run.
# shellcheck source=tests/support/check.sh
. "$(dirname "$0")/../support/check.sh"

run "$MSRREG" probe --json
expect_status 0
expect_json '[.counters, .precise, .ibs, .cppc, .pt, .offcore, .msr] |
  map(.available == true or (.available == false and .reason != null)) | unique' '[true]'
expect_json .cpu.family "$(sed -n 's/^cpu family.*: //p' /proc/cpuinfo | head -n 1)"
[ -e /sys/bus/event_source/devices/ibs_op ] || expect_json .ibs.available false
[ -e /sys/bus/event_source/devices/intel_pt ] || expect_json .pt.available false

run "$MSRREG" probe
expect_status 0
expect_out 'MSR access'

run "$MSRREG" read --json 0x1.0.eax
expect_status 0
expect_json '.derived[] | select(.name == "model").value | floor' \
  "$(sed -n 's/^model[[:space:]]*: //p' /proc/cpuinfo | head -n 1)"

if [ ! -e /dev/cpu/0/msr ] && [ ! -e /dev/cpu/0/msr_safe ]; then
  run "$MSRREG" read --model zen4 CPPC_REQ
  expect_status 1
  expect_err 'modprobe msr'
  expect_equal "$out" ''
fi

expect_refusal 'did you mean' read --model zen4 CPPC_REX
expect_refusal 'write-only' read --model zen4 IA32_PRED_CMD
expect_refusal 'CPU 8191 is offline' read --model zen4 -C 8191 CPPC_REQ
expect_refusal 'like 0-3,8' read --model zen4 -C one CPPC_REQ
expect_refusal 'excludes' read -a -C 0 CPPC_REQ
expect_refusal '--cpu' write --dry-run CPPC_REQ des_perf=1
expect_refusal 'CPPC_CAP1 is read-only' write --dry-run --model zen4 -C 0 CPPC_CAP1 highest_perf=1
expect_refusal 'of IA32_THERM_STATUS is read-only' write --dry-run --model skylake -C 0 THERM_STATUS digital_readout=1
expect_refusal 'does not fit' write --dry-run --model zen4 -C 0 CPPC_REQ des_perf=256
