/* The names in a binary itself: its COFF symbols, which MinGW leaves in, and its exports. */
#pragma once

#include "pe-file.h"

typedef struct {
    Span span;     /* of no size */
    HlCursor name; /* ends at a NUL or at the cursor's end */
    bool is_export;
} Label;

/* A settled array of Label, for those that are in code. */
GArray *pe_labels_list(PeFile *file);

char *pe_label_dup_name(const PeFile *file, const Label *label);
