jfr_recorder_sources = files('chunks.c', 'jfr.c', 'plugin.c')
