/* The bounds of functions, from the table that unwinds their stacks. It leaves out functions that
 * neither call others nor use the stack, and 32-bit x86 has none. */
#pragma once

#include "pe-file.h"

typedef struct {
    Span span;         /* of size 0 if there is no such part */
    uint32_t function; /* where the function that it is a part of starts */
} UnwindPart;

/* The table's rows; empty if there is none for this processor. */
HlCursor pe_unwind_read(PeFile *file);

/* The last part that starts at or before an address. It need not hold it. */
UnwindPart pe_unwind_find_nearest(const PeFile *file, HlCursor rows, uint32_t address);
