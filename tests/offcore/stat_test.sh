#!/bin/sh
# `msrreg stat` with software events, on the host's kernel.
# shellcheck source=tests/support/check.sh
. "$(dirname "$0")/../support/check.sh"

run "$MSRREG" stat -e task-clock -- true
case $err in
  *paranoid* | *seccomp* | *'no perf_event_open'*) skip "$err" ;;
esac
expect_status 0
expect_equal "$out" ''
expect_err 'ns task-clock'

# The command's output, arguments and status pass through.
run "$MSRREG" stat --json -e 'task-clock, Page-Faults' -e minor-faults:u -- \
  sh -c 'printf "%s|" "$@"; exit 7' sh '[a,b]' '' -- -e ++
expect_status 7
expect_equal "$out" '[a,b]||--|-e|++|'
out=$err
expect_json '[.event, .unit, .count > 0]' '["task-clock","ns",true]
["Page-Faults","",true]
["minor-faults:u","",true]'

run "$MSRREG" stat -e task-clock -- sh -c 'kill -TERM $$'
expect_status 143

# The faults of children count too. dd touches 64 MiB, which is 32 pages even if they are huge.
faults() {
  "$MSRREG" stat --json -o - -e page-faults -- sh -c "head -c $1 /dev/zero | dd bs=$1 conv=swab iflag=fullblock >/dev/null 2>&1" | jq .count
}
expect 'more memory takes more faults' test "$(faults 67108864)" -ge $(($(faults 2) + 16))

run "$MSRREG" stat --json -o "$scratch/counts of it" -e task-clock -- true
expect_equal "$out$err" ''
expect_equal "$(jq -r .event "$scratch/counts of it")" task-clock

run "$MSRREG" stat -o "$scratch/counts of it" -e task-clock -- "$scratch/missing"
expect_status 127
expect_equal "$(jq -r .event "$scratch/counts of it")" task-clock

run "$MSRREG" stat -o "$scratch/missing/counts" -e task-clock -- touch "$scratch/ran"
expect_status 1
expect 'the command did not run' test ! -e "$scratch/ran"
