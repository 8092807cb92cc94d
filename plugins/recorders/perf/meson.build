recorder_sources = files('attaching.c', 'dotnet-socket.c', 'perf-file.c', 'perf-pipe.c', 'perf-remedies.c', 'perf.c', 'plugin.c', 'runtimes.c', 'sleepers.c')
