/* The content of a file's blocks: the events, and the tables that they refer to. */
#pragma once

#include "reader.h"

/* As version 6 numbers them. */
typedef enum {
    NETTRACE_BLOCK_END,
    NETTRACE_BLOCK_TRACE,
    NETTRACE_BLOCK_EVENTS,
    NETTRACE_BLOCK_TYPES,
    NETTRACE_BLOCK_SEQUENCE_POINT,
    NETTRACE_BLOCK_STACKS,
    NETTRACE_BLOCK_THREADS,
    NETTRACE_BLOCK_ENDED_THREADS,
    NETTRACE_BLOCK_LABELS,
    NETTRACE_BLOCK_UNKNOWN,
} NettraceBlockKind;

typedef struct NettraceBlocks NettraceBlocks;

/* The pass must have its header. */
NettraceBlocks *nettrace_blocks_new(NettracePass *pass);
void nettrace_blocks_free(NettraceBlocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NettraceBlocks, nettrace_blocks_free)

/* Reads as much as makes sense, and returns the number of bytes that are left. */
size_t nettrace_blocks_read(NettraceBlocks *blocks, NettraceBlockKind kind, HlCursor content);
