/* The fields of one marker, as they are put together. The texts stay the caller's. */
#pragma once

#include <hotloupe/builder.h>

enum {
    CLR_MAX_FIELDS = 8
};

typedef struct {
    uint32_t count;
    bool has_numbers;
    HlField fields[CLR_MAX_FIELDS];
    HlFieldNumber numbers[CLR_MAX_FIELDS];
    char digits[CLR_MAX_FIELDS][24];
} ClrFields;

static inline void clr_add_text(ClrFields *self, const char *key, const char *text)
{
    self->fields[self->count++] = (HlField){key, text};
}

static inline void clr_add_number(ClrFields *self, const char *key, HlUnit unit, uint64_t value)
{
    char *digits = self->digits[self->count];
    g_snprintf(digits, sizeof *self->digits, "%" G_GUINT64_FORMAT, value);
    self->numbers[self->count] = (HlFieldNumber){true, unit, (double)value};
    self->has_numbers = true;
    clr_add_text(self, key, digits);
}

static inline void clr_add_marker(HlBuilder *builder, HlMarker marker, const ClrFields *fields)
{
    marker.size = sizeof marker;
    marker.n_fields = fields->count;
    marker.fields = fields->fields;
    marker.numbers = fields->has_numbers ? fields->numbers : NULL;
    hl_builder_add_marker(builder, &marker);
}
