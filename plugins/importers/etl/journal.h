/* Copies of the records that must be applied in order of time: those about processes, threads,
 * images, methods and markers. They are few beside samples and stacks. */
#pragma once

#include "recording.h"

typedef struct {
    const EtlRecording *recording;
    GArray *records;
    GStringChunk *bytes;
    uint64_t n_damaged;
} EtlJournal;

void etl_journal_init(EtlJournal *journal, const EtlRecording *recording);
void etl_journal_clear(EtlJournal *journal);

void etl_journal_add(EtlJournal *journal, const EtlRecord *record);

/* Call this after the last record is added. */
void etl_journal_sort(EtlJournal *journal);

/* May use up the record's payload. If that fails, the record counts as damaged. */
typedef void (*EtlApply)(void *data, EtlRecord *record, int64_t time_ns);

/* Gives each record to the function that `handlers` has for its type, if any. */
void etl_journal_replay(EtlJournal *journal, const EtlApply handlers[ETL_N_TYPES], void *data);
