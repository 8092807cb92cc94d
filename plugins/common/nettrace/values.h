/* The payload of an event that describes itself, as the fields of a marker. The members of an
 * object are fields of their own, such as "Payload.Mean". An array is one text. */
#pragma once

#include "types.h"

#include <hotloupe/profile.h>

typedef struct {
    GArray *fields;  /* HlField */
    GArray *numbers; /* HlFieldNumber, one for each */

    GStringChunk *texts;
    GString *key;
    GString *text;
} NettraceValues;

void nettrace_values_init(NettraceValues *values);
void nettrace_values_clear(NettraceValues *values);

/* Replaces the values by those of one event, up to the first that cannot be read. */
void nettrace_values_read(NettraceValues *values, const NettraceType *type, HlCursor payload);

/* "" and 0 if there is no such field. */
const char *nettrace_values_get_text(const NettraceValues *values, const char *key);
uint64_t nettrace_values_get_number(const NettraceValues *values, const char *key);
