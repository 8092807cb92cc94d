/* The exit status that Hotloupe's recorder leaves in a file. See docs/recording.md. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/source.h>

void etl_read_exit_status(HlSource *source, HlBuilder *builder);
