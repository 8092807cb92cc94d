/* The payloads of markers. Their schemas and strings may come later in the file, so they are kept
 * as they are: in the table's `fields`, each a run of members that ends in one without a key. */
#pragma once

#include "table.h"

typedef struct {
    const char *key;
    const char *text; /* NULL for a number */
    double number;    /* NAN for text */
} FfField;

/* The key under which a Gecko payload has the index of its stack. */
#define FF_STACK_KEY "stack"

/* Returns the cell for FF_DATA. */
double ff_payload_read(FfParser *parser, FfTable *markers);

/* The first member of a row's payload. A row without one gives an empty payload. */
const FfField *ff_payload_get(const FfTable *markers, uint32_t row);

/* A member that is missing has neither key, text nor number. */
const FfField *ff_payload_find(const FfField *payload, const char *key);

bool ff_payload_has_type(const FfField *payload, const char *type);
