/* Numbers distinct strings from 0, in the order in which they first come. */
#pragma once

#include <hotloupe/types.h>

typedef struct {
    GPtrArray *strings; /* by number */
    GHashTable *numbers;
} FfNumbering;

FfNumbering *ff_numbering_new(void);
void ff_numbering_free(FfNumbering *numbering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfNumbering, ff_numbering_free)

/* Copies the text if it is new. HL_NONE for NULL. */
uint32_t ff_numbering_add(FfNumbering *numbering, const char *text);
