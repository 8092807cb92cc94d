/* Folded stacks: one line for each stack, "root;caller;leaf WEIGHT". */
#pragma once

#include <hotloupe/hotloupe.h>

HlProbeScore folded_probe(const uint8_t *head, size_t length);
bool folded_read(HlSource *source, HlBuilder *builder, GError **error);
bool folded_write(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                  GError **error);
