/* The exporter of speedscope's format. */
#pragma once

#include <hotloupe/plugin.h>

bool speedscope_write(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                      GError **error);
