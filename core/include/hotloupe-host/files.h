/* Writing a file so that a failure leaves the old one whole. */
#pragma once

#include <hotloupe/types.h>

typedef bool (*HlWriteFunc)(GOutputStream *stream, void *data, GError **error);

/* `path` may be "-" for standard output. One that ends in ".gz" is compressed. None of `inputs`,
 * which ends in NULL or is NULL, is overwritten. An error names the file and the cause. */
HL_API bool hl_write_file(const char *path, const char *const *inputs, HlWriteFunc write,
                          void *data, GError **error);
