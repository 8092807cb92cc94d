/* Merges stacks into a trie on a second thread, while the importer goes on parsing. */
#pragma once

#include "base/base.h"

#include <hotloupe/builder.h>

typedef struct HlStackQueue HlStackQueue;

HlStackQueue *hl_stack_queue_new(void);
void hl_stack_queue_free(HlStackQueue *queue);

/* Returns room for `count` frames, at least one, to be filled root first before the next call. The
 * stack's handle is the number of earlier calls. */
HlFrameId *hl_stack_queue_add(HlStackQueue *queue, HlStackHandle parent, uint32_t count);

/* Waits for the thread. Gives the HlStack rows and each handle's HlStackId, unless memory ran out.
 */
bool hl_stack_queue_finish(HlStackQueue *queue, HlVector *stacks, HlVector *ids);
