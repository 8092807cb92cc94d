/* One HTTP request. */
#pragma once

#include <hotloupe/types.h>

#define HL_MAX_DOWNLOAD_GB 16

/* Follows redirects and writes the body to `output`. The error is G_IO_ERROR_NOT_FOUND only if the
 * server says that it has no such file. */
bool hl_http_get(const char *url, GOutputStream *output, GCancellable *cancellable, GError **error);
