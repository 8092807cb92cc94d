/* Spells out the payload of a marker as fields, by its schema. The text is the same in every
 * locale, since exports and scripts see it. */
#pragma once

#include "context.h"
#include "payload.h"

typedef struct {
    GArray *list;       /* HlField */
    GStringChunk *text; /* of the values that had to be formatted */
} FfFields;

FfFields *ff_fields_new(void);
void ff_fields_free(FfFields *fields);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfFields, ff_fields_free)

void ff_fields_clear(FfFields *fields);

/* Appends those of the payload's fields that are not there yet. */
void ff_fields_add(FfFields *fields, const FfContext *context, const FfThread *thread,
                   const FfField *payload);
