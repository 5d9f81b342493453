# Other folders add their own: test(NAME, compile_fail, args: [files(FILE), compiler], env: test_env)
compile_fail = find_program('check.sh')
compiler = cxx.cmd_array()

foreach name : [
  'addr4_cfg', 'constant_too_wide', 'negative_constant', 'not_a_multiple', 'number_for_enumeration',
  'read_only_field', 'read_other_register', 'same_bits_twice', 'set_other_register',
  'unchecked_number', 'unknown_field_name', 'unrelated_rule', 'validity_needs_register',
  'wrong_enumeration',
]
  test('misuse-' + name, compile_fail, args: [files(name + '.cpp'), compiler], env: test_env)
endforeach
