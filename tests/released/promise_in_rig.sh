#!/bin/sh
# The released JSON keys of the commands that need hardware.
# shellcheck source=tests/support/check.sh
. "$(dirname "$0")/../support/check.sh"
cd "$(dirname "$0")" || exit

expect 'rig_keys.txt is there' test -s rig_keys.txt
expect_equal "$(./interface.sh rig_keys | sort | comm -13 - rig_keys.txt)" ''
