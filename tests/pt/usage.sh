#!/bin/sh
# usage: usage.sh LIBRARY
# What msrreg pt record refuses on any machine.
# shellcheck source=tests/support/check.sh
. "$(dirname "$0")/../support/check.sh"

library=$(readlink -f "$1")
mkdir "$scratch/work"
cd "$scratch/work" || exit

# refused STATUS MESSAGE OPTION...
refused() {
  wanted=$1 message=$2
  shift 2
  run capped "$MSRREG" pt record "$@" -- touch ran
  expect_status "$wanted"
  expect_err "$message"
  expect_equal "$(ls -A)" ''
}

refused 2 'candidates: library_function' -o perf.data --filter "filter library_funtion @ $library"
refused 2 'geometry::area(int, int) at 0x' -o perf.data --filter "filter area @ $library"
refused 2 'expected a file' -o perf.data --filter 'filter main @'
refused 2 'longer than' -o perf.data --filter "$(printf '%0100000d' 0)"
refused 2 '\x1b[2J' -o perf.data --filter "$(printf 'filter * @ \033[2J')"
refused 2 'choose among branch, cyc' -o perf.data --terms cycles
refused 2 'out of range' -o perf.data --terms cyc=2
refused 2 'out of range' -o perf.data --terms psb_period=-1
refused 2 'standard output' -o -
refused 2 '--output is required'

if [ ! -e /sys/bus/event_source/devices/intel_pt ]; then
  refused 1 'no intel_pt PMU' -o perf.data --filter "filter library_function @ $library"
fi
