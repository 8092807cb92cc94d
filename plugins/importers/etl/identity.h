/* Which event a record is, and whom it is about, whatever its kind of header. */
#pragma once

#include "records.h"

typedef struct {
    uint8_t guid[ETL_GUID_BYTES]; /* of its provider, or of its class; zeros for a kernel header */
    int group;                    /* the kernel's; or -1 */
    uint16_t id;                  /* for all but an event header, the opcode */
    uint16_t task;
    uint8_t opcode;
    bool has_event_header;
    uint64_t activity; /* or 0 */
} EtlIdentity;

EtlIdentity etl_identify(const EtlRecord *record);

HlGuid etl_identity_spell_guid(const EtlIdentity *identity);

#define ETL_NOBODY UINT32_MAX

/* Each may be ETL_NOBODY. */
typedef struct {
    uint32_t pid;
    uint32_t tid;
} EtlSubject;

/* The header names who was running, if anyone. */
EtlSubject etl_find_writer(const EtlRecord *record);

/* The kernel's events name their subject in the payload. For others it is the writer. */
EtlSubject etl_find_subject(const EtlRecord *record, const EtlIdentity *identity);
