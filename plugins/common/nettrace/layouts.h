/* The fields of a type, as a layout of hotloupe/events.h. The members of an object are fields of
 * their own, such as "Payload.Mean". */
#pragma once

#include "types.h"

#include <hotloupe/events.h>

char *nettrace_type_dup_layout(const NettraceType *type);

/* Of the event that was last read: "" and 0 if it has no such field. */
const char *nettrace_get_text(const HlEventReader *values, const char *key);
uint64_t nettrace_get_number(const HlEventReader *values, const char *key);
