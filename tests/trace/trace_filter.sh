#!/bin/sh
# The filter language, up to where the kernel takes over. Addresses are those of Linux's headers.
. "$MSRREG_SOURCE_DIR/tests/support/check.sh"

# The output cannot be written, so the run ends after -v has spoken and before anything opens.
filter() { run capped "$MSRREG" trace -v --filter "$1" -o "$scratch/none/out" -- true; }

becomes() {
  filter "$1"
  expect_equal "$(printf '%s\n' "$err" | sed -n 's/.*filter in the kernel: //p')" "$2"
}

# refused FILTER CARETS MESSAGE: CARETS lines up with FILTER.
refused() {
  filter "$1"
  expect_status 2
  expect_err "$3"
  expect_equal "$(printf '%s\n' "$err" | tail -n 2)" "  $1
  $2"
}

becomes 'msr>=AMD_CPPC_CAP1 && msr<=AMD_CPPC_STATUS' 'msr>=0xc00102b0 && msr<=0xc00102b4'
becomes 'msr==IA32_SPEC_CTRL' 'msr==0x48'
becomes ' MSR == msr_ia32_spec_ctrl' 'msr==0x48'
becomes 'msr==TSC_DEADLINE||msr==X2APIC_ICR||msr==AMD64_IBSOPCTL' 'msr==0x6e0 || msr==0x830 || msr==0xc0011033'
becomes 'msr==c0000100 || msr==6E0' 'msr==0xc0000100 || msr==0x6e0'
becomes "$(printf 'msr==0x10\r\n\t&& val&0x4')" 'msr==0x10 && val&0x4'
becomes '!(msr==0x10 || value>0x1_0000) && !cpu==12' '!(msr==0x10 || val>0x10000) && !(cpu==12)'
becomes 'tid!=100 && comm~'\''k*'\' 'common_pid!=100 && comm~'\''k*'\'
becomes 'failed || failed==1 || failed!=0' 'failed!=0 || failed!=0 || failed!=0'
becomes 'failed==0 && failed!=1' 'failed==0 && failed==0'

becomes 'msr==830' 'msr==0x830'
expect_err '830 in the filter was read as hex'

# Neighbours merge, but not across an operator of the other kind.
becomes 'msr==3 || cpu==1 || msr==1 || msr==2 || msr==5' '(msr>=0x1 && msr<=0x3) || cpu==1 || msr==0x5'
becomes 'msr!=1 && msr!=2 && msr!=3' '(msr<0x1 || msr>0x3)'
becomes 'msr==1 || msr==2 || msr==3 && val==0' 'msr==0x1 || msr==0x2 || msr==0x3 && val==0x0'
becomes 'msr==0 || msr==0xffffffff || msr==1' 'msr==0x0 || msr==0xffffffff || msr==0x1'
terms() { awk -v step="$1" 'BEGIN { for (n = 0; n < 1000; n++) printf "%smsr==0x%x", n ? "||" : "", 4096 + n * step }'; }
becomes "$(terms 1)" '(msr>=0x1000 && msr<=0x13e7)'

refused 'msr>=AMD_CPPC_CAP1 && msr<=' \
  '                           ^' "expected a register's name or address"
refused 'msr==IA32_SPEC_CTLR' '     ^' 'did you mean IA32_SPEC_CTRL'
refused 'msr==1)' '      ^' 'closes nothing'
refused 'cpu==0 && (msr==1' '          ^' 'never closed'
refused 'msr=1' '   ^' 'expected one of =='
refused 'msr && cpu==1' '    ^' 'expected one of =='
refused 'SPEC_CTRL' '^' 'expected msr, val'
refused '' '^' 'expected msr, val'
refused 'msr==1 and val==2' '       ^' 'expected && or ||'
refused '(val & 0xff) == 3' '             ^' 'only tests bits'
refused 'msr==0x100000048' '     ^' '32 bits'
refused 'val==0x10000000000000000' '     ^' '64 bits'
refused 'val==12z' '     ^' '12z'
refused 'failed==5' '        ^' 'expected 0 or 1'
refused 'cpu==x' '     ^' 'decimal'
refused 'cpu&1' '   ^' 'expected one of =='
refused 'comm==sh' '      ^' 'in quotes'
refused 'comm=="sh' '      ^' 'never closed'
refused 'comm=="sixteen-letters-"' '      ^' 'at most 15'
refused 'msr==CPUID_SIGNATURE' '     ^' 'not an MSR'

filter "$(printf 'msr==\033[2J')"
expect_status 2
expect_no_err "$(printf '\033')"

nested() { awk -v n="$1" 'BEGIN { while (n--) { a = a "("; b = b ")" } print a "cpu==0" b }'; }
becomes "$(nested 32)" "$(nested 32)"
for depth in 33 20000; do
  filter "$(nested $depth)"
  expect_status 2
  expect_err 'at most 32 deep'
done
filter "$(terms 2)"
expect_status 2
expect_err 'the limit is 4000'

# A bad request starts nothing and leaves nothing.
for option in --filter=msr --max-events=0 --max-events=-1 --max-events=1x --max-stack=65536; do
  run "$MSRREG" trace "$option" -o "$scratch/out" -- touch "$scratch/ran"
  expect_status 2
  expect 'no file' test ! -e "$scratch/out" -a ! -e "$scratch/ran"
done
