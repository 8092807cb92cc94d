/* TraceLogging events, each of which carries its own schema. */
#pragma once

#include "field-types.h"

/* The event's name, which lies in the schema; or NULL if that is damaged. */
const char *etl_tracelogging_read_name(HlCursor *schema);

/* Of the rest of the schema. */
char *etl_tracelogging_dup_layout(HlCursor schema);
