/* The file in which a live trace outlasts a crash. One thread at a time may use it. */
#pragma once

#include <hotloupe/types.h>

typedef struct HlJournal HlJournal;

/* The file exists, and is empty. */
HlJournal *hl_journal_new(const char *path);
void hl_journal_free(HlJournal *self);

/* Whether it is due to be written as a whole, given the size that it would then have: at first, and
 * when most of it is of events that have been forgotten. */
bool hl_journal_wants_all(const HlJournal *self, int64_t size);

/* After a failure, the file still opens as far as it was written. */
bool hl_journal_replace(HlJournal *self, GBytes *all, GError **error);
bool hl_journal_append(HlJournal *self, GBytes *more, GError **error);
