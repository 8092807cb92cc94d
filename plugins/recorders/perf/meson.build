recorder_sources = files(
  'attaching.c',
  'dotnet-socket.c',
  'java-loader.c',
  'node-buffer.c',
  'pace.c',
  'perf-file.c',
  'perf-pipe.c',
  'perf-remedies.c',
  'perf.c',
  'plugin.c',
  'runtimes.c',
  'sleepers.c',
)
java_agent_sources = files('java-agent/agent.c', 'java-agent/homes.c', 'java-agent/hotspot.c')
