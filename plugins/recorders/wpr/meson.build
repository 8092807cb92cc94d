recorder_sources = files('plugin.c', 'program.c', 'wpr.c')
