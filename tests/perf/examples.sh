#!/bin/sh
# usage: examples.sh COUNT SAMPLE
# shellcheck source=tests/support/check.sh
. "$(dirname "$0")/../support/check.sh"

run "$1"
if contains "$err" 'Permission denied' || contains "$err" 'not permitted' ||
  contains "$err" 'not implemented'; then
  skip "$err"
fi
expect_status 0
expect_out 'ns for 1048576 bytes'
expect 'a mebibyte is 256 pages' test "${out%% *}" -ge 256

run "$2"
expect_status 0
expect_equal "$(echo "$out" | sed 's/0x.*/IP/' | xargs)" '100 writes just before IP 0 lost'
