#!/bin/sh
# usage: interface.sh cpp|names|fields|models|flags
# Prints one part of today's interface. A release adds it to the file of that name here:
#   interface.sh names | LC_ALL=C sort -uo names.txt - names.txt
set -eu
here=$(cd "$(dirname "$0")" && pwd)
case $1 in
cpp) cd "$here/../../include/msrreg" && awk -f "$here/cpp_names.awk" amd_*.hpp intel_*.hpp x86_*.hpp ;;
names) "$MSRREG" list --names ;;
models) "$MSRREG" list --models | cut -d' ' -f1 ;;
flags) "$here/flags.sh" "$MSRREG" && "$here/flags.sh" "$MSRREG_GEN" ;;
fields)
  # One element stands for its array.
  { "$MSRREG" list --json && "$MSRREG" list --json --cpuid; } | jq -rs '
    map(select(.fields != [])) | group_by(.register) | map({name: .[0].register, fields: [.[].fields[].name] | unique})
    | unique_by([(.name | gsub("[0-9]+"; "")), .fields])[] | [.name] + .fields | join("\t")'
  ;;
*) exit 2 ;;
esac
