# shellcheck shell=sh
# What the benchmarks that time whole programs share.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# cpu_seconds RUNS COMMAND: the mean user and system time.
cpu_seconds() {
  hyperfine --shell=none --style=none --warmup 1 --runs "$1" --export-json "$scratch/times.json" "$2" 2>/dev/null
  jq '.results[0] | .user + .system' "$scratch/times.json"
}

# peak_kib COMMAND: the peak resident set.
peak_kib() {
  # shellcheck disable=SC2086 # a command and its arguments
  env time -f %M -o "$scratch/peak" $1 >/dev/null 2>&1
  cat "$scratch/peak"
}

# report WORK PEER OURS THEIRS TARGET
report() {
  awk -v work="$1" -v peer="$2" -v ours="$3" -v theirs="$4" -v target="$5" \
    'BEGIN {
      ratio = ours / theirs
      printf "%s\t%s\t%s\t%s\n", work, peer, sprintf(ratio < 0.01 ? "%.4f" : "%.2f", ratio), target
    }'
}
