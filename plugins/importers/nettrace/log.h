/* Gives the builder events for its log. */
#pragma once

#include "nettrace/reader.h"
#include "tasks.h"

#include <hotloupe/events.h>

/* The form of the events of this one's type and version. Unless it is a marker, it makes none. */
HlEventFormId log_add_form(HlBuilder *builder, const NettraceEvent *event, uint8_t pointer_size,
                           bool is_marker);
