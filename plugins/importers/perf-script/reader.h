/* Groups the lines of a file into samples, and reports what did not fit. */
#pragma once

#include "sniff.h"

#include <hotloupe/builder.h>
#include <hotloupe/source.h>

/* With `has_times`, only a line with a time starts a sample, which keeps stray text out. */
bool script_read(HlSource *source, ScriptLayout layout, HlBuilder *builder, GError **error);
