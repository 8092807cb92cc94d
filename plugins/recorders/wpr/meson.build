recorder_sources = files('plugin.c', 'program.c', 'settings.c', 'tool.c', 'wpr.c')
