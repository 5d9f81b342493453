#!/bin/sh
# Signals, targets and output files, which all measuring commands share. `stat` stands for them.
# shellcheck source=tests/support/check.sh
# shellcheck disable=SC2016 # the commands expand their own variables
. "$(dirname "$0")/../support/check.sh"
cd "$scratch" || exit
mkfifo ready

count() { "$MSRREG" stat --json -e task-clock:u "$@"; }

run count -- true
case $err in
  *paranoid* | *seccomp* | *'no perf_event_open'*) skip "$err" ;;
esac

# A read is empty if it meets the last writer before that has closed its end.
await_ready() { until read -r _ <ready; do :; done; }

# start SCRIPT [ENV_OPTION]: starts a run in the background, and returns once its command has written
# to `ready`. Signals are reset, since the tests themselves may run under nohup.
start() {
  env --default-signal ${2:+"$2"} "$MSRREG" stat --json -e task-clock:u -o counts -- sh -c "$1" &
  pid=$!
  await_ready
}

expect_end() {
  wait "$pid" && status=0 || status=$?
  expect_status "$1"
  expect_equal "$(jq -r .event counts)" task-clock:u
  rm counts
}

# A signal is passed on, and the counts are still written.
start 'echo >ready; exec sleep 100'
kill -TERM "$pid"
expect_end 143

start 'trap "exit 5" HUP; echo >ready; while :; do sleep 0.05; done'
kill -HUP "$pid"
expect_end 5

# Under nohup a hangup is not passed on, even to a command that would take it.
start 'exec env --default-signal sh -c "echo >ready; exec sleep 100"' --ignore-signal=HUP
kill -HUP "$pid"
kill -TERM "$pid"
expect_end 143

# A command that stays is asked again, and then killed.
start 'trap "echo >ready" TERM; echo >ready; while :; do sleep 0.05; done'
for _ in first second; do
  kill -TERM "$pid"
  await_ready
done
kill -TERM "$pid"
expect_end 137

# The command inherits no blocked signal and no descriptor.
run count -- grep SigBlk /proc/self/status
expect_equal "$out" "$(grep SigBlk /proc/self/status)"
run count -o counts -- ls /proc/self/fd
expect_equal "$out" "$(ls /proc/self/fd)"

# More events than the soft limit on descriptors allows, which the command still has.
run sh -c 'ulimit -Sn 32; exec "$@"' sh "$MSRREG" stat -e "$(yes faults:u | head -n 40 | paste -sd,)" -- sh -c 'ulimit -n'
expect_status 0
expect_equal "$out" 32

run count -- ./ready
expect_status 126
run count -o unused -- ./missing
expect_status 127
expect 'a run that never began leaves no file' test ! -e unused

run count -o /dev/full -- true
expect_status 1
expect_err 'No space left on device'

# The command ends only after the pipe's reader has gone.
{
  count -o - -- sh -c 'read -r _ <ready; exit 3' 2>messages
  echo $? >ended
} | {
  exec <&-
  echo >ready
}
expect_equal "$(cat ended messages)" 3

# -p lasts as long as its process, or as long as a command.
sleep 100 &
sleeper=$!
run count -p "$sleeper" -- sh -c 'exit 4'
expect_status 4
"$MSRREG" stat --json -e task-clock:u -o counts -p "$sleeper" &
pid=$!
until readlink "/proc/$pid/fd/"* | grep -q perf_event; do
  kill -0 "$pid" || break
  sleep 0.05
done
kill "$sleeper"
expect_end 0
wait "$sleeper"

run count -p "$sleeper"
expect_status 2
expect_err "there is no process $sleeper"
run count
expect_status 2
run count -C 8191 -- touch ran
expect_status 2
expect 'a refused command does not run' test ! -e ran
