/* The file in which a live trace outlasts a crash. A failure to write it stops no recording: the
 * file then stays as it is, and is tried again later. One thread at a time may use it. */
#pragma once

#include <hotloupe/types.h>

typedef struct HlJournal HlJournal;

HlJournal *hl_journal_new(const char *path);
void hl_journal_free(HlJournal *self);

/* Whether the file is due to be written anew, given the size that it would then have: at first,
 * after a failure, and when most of it is of events that have been forgotten. */
bool hl_journal_wants_all(const HlJournal *self, int64_t size);

void hl_journal_replace(HlJournal *self, GBytes *all);
void hl_journal_append(HlJournal *self, GBytes *more);
