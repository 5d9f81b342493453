# shellcheck shell=sh
# For scripts in the rig. The bit positions are those of payload.hpp.
# shellcheck disable=SC2034 # the scripts that read this use them
simcpu=/sys/kernel/debug/simcpu
load=0x60001 untranslated_load=0x20001 store=0x60002
missed_load() { printf '0x%x00160081' "$1"; }

# A program that retires one op, given as its arguments.
retire=${scratch:?}/retire
printf '#!/bin/sh\necho "$*" >%s/ibs_op\n' $simcpu >"$retire"
chmod 755 "$retire"

# Returns once some recorder has turned IBS on since the last `forget_writes`.
forget_writes() { echo >$simcpu/msr_writes; }
await_sampling() { until grep -q 'c0011033 .*[2a]....$' $simcpu/msr_writes; do sleep 0.05; done; }
