/* The descriptions that a merge adds to a trace: a TRACE_EVENT_INFO for each kind of event, and an
 * EVENT_MAP_INFO for each set of named values. */
#pragma once

#include "field-types.h"

/* Which events it is about. For a classic provider, these are a class and an opcode. */
typedef struct {
    const uint8_t *guid;
    uint16_t id;
    uint8_t version;
} EtlInfoKey;

/* False if it is too short. The others need a description for which this was true. */
bool etl_info_read_key(HlCursor info, EtlInfoKey *key);

char *etl_info_dup_provider(HlCursor info); /* or NULL */
char *etl_info_dup_name(HlCursor info);

/* `maps` has an HlCursor for each name, or is NULL. */
char *etl_info_dup_layout(HlCursor info, GHashTable *maps);

char *etl_map_dup_name(HlCursor map);
