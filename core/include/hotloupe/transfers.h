/* Input and output: each read, write or other operation on a disk, a file or the network. */
#pragma once

#include <hotloupe/events.h>

G_BEGIN_DECLS

typedef enum {
    HL_TRANSFER_DISK,
    HL_TRANSFER_FILE, /* as the program asked for it, whether or not a disk took part */
    HL_TRANSFER_NETWORK,
    HL_TRANSFER_FAULT, /* a page that had to be read from a disk */
} HlTransferKind;

/* These lie in an array, so the struct never grows. */
typedef struct {
    HlTimeRange time; /* it ends where it starts if the trace does not time it */
    int64_t bytes;
    const char *operation; /* "read", "write", "flush", "send", "receive", "open", ... */
    const char *path;      /* of the file, or the other side's address; "" if unknown */
    HlProcessId process;   /* or HL_NONE, as in the next */
    HlThreadId thread;
    HlTransferKind kind;
} HlTransfer;

/* In order of their starts. As events do, they may lie outside the profile's duration. */
HL_API const HlTransfer *hl_profile_get_transfers(const HlProfile *profile, uint32_t *count);

/* The event that began a transfer, which has its stack, or else the one that ended it; or HL_NONE.
 */
HL_API HlEventId hl_profile_find_transfer_event(const HlProfile *profile,
                                                const HlTransfer *transfer);

/* In any order of time, and not for a live trace. A thread brings its own process. The builder adds
 * counters of the bytes a second that disks and the network moved. */
HL_API void hl_builder_add_transfer(HlBuilder *builder, const HlTransfer *transfer);

G_END_DECLS
