/* The exit status that Hotloupe's recorder leaves in a file's header. See docs/recording.md. */
#pragma once

#include "recording.h"

#include <hotloupe/builder.h>

void perf_read_exit_status(const PerfRecording *recording, HlBuilder *builder);
