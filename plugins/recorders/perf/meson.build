recorder_sources = files('host-processes.c', 'host.c', 'perf-file.c', 'perf-pipe.c', 'perf-remedies.c', 'perf.c', 'plugin.c')
