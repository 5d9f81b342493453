# Each benchmark prints lines of WORK, PEER, RATIO and TARGET, with tabs between them.
foreach name : ['accessors', 'compiling', 'programs']
  benchmark(name, find_program(name + '.sh'), env: test_env, depends: [msrreg, msrreg_gen], timeout: 1800)
endforeach
