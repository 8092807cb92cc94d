/* The types that a chunk declares. Their ids and layouts differ between writers and versions, so
 * events and fields are known only by name. */
#pragma once

#include "values.h"

#include <hotloupe/keyed-table.h>

/* The events that are read. */
typedef enum {
    JFR_OTHER,
    JFR_JVM,
    JFR_SETTING,
    JFR_THREAD_START,
    JFR_DATA_LOSS,
    JFR_SAMPLES_LOST,
    JFR_EXECUTION_SAMPLE,
    JFR_NATIVE_SAMPLE,
    JFR_CPU_SAMPLE,
    JFR_WALL_SAMPLE,
    JFR_ALLOCATION_SAMPLE,
    JFR_ALLOCATION,
    JFR_MONITOR_ENTER,
    JFR_MONITOR_WAIT,
    JFR_PARK,
    JFR_SLEEP,
    JFR_ALLOCATION_STALL,
    JFR_COLLECTION,
    JFR_PAUSE,
    JFR_HEAP,
    JFR_PARALLEL_HEAP,
    JFR_G1_COLLECTION,
    JFR_G1_OLD_COPIES,
    JFR_N_EVENTS,
} JfrEvent;

/* The fields that are read. Some stand for several names, of which a type has one. */
typedef enum {
    JFR_UNUSED,
    JFR_ADDED_DIRECTLY,
    JFR_ARGUMENTS,
    JFR_CAUSE,
    JFR_CLASS,
    JFR_COUNT,
    JFR_DESCRIPTOR,
    JFR_DURATION,
    JFR_FRAMES,
    JFR_GC_ID,
    JFR_HIDDEN,
    JFR_ID,
    JFR_JAVA_ID,
    JFR_JAVA_NAME,
    JFR_JVM_START,
    JFR_LINE,
    JFR_LOCATION,
    JFR_METHOD,
    JFR_MODULE,
    JFR_NAME,
    JFR_OLD_SPACE,
    JFR_OS_ID,
    JFR_OS_NAME,
    JFR_OWNER,
    JFR_PACKAGE,
    JFR_PARENT,
    JFR_PAUSED,
    JFR_PERIOD,
    JFR_PID,
    JFR_SIZE,
    JFR_STACK,
    JFR_START,
    JFR_STARTED_THREAD,
    JFR_STATE,
    JFR_STATISTICS,
    JFR_THREAD,
    JFR_TLAB_SIZE,
    JFR_TRUNCATED,
    JFR_TYPE,
    JFR_USED,
    JFR_VALUE,
    JFR_WHEN,
    JFR_N_ROLES,
} JfrRole;

typedef enum {
    JFR_FORM_STRUCT,
    JFR_FORM_NUMBER,
    JFR_FORM_BYTE,
    JFR_FORM_FLOAT,
    JFR_FORM_DOUBLE,
    JFR_FORM_STRING,
} JfrForm;

typedef struct JfrType JfrType;

typedef struct {
    JfrRole role;
    uint64_t type_id;
    const JfrType *type;
    bool is_array;
    bool is_key;    /* of a constant of `type` */
    bool is_number; /* one number of any length, which may be a key */
} JfrField;

struct JfrType {
    HlRowKey key; /* its id */
    JfrForm form;
    JfrEvent event;
    uint32_t n_numbers;                   /* of a struct that has nothing else; or 0 */
    GArray *fields;                       /* JfrField */
    const JfrField *by_role[JFR_N_ROLES]; /* or NULL */
};

typedef struct {
    GHashTable *types;
    const JfrType *first_types[1024]; /* by id: the frequent events have small ones */
    const JfrType *string;            /* or NULL */
} JfrMetadata;

/* Reads what follows the size and the type of the metadata event. NULL if it is damaged. */
JfrMetadata *jfr_metadata_read(HlCursor content);
void jfr_metadata_free(JfrMetadata *metadata);

/* Or NULL. */
static inline const JfrType *jfr_find_type(const JfrMetadata *metadata, uint64_t id)
{
    return id < G_N_ELEMENTS(metadata->first_types)
               ? metadata->first_types[id]
               : hl_keyed_table_find(metadata->types, HL_ROW_KEY(id));
}
