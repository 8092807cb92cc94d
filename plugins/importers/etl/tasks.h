/* Processes and threads. Windows reuses their ids quickly, so each is found by id and time. */
#pragma once

#include "coverage.h"
#include "identity.h"
#include "journal.h"

#include <hotloupe/builder.h>

/* Adds the rows that the kernel's records list. Call it before the others. */
void etl_add_tasks(EtlJournal *journal, const EtlCoverage *coverage, HlBuilder *builder);

/* The row with that id at that time. One that no record lists is added. */
HlProcessId etl_ensure_process(HlBuilder *builder, int64_t pid, int64_t time_ns);

/* Likewise. `pid` is the process for a thread that has to be added, or -1. */
HlThreadId etl_ensure_thread(HlBuilder *builder, int64_t pid, uint32_t tid, int64_t time_ns);

/* The thread that wrote a record with an event header. Without the kernel's records, a change of
 * process is the only sign that its id was reused. */
HlThreadId etl_ensure_writer(HlBuilder *builder, const EtlRecord *record, int64_t time_ns);

/* The rows of a subject, each of which may be HL_NONE. */
void etl_find_task(HlBuilder *builder, EtlSubject subject, int64_t time_ns, HlProcessId *process,
                   HlThreadId *thread);
