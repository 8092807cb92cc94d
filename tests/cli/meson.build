# Tests of hotloupe-cli, as its users and their scripts run it.
foreach name : ['commands', 'folded', 'formats', 'grouping', 'scopes', 'steps', 'tables'] + (libsoup.found() ? ['source', 'symbols'] : []) + [is_windows ? 'windows' : 'locale']
  test(
    'cli-' + name,
    find_program('test-' + name + '.py'),
    args: hotloupe_cli,
    suite: 'cli',
    env: test_env,
    depends: [plugins, translations[0]],
    timeout: 120,
  )
endforeach
