/* What a record about input or output says, in little room. */
#pragma once

#include "identity.h"

#include <hotloupe/texts.h>
#include <hotloupe/transfers.h>

typedef enum {
    ETL_ROW_BEGINS,
    ETL_ROW_ENDS,    /* of a file's operation, it says only how many bytes were moved */
    ETL_ROW_WHOLE,   /* one record is all that there is */
    ETL_ROW_NAMES,   /* the key has this name until now, and from now on */
    ETL_ROW_CREATES, /* from now on */
    ETL_ROW_DELETES, /* until now */
} EtlRowRole;

typedef struct {
    int64_t ticks; /* first, for ticks.h */
    uint64_t irp;
    uint64_t key; /* of the file */
    union {
        uint64_t object;       /* the open file, in the group of files */
        int64_t elapsed_ticks; /* in the others */
    };
    EtlSubject subject;
    uint32_t bytes;
    uint32_t text;      /* the number of its path or address; or HL_NONE */
    uint32_t operation; /* the one that it is a part of, once they are paired; or HL_NONE */
    uint8_t group;
    uint8_t opcode;
    uint8_t role; /* EtlRowRole */
} EtlTransferRow;

#define ETL_N_TRANSFER_OPCODES 78

/* By group and opcode: NULL for any other record, and "" for one that is no operation by itself. */
extern const char *const etl_transfer_operations[ETL_GROUP_UDP + 1][ETL_N_TRANSFER_OPCODES];

static inline bool etl_is_transfer(unsigned group, unsigned opcode)
{
    return group <= ETL_GROUP_UDP && opcode < ETL_N_TRANSFER_OPCODES &&
           etl_transfer_operations[group][opcode];
}

bool etl_is_file_operation(unsigned group, unsigned opcode);

/* `texts` gets a path as its UTF-16, and an address as its size, its port and its bytes. */
EtlTransferRow etl_read_transfer_row(EtlRecord *record, uint64_t start_ticks, HlTexts *texts);

HlTransferKind etl_transfer_row_get_kind(const EtlTransferRow *row);
const char *etl_transfer_row_get_operation(const EtlTransferRow *row);
