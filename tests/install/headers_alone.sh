#!/bin/sh
# usage: headers_alone.sh COMPILER...
# Each header compiles by itself without a warning. The tables are checked through their index.
. "$MSRREG_SOURCE_DIR/tests/support/check.sh"
cd "$MSRREG_SOURCE_DIR/include" || exit

for header in $(find msrreg -name '*.hpp' ! -path 'msrreg/database/tables/*' | sort); do
  echo "#include <$header>" >"$scratch/alone.cpp"
  run "$@" -std=c++20 -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wpedantic -Werror \
    -I. -fsyntax-only "$scratch/alone.cpp"
  expect "$header compiles alone" test "$status" = 0
done
