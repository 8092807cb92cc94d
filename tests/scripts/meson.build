if not is_windows
  test('scripts', find_program('test-scripts.py'), env: test_env, timeout: 120)
endif
