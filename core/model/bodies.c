/* See bodies.h. */
#include "model/bodies.h"

static int compare_places(const void *a, const void *b, void *unused)
{
    return HL_COMPARE(((const HlBodyPlace *)a)->offset, ((const HlBodyPlace *)b)->offset);
}

HlStoredBody *hl_body_store(const HlStoredBody *model, HlStrings *strings)
{
    uint32_t n_places = MIN(model->body.n_places, HL_MAX_BODY_BYTES);
    size_t n_bytes = model->body.code && model->length <= HL_MAX_BODY_BYTES ? model->length : 0;
    HlStoredBody *self = g_try_malloc(sizeof *self + n_places * sizeof(HlBodyPlace) + n_bytes);
    if (!self)
        return NULL;
    HlBodyPlace *places = (void *)(self + 1);
    for (uint32_t i = 0; i < n_places; i++) {
        places[i] = model->body.places[i];
        places[i].file = hl_strings_add(strings, places[i].file);
    }
    g_qsort_with_data(places, (int)n_places, sizeof *places, compare_places, NULL);

    *self = *model;
    HlBody *body = &self->body;
    body->tier = hl_strings_add(strings, body->tier);
    body->definition_file = hl_strings_add(strings, body->definition_file);
    body->code = n_bytes > 0 ? memcpy(places + n_places, body->code, n_bytes) : NULL;
    body->n_places = n_places;
    body->places = places;
    return self;
}

const HlBodyPlace *hl_body_find_place(const HlStoredBody *self, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = self->body.n_places; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (self->body.places[middle].offset <= address - self->address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &self->body.places[low - 1] : NULL;
}
