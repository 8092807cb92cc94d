/* What the statements of a dump mean. */
#pragma once

#include <hotloupe/hotloupe.h>

/* `text` starts at the first statement. */
bool dump_read(const char *text, HlBuilder *builder, GError **error);
