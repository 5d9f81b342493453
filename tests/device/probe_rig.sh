#!/bin/sh
# probe on one profile of the rig, as root and as an ordinary user.
# shellcheck source=tests/support/check.sh
. "$(dirname "$0")/../support/check.sh"

case ${MSRREG_RIG_CPU:-} in
  zen2) offered='counters ibs msr precise' ;;
  zen4) offered='counters cppc ibs msr precise' ;;
  sandybridge*) offered='counters msr offcore precise' ;;
  skylake*) offered='counters msr offcore precise pt' ;;
  *) skip 'this runs only in the rig' ;;
esac

run "$MSRREG" probe --json
expect_status 0
expect_json '[to_entries[] | select(.value.available?).key] | sort | join(" ")' "$offered"
expect_json '[.[] | select(.available? == false) | .reason != null and .remedy != null] | unique' '[true]'
expect_json .cpu.model_name "${MSRREG_RIG_CPU%-4range}"
expect_json .msr.writable true
case $MSRREG_RIG_CPU in
  zen2) expect_json '[.ibs.settings, .precise.mechanism]' '[["cnt_ctl"],"IBS"]' ;;
  zen4) expect_json '[.ibs.settings, .cppc.detail]' '[["cnt_ctl","l3missonly"],"levels 21 to 196, nominal 127"]' ;;
  sandybridge*) expect_json .precise.mechanism PEBS ;;
  skylake-4range) expect_json .pt.address_ranges 4 ;;
esac
expect_equal "$(cat /proc/sys/kernel/tainted)" 0

echo off >/sys/module/msr/parameters/allow_writes
run "$MSRREG" probe
expect_out 'only reading /dev/cpu/0/msr: the msr module has allow_writes=off'

echo 'nobody:x:65534:65534::/:/bin/sh' >/etc/passwd
# shellcheck disable=SC2016 # expanded by the user's shell
run su nobody -c '"$MSRREG" probe --json'
expect_status 0
expect_json '[.counters.available, .msr.available]' '[true,false]'
case $MSRREG_RIG_CPU in
  zen*) expect_json '.ibs.remedy | contains("perf_event_paranoid=1")' true ;;
  *) expect_json .offcore.available true ;;
esac
