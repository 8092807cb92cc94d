py_spy_sources = files('command.c', 'plugin.c', 'py-spy-remedies.c', 'py-spy.c')
