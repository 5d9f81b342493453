test('promise', find_program('promise.sh'), args: compiler, env: test_env, timeout: 300)
