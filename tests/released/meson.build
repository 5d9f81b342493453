test('promise', find_program('promise.sh'), args: compiler, env: test_env, timeout: 300)
test('promise-in-rig', rig, args: ['zen4', files('promise_in_rig.sh')], env: test_env, kwargs: in_rig)
