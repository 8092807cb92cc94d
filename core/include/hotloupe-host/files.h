/* Writing a file so that a failure or a kill leaves the old one whole, and nothing else behind. */
#pragma once

#include <hotloupe/types.h>

typedef bool (*HlWriteFunc)(GOutputStream *stream, void *data, GError **error);

/* `path` may be "-" for standard output. One that ends in ".gz" is compressed. `inputs`, which ends
 * in NULL or is NULL, are the files that it is made from: it overwrites none of them, and is no
 * more readable than any. An error names the file and the cause. */
HL_API bool hl_write_file(const char *path, const char *const *inputs, HlWriteFunc write,
                          void *data, GError **error);

/* The same, but it may replace the first of the inputs. */
HL_API bool hl_rewrite_file(const char *path, const char *const *inputs, HlWriteFunc write,
                            void *data, GError **error);
