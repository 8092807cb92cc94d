/* Where a trace's modules are looked for, besides the places that each symbol reader knows. */
#pragma once

#include <hotloupe/source.h>

/* The folders to search, in order. `chosen` are the user's and `located` those of the files that
 * the user picked. Any argument may be NULL. */
GStrv hl_folders_list(const char *const *chosen, const GPtrArray *located, const char *trace);

/* Adds the folder of `file` to `located`, unless it is there. */
void hl_folders_add_located(GPtrArray *located, const char *file);

/* The archive that a trace came in, opened when it is first needed. */
typedef struct {
    const char *trace; /* its path, or NULL */
    gsize is_known;
    HlSource *source; /* this and `members` stay NULL if it came in none */
    GStrv members;
} HlArchive;

/* Any thread, any number of times. */
void hl_archive_open(HlArchive *archive);
void hl_archive_clear(HlArchive *archive);
