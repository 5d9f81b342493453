foreach name : ['consumers', 'headers_alone']
  test(name, find_program(name + '.sh'), args: compiler, env: test_env, suite: 'install', timeout: 1800)
endforeach
