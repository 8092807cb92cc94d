/* One HTTP request. */
#pragma once

#include <hotloupe/types.h>

#define HL_MAX_DOWNLOAD_GB 16

/* Follows redirects and writes the body to `output`. The error is G_IO_ERROR_NOT_FOUND only if the
 * server says that it has no such file; a store of objects says so with 403. Silence for
 * `timeout_s` ends it, unless that is 0. */
bool hl_http_get(const char *url, guint timeout_s, uint32_t limit_mb, GOutputStream *output,
                 GCancellable *cancellable, GError **error);
