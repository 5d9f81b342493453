#!/bin/sh
# usage: list_types.sh INCLUDE_DIR
# Prints a header that hands every register's type to a function, for tests of the whole database.
set -eu
cd "$1/msrreg"
awk '
  FNR == 1 { printf "#include <msrreg/%s>\n", FILENAME }
  /^namespace / { space = $2 }
  /^struct / { type = space "::" $2 }
  /^  static constexpr (msr_id|cpuid_id) / {
    calls = calls sprintf("  use.template operator()<%s>(\"%s\");\n", type, type)
  }
  END { printf "\ntemplate <class Use>\nvoid for_each_register_type(Use use) {\n%s}\n", calls }
' amd_*.hpp intel_*.hpp x86_*.hpp
