/* Input and output: the kernel's events about disks, files, hard faults and the network.
 *
 * An operation begins and ends in records of their own, which share an IRP. They name a file by a
 * key, and the key's name may come only when the file is closed or the recording ends. */
#pragma once

#include "identity.h"
#include "journal.h"

#include <hotloupe/transfers.h>

typedef struct EtlTransfers EtlTransfers;

/* Operations on files can outnumber everything else. Unless it `keeps_all`, they are left out of a
 * trace that has very many. */
EtlTransfers *etl_transfers_new(const EtlRecording *recording, bool keeps_all);
bool etl_transfers_lack_files(const EtlTransfers *self);
void etl_transfers_free(EtlTransfers *self);

/* Takes a record of ETL_TRANSFER, in any order. */
void etl_transfers_survey(EtlTransfers *self, EtlRecord *record);

/* Call it once, after the tasks are known. */
void etl_transfers_add(EtlTransfers *self, EtlJournal *journal, HlBuilder *builder);

/* What is known of the operation that a record is a part of. */
typedef struct {
    EtlSubject subject;
    const char *path; /* of its file; or NULL */
    int64_t duration_ns;
    bool begins;         /* with this record */
    int64_t begin_ticks; /* of the record that has its stack */
} EtlTransferFacts;

/* After etl_transfers_add(). False if it is a part of none. */
bool etl_transfers_find(const EtlTransfers *self, const EtlRecord *record, EtlTransferFacts *facts);
