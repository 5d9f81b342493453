foreach name : ['completion', 'decode', 'encode_show_list', 'usage']
  test(name, find_program(name + '.sh'), env: test_env, timeout: 300)
endforeach
