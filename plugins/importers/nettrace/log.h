/* Gives the builder events for its log. */
#pragma once

#include "nettrace/reader.h"
#include "tasks.h"

#include <hotloupe/events.h>

/* The form of a type's events of one version. Unless it is a marker, it makes none. */
HlEventFormId log_add_form(HlBuilder *builder, const NettraceType *type, uint8_t version,
                           uint8_t pointer_size, bool is_marker);
