/* Splits a buffer into records, and tells what each is about whatever its kind of header. */
#pragma once

#include "bytes.h"
#include "code-place.h"

typedef enum {
    ETL_UNREAD,
    ETL_FILE_HEADER,
    ETL_ABOUT_TRACE, /* what else a recorder says of itself */

    ETL_TIMER_SAMPLE,
    ETL_COUNTER_SAMPLE,
    ETL_SAMPLING_INTERVAL,
    ETL_INTERVAL_CHANGE,
    ETL_STACK,
    ETL_KERNEL_KEY,
    ETL_USER_KEY,
    ETL_KEY_DEFINITION,

    ETL_SWITCH,
    ETL_COMPACT_SWITCHES,
    ETL_COUNTER_NAMES,
    ETL_WAKE_UP,
    ETL_VIRTUAL_MEMORY,
    ETL_HEAP_ALLOCATION,
    ETL_HEAP_REALLOCATION,
    ETL_HEAP_FREE,
    ETL_HEAP_DESTRUCTION,

    ETL_PROCESS,
    ETL_THREAD,
    ETL_THREAD_NAME,
    ETL_IMAGE,
    ETL_HYPERCALL_PAGE,
    ETL_IMAGE_ID,
    ETL_PDB_ID,
    ETL_IL_PDB_ID,
    ETL_SYSTEM_FOLDERS,
    ETL_VOLUME,
    ETL_BUILD,
    ETL_COMPUTER,
    ETL_PROCESSOR,
    ETL_DEVICE,
    ETL_TRANSFER,

    ETL_MANAGED_MODULE,
    ETL_MANAGED_STACK,
    ETL_MANAGED_CODE, /* methods and their IL maps */
    ETL_ACTIVITY,
    ETL_STACKED_ACTIVITY,

    ETL_SCRIPT,
    ETL_SCRIPT_CODE,

    ETL_TRACELOGGING,
    ETL_SPAN_EDGE, /* any other provider's Start or Stop */
    ETL_EVENT_INFO,
    ETL_VALUE_MAP,
    ETL_MANIFEST,
    ETL_N_TYPES,
} EtlType;

/* What a record says of something that lasts. */
typedef enum {
    ETL_EXISTS = CODE_EXISTS,
    ETL_BEGINS = CODE_BEGINS,
    ETL_ENDS = CODE_ENDS,
} EtlPhase;

typedef struct {
    int64_t ticks; /* since the recording's start; first, for ticks.h */
    uint8_t type;  /* EtlType */
    uint8_t phase; /* EtlPhase */
    uint8_t version;
    uint8_t pointer_size;
    uint8_t clr_kind;                 /* ClrKind */
    bool is_from_runtime : 1;         /* the CLR's runtime provider wrote it */
    bool is_from_opening_rundown : 1; /* set for threads only */
    bool is_foreign : 1;              /* of a provider that the importer does not know */
    bool has_writer : 1;              /* or else `pid` and `tid` are 0 */
    uint8_t group;                    /* the kernel's, or ETL_NO_GROUP */
    uint8_t header_size;
    uint8_t n_counters; /* hardware counters' totals: u64s just before the payload */
    uint16_t cpu;
    uint32_t pid; /* of the writer; the kernel's events name their subject in the payload */
    uint32_t tid;
    uint64_t raw_ticks;
    uint64_t buffer; /* the offset of the one that holds it */
    const uint8_t *header;
    HlCursor items; /* extended ones */
    HlCursor payload;
} EtlRecord;

/* Takes the next record from a buffer's bytes, and fills in all but `cpu`, `buffer` and `ticks`.
 * Returns false at their end, and also where they make no sense, which leaves some in the cursor.
 */
bool etl_record_next(HlCursor *buffer, EtlRecord *record);

/* Whether it is an event of its own, and not the stack of another or the file's header. */
static inline bool etl_record_is_listed(const EtlRecord *record)
{
    return record->group != ETL_GROUP_STACK && record->type != ETL_MANAGED_STACK &&
           record->type != ETL_FILE_HEADER;
}

/* Whether it has a stack in an extended item. */
bool etl_record_holds_stack(const EtlRecord *record);

/* The data of a record's extended item of that type. The cursor has failed if there is none. */
HlCursor etl_record_find_item(const EtlRecord *record, uint16_t type);
