serving = []
if libsoup.found()
  serving = declare_dependency(
    sources: [
      'serve-live.c',
      'serve-routes.c',
      'serve.c',
    ],
    compile_args: '-DHL_HAVE_HTTP',
    dependencies: libsoup,
  )
endif

hotloupe_cli = executable(
  'hotloupe-cli',
  'arguments.c',
  'baseline.c',
  'convert.c',
  'info.c',
  'main.c',
  'mcp-call.c',
  'mcp-tools.c',
  'mcp.c',
  'output.c',
  'plugin-trial.c',
  'plugins.c',
  'record-flags.c',
  'record.c',
  'report.c',
  'request.c',
  'steps.c',
  'terminal.c',
  'trace-names.c',
  'trace-set.c',
  'trace.c',
  'trial-profiles.c',
  'trial-view.c',
  'views.c',
  windows_resources,
  dependencies: [hotloupe_dep, page_dep, record_dep, report_dep, serving],
  install: true,
  install_rpath: program_rpath,
)
