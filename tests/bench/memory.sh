#!/bin/sh
# usage: memory.sh COMPOSE
# `msrreg mem report` beside Linux perf, on made-up samples of four threads.
. "$MSRREG_SOURCE_DIR/tests/bench/measure.sh"
compose=$1
one=$scratch/one.data ten=$scratch/ten.data

samples() { printf 'comm : shop\nfork tid=2\nfork tid=3\nfork tid=4\nmany count=%s contended=256\n' "$1"; }
samples 1000000 | "$compose" "$one" 0x19 0x11
samples 10000000 | "$compose" "$ten" 0x19 0x11

# compare KEY PEER COMMAND: like perf, it prints every row.
compare() {
  ours="$MSRREG mem report --by $1 --top 0" work="mem report --by $1"
  seconds=$(cpu_seconds 5 "$ours $one") kib=$(peak_kib "$ours $one")
  # perf is slow enough that one run gives both figures: each command takes about ten minutes.
  # shellcheck disable=SC2086 # a command and its arguments
  env time -f '%e %M' -o "$scratch/peer" $3 -i "$one" >/dev/null 2>&1
  read -r peer_seconds peer_kib <"$scratch/peer"
  report "$work, a million samples: time" "$2" "$seconds" "$peer_seconds" 0.1
  report "$work, a million samples: memory" "$2" "$kib" "$peer_kib" 0.25
  report "$work, ten million samples: memory" 'a million' "$(peak_kib "$ours $ten")" "$kib" 1.2
}
compare sharing 'perf c2c report' 'perf c2c report --stdio --show-all'
compare line 'perf report --sort srcline' 'perf report --stdio --sort srcline'
