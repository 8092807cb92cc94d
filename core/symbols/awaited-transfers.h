/* Finds the operation on a disk or a file that a wait was for. */
#pragma once

#include <hotloupe/transfers.h>

typedef struct HlAwaitedTransfers HlAwaitedTransfers;

HlAwaitedTransfers *hl_awaited_transfers_new(const HlProfile *profile);
void hl_awaited_transfers_free(HlAwaitedTransfers *self);

/* See hl_wait_judge_find_transfer(). */
const HlTransfer *hl_awaited_transfers_find(const HlAwaitedTransfers *self, HlThreadId thread,
                                            int64_t time_ns);
