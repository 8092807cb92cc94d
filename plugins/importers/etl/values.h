/* The values of TraceLogging fields, as text. */
#pragma once

#include "bytes.h"

/* Reads one value of an ETL_FIELD type other than a struct. An unknown type fails the cursor. */
void etl_append_value(GString *text, HlCursor *payload, uint8_t type, uint8_t format);
