/* The parsers that are fuzzed, each behind one function that takes any bytes. A fault is a crash,
 * a sanitizer's report or a warning. */
#pragma once

#include "support.h"

typedef struct {
    const char *name;

    /* Returns whether the parser made something of the input. */
    bool (*run)(const char *name, const uint8_t *data, size_t size);
} FuzzTarget;

/* One for each importer, by its id, and then the others. The array lasts. */
const GArray *fuzz_list_targets(void);

/* traces.c */
bool fuzz_importer(const char *id, const uint8_t *data, size_t size);
bool fuzz_description(const char *name, const uint8_t *data, size_t size);
bool fuzz_containers(const char *name, const uint8_t *data, size_t size);
bool fuzz_saved_content(const char *name, const uint8_t *data, size_t size);
bool fuzz_pieces(const char *name, const uint8_t *data, size_t size);
bool fuzz_jitdump(const char *name, const uint8_t *data, size_t size);
bool fuzz_unwind(const char *name, const uint8_t *data, size_t size);

/* markdown.c, which needs a display */
bool fuzz_markdown(const char *name, const uint8_t *data, size_t size);
