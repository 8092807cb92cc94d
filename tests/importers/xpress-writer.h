/* A greedy compressor for the "Plain LZ77" of MS-XCA. */
#pragma once

#include <glib.h>
#include <stdint.h>

void xpress_compress(GByteArray *output, const uint8_t *input, size_t size);
