/* The types of fields, which TraceLogging, manifests and the descriptions of a merge all number
 * alike, as the types of a layout. */
#pragma once

#include "bytes.h"

#include <hotloupe/events.h>

/* How a field asks to be shown. */
typedef enum {
    ETL_LOOK_PLAIN,
    ETL_LOOK_CHARACTER,
    ETL_LOOK_BOOLEAN,
    ETL_LOOK_HEX,
    ETL_LOOK_PORT,
    ETL_LOOK_IPV4,
    ETL_LOOK_IPV6,
    ETL_LOOK_SOCKET,
} EtlLook;

/* Appends " NAME:". */
void etl_begin_field(GString *layout, const char *name);

/* Any ETL_FIELD type but a struct. `length` is that of a text or of bytes, as a layout spells it,
 * or NULL. Returns whether it is an integer, which names of values may follow. */
bool etl_append_type(GString *layout, uint32_t type, EtlLook look, const char *length);

/* Begins the names of values if `is_first`. The caller ends them with '>'. */
void etl_append_named_value(GString *layout, bool is_first, bool are_bits, uint64_t value,
                            const char *name);

/* "Task/Opcode", as PerfView joins them. Either may be NULL or empty. */
char *etl_dup_event_name(const char *task, const char *opcode, uint32_t id);
