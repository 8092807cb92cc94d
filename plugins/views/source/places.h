/* Says where in a listing the places on a stack are. */
#pragma once

#include "listing.h"

typedef struct Places Places;

Places *places_new(const Listing *listing);
void places_free(Places *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Places, places_free)

/* The index of its line, or HL_NONE. */
uint32_t places_find_line(Places *self, const HlLocation *place);

/* Whether a function is defined in the listing's first file. */
bool places_has_definition(Places *self, HlFunctionId function);

/* Indices of lines; `last` is included. */
typedef struct {
    uint32_t first;
    uint32_t last;
} LineRange;

/* For a line that a function of the listing's first file has in another: the `#include` that brings
 * it in, or from the first to the last of several that may. `first` is HL_NONE if there is none. */
LineRange places_find_inclusion(Places *self, const HlLocation *place);
