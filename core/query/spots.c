/* Places in code: comparing them, and copies that own their text. */
#include "query/spots.h"

bool hl_spots_touch(const HlSpot *a, const HlSpot *b)
{
    if (a->start < a->end && b->start < b->end)
        return a->module == b->module && a->start < b->end && b->start < a->end;
    return a->file && b->file && a->line == b->line && g_str_equal(a->file, b->file);
}

HlSpot *hl_spot_copy(const HlSpot *spot)
{
    HlSpot *copy = g_memdup2(spot, sizeof *spot);
    copy->file = g_strdup(copy->file);
    return copy;
}

void hl_spot_free(HlSpot *spot)
{
    g_free((char *)spot->file);
    g_free(spot);
}
