#!/bin/sh
# How `annotate` treats text, files and pipes.
. "$MSRREG_SOURCE_DIR/tests/support/check.sh"
cd "$scratch" || exit 1

line='x-1 [000] 1.0: write_msr: 48, value 6'
meaning='    => IA32_SPEC_CTRL = 0x6: SSBD=1 STIBP=1'

# gives INPUT OUTPUT, both as formats of printf, byte for byte.
# shellcheck disable=SC2059
gives() {
  printf "$1" >in
  printf "$2" >expected
  "$MSRREG" annotate in >actual 2>/dev/null
  expect "$1 gives $2" cmp expected actual
}
gives "a\n$line\n\nb" "a\n$line\n$meaning\n\nb"
gives "$line" "$line\n$meaning\n"
gives "a\r\n$line\r\n$line" "a\r\n$line\r\n$meaning\r\n$line\r\n$meaning\r\n"
gives "a\r$line\rb\r" "a\r$line\r$meaning\rb\r"
gives '\000\377\033[1m\n' '\000\377\033[1m\n'
gives '' ''

cat >clean <<END
MSR 000001A2: 0000-0000-0064-0000
CPUID(1): family:model:stepping 0x6:5e:3 (6:94:3)
cpu0: MSR_RAPL_POWER_UNIT: 0x000a0e03
	MSR 0x00000610		0x00428370	0x001A82C0
0.1 sh/5 msr:write_msr(msr: IA32_SPEC_CTRL, val: 6)
mce: [Hardware Error]: CPU 2: Machine Check: 0 Bank 4: be00000000800400
mce: [Hardware Error]: TSC 0 ADDR 1000
$line
END
decodings() { "$MSRREG" annotate --json 2>/dev/null | jq -c 'del(.line)'; }
wanted=$(decodings <clean)
expect_equal "$(printf '%s\n' "$wanted" | wc -l)" 8
same() { expect_equal "$("$@" <clean | decodings)" "$wanted"; }
same sed 's/$/\r/'
same sed '1s/^/\xef\xbb\xbf/'
same sed 's/^/> >> /'
same sed 's/ /\xc2\xa0/g'
same sed 's/$/  \n/; 1s/^/My report:\n\n/'
same tr '[:lower:]' '[:upper:]'
same tr '[:upper:]' '[:lower:]'
same sed 's/[A-Za-z_]*:/\x1b[01;33m&\x1b[m\x1b[K/g'
same head -c -1
same "$MSRREG" annotate

# Files
printf 'no end' >'a file'
run "$MSRREG" annotate 'a file' missing . - <clean
expect_status 2
expect_err 'cannot read "missing": No such file'
expect_err 'Is a directory'
expect_out "no end
MSR 000001A2"
iconv -t UTF-16 clean >wide
run "$MSRREG" annotate wide
expect_status 2
expect_err UTF-16
cp clean both
run sh -c '"$MSRREG" annotate both >>both'
expect_status 2
expect 'the file is as it was' cmp clean both
run sh -c '"$MSRREG" annotate clean >/dev/full'
expect_status 1
expect_err 'No space left'

# The limit on a line, and the lines before it.
long_line() { echo "$line" && head -c "$1" /dev/zero | tr '\0' : && echo; }
long_line 1048576 >long
run capped "$MSRREG" annotate --json long
expect_status 0
long_line 1048577 >long
run capped "$MSRREG" annotate long
expect_status 2
expect_out "$meaning"
expect_err 'line 2 of "long" is longer than the limit of 1048576 bytes'
run capped "$MSRREG" annotate /dev/zero
expect_status 2

# A line is answered while the pipe stays open, and the end of the reader ends the run quietly.
mkfifo to from
timeout 60 "$MSRREG" annotate <to >from 2>messages &
exec 3>to
echo "$line" >&3
expect_equal "$(timeout 60 head -n 2 from)" "$line
$meaning"
expect 'it ends well with its input still open' wait $!
exec 3>&-
run sh -c 'yes "$0" 2>/dev/null | { "$MSRREG" annotate; echo "status $?" >&2; } | head -n 1' "$line"
expect_equal "$err$(cat messages)" 'status 0'

# On a terminal, the text cannot send escape sequences.
if command -v script >/dev/null; then
  printf 'a\033[2J\t"b"\\\n' >in
  run script -qec "'$MSRREG' annotate in" /dev/null </dev/null
  expect_out "$(printf 'a\\x1b[2J\t"b"\134')"
else
  echo 'skipped: the check on a terminal needs script(1)'
fi
