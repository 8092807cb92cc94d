/* Maps the functions that JavaScript engines report to the provider Microsoft-JScript, which V8
 * calls V8.js. Each is in the module of its script. */
#pragma once

#include "journal.h"

#include <hotloupe/builder.h>

/* Sees each mapping before it is made, and may change it. `seen_ns` is its event's time. */
typedef void (*EtlAdjustMapping)(void *data, HlMapping *mapping, bool is_jitted, int64_t seen_ns);

void etl_map_javascript(EtlJournal *journal, HlBuilder *builder, EtlAdjustMapping adjust,
                        void *data);
