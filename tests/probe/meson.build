# The library that programs build in, with its importer and its recorder.
probe_test_options = {'env': test_env, 'depends': plugins, 'timeout': 300}
probe_subject = executable(
  'subject',
  'subject.c',
  c_args: '-Wno-unused-parameter',
  dependencies: [probe_dep, is_windows ? [] : dependency('dl')],
  override_options: ['optimization=1'],
)
test('probe', find_program('test-probe.py'), args: [hotloupe_cli, probe_subject, probe_in_one_file], kwargs: probe_test_options)

if is_windows
  gpu_subject = executable('direct3d', 'direct3d.c', dependencies: probe_dep, link_args: ['-ld3d11', '-ld3d12'])
else
  vulkan = dependency('vulkan', required: false, disabler: true)
  gpu_subject = executable('vulkan', 'vulkan.c', dependencies: [probe_dep, vulkan])
endif
# The drivers keep their memory until the end.
gpu_env = test_env
gpu_env.append('LSAN_OPTIONS', 'detect_leaks=0', separator: ':')
test('probe-gpu', find_program('test-gpu.py'), args: [hotloupe_cli, gpu_subject], kwargs: probe_test_options + {'env': gpu_env})
