# Tests of hotloupe-cli, as its users and their scripts run it.
served_view = shared_module('served-view', 'served-view.c', name_prefix: '', dependencies: hotloupe_dep)
names = [
  'archives',
  'commands',
  'compare',
  'compare-lines',
  'counters',
  'graphs',
  'counting',
  'exports',
  'folded',
  'formats',
  'frames',
  'grouping',
  'labels',
  'limits',
  'lines',
  'namesakes',
  'pairing',
  'passed-on',
  'pivot-fields',
  'refusals',
  'report',
  'scopes',
  'short-names',
  'steps',
  'tables',
  'weights',
  'writing',
]
names += libsoup.found() ? ['debuginfod', 'mcp', 'serve', 'serve-folder', 'source', 'source-links', 'symbols', 'v8'] : []
foreach name : names + [is_windows ? 'windows' : 'locale']
  test(
    'cli-' + name,
    find_program('test-' + name + '.py'),
    args: hotloupe_cli,
    suite: 'cli',
    env: test_env,
    depends: [plugins, served_view, translations[0]],
    timeout: 120,
  )
endforeach
