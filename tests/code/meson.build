# Tests of disassembly, flow graphs and the weights of instructions.
list_code = executable('list-code', 'list-code.c', dependencies: support_dep)
foreach name : (have_elf ? ['libraries'] : []) + ['metrics', 'programs']
  test(
    'code-' + name,
    find_program('test-' + name + '.py'),
    args: [hotloupe_cli],
    suite: 'code',
    env: test_env,
    depends: [plugins, list_code],
    timeout: 240,
  )
endforeach
