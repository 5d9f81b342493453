#!/bin/sh
# usage: check.sh FILE COMPILER...
# FILE compiles as it is. With -DMISUSE it gives one error, with the text after its "// error: ".
. "$MSRREG_SOURCE_DIR/tests/support/check.sh"
file=$1
shift
set -- "$@" -std=c++20 -Wall -Wextra -Wconversion -Werror -fsyntax-only \
  -I"$MSRREG_SOURCE_DIR/include" "$file"
message=$(sed -n 's|^// error: ||p' "$file")
expect 'the file states its error' test -n "$message"

run "$@"
expect_status 0

export LC_ALL=C
run "$@" -DMISUSE
expect_status 1
expect_err "$message"
expect_equal "$(printf '%s\n' "$err" | grep -c ': error: ')" 1
