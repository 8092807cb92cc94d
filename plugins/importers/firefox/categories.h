/* The names and colours that Hotloupe's built-in categories have in Firefox profiles. */
#pragma once

#include <hotloupe/builder.h>

typedef struct {
    const char *name;
    const char *color;
} FfCategory;

/* The built-in category that a name means, or else one of the trace's own. `name` may be NULL. */
HlCategoryId ff_import_category(HlBuilder *builder, const char *name);

FfCategory ff_export_category(const HlProfile *profile, HlCategoryId id);
