/* The files of one recording, read as one run of records on one clock. */
#pragma once

#include "file.h"
#include "records.h"

typedef struct {
    HlSource *source; /* the one that the user opened */
    GPtrArray *files;
    GPtrArray *failures; /* a message for each file that could not be opened */
    uint64_t start_ticks;
    int64_t ticks_per_second;
} EtlRecording;

EtlRecording *etl_recording_open(HlSource *source, GError **error);
void etl_recording_free(EtlRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlRecording, etl_recording_free)

/* One reading of all records. They come in the order of the files, which is not that of time. */
typedef struct {
    /* May use up the record's payload. If that fails, the record counts as damaged. */
    void (*visit)(EtlRecord *record, void *data);
    void *data;
    double progress_from;
    double progress_to;
    bool wants_all; /* also those that the importer has no use for */

    /* The results. The times are those of foreign events and of I/O, and cross if there is none. */
    EtlDamage damage;
    int64_t first_ticks;
    int64_t last_ticks;
} EtlPass;

bool etl_recording_read(const EtlRecording *recording, EtlPass *pass, GError **error);

/* A time stamp from a payload, as ticks since the start. */
static inline int64_t etl_recording_to_ticks(const EtlRecording *recording, uint64_t raw_ticks)
{
    return (int64_t)(raw_ticks - recording->start_ticks);
}

/* A time that is more than a year from the start is damaged. */
static inline bool etl_recording_allows(const EtlRecording *recording, int64_t ticks)
{
    int64_t max_ticks = INT64_C(366) * 24 * 60 * 60 * recording->ticks_per_second;
    return ticks >= -max_ticks && ticks <= max_ticks;
}

/* `ticks` must be allowed, as those of a record are. */
static inline int64_t etl_recording_to_ns(const EtlRecording *recording, int64_t ticks)
{
    const int64_t second_ns = 1000000000;
    int64_t rate = recording->ticks_per_second;
    return ticks / rate * second_ns + ticks % rate * second_ns / rate;
}
