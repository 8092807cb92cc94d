/* Expands XPRESS data: the "Plain LZ77" of Microsoft's MS-XCA specification. */
#pragma once

#include <hotloupe/types.h>

/* Returns false unless the input expands to exactly `output_size` bytes. */
bool etl_xpress_expand(const uint8_t *input, size_t input_size, uint8_t *output,
                       size_t output_size);
