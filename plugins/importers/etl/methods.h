/* The CLR's records of methods. */
#pragma once

#include "records.h"

/* The payload of an ETL_METHOD or ETL_JIT_START record. */
typedef struct {
    uint64_t id;
    uint64_t module_id;
    uint64_t address; /* not in ETL_JIT_START */
    uint32_t size;    /* of the code; in ETL_JIT_START, of the IL */
    uint32_t flags;   /* not in ETL_JIT_START */
    HlCursor class_name;
    HlCursor name;
    HlCursor signature;
} EtlMethod;

/* Returns false if the record is damaged. */
bool etl_parse_method(EtlRecord *record, EtlMethod *method);

/* "System.String.Concat(System.String,System.String)" */
char *etl_spell_method(const EtlMethod *method);
