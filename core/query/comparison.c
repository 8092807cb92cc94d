/* The life of a comparison, and words for it. */
#include <glib/gi18n-lib.h>
#include <hotloupe-host/query.h>
#include <hotloupe/format.h>

GPtrArray *hl_runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)hl_symbols_unref);
}

HlComparison *hl_comparison_new(const HlComparison *wanted)
{
    HlComparison *self = g_atomic_rc_box_new(HlComparison);
    *self = *wanted;
    self->before = self->before ? g_ptr_array_ref(self->before) : hl_runs_new();
    self->after = self->after ? g_ptr_array_ref(self->after) : hl_runs_new();
    return self;
}

HlComparison *hl_comparison_ref(HlComparison *comparison)
{
    return g_atomic_rc_box_acquire(comparison);
}

static void comparison_clear(void *data)
{
    HlComparison *self = data;
    g_ptr_array_unref(self->before);
    g_ptr_array_unref(self->after);
}

void hl_comparison_unref(HlComparison *comparison)
{
    g_atomic_rc_box_release_full(comparison, comparison_clear);
}

char *hl_comparison_describe_baseline(const HlComparison *comparison)
{
    guint count = comparison->before->len;
    if (comparison->kind == HL_BASELINE_RANGE)
        return g_strdup(hl_format_range(comparison->range).text);
    if (comparison->kind == HL_BASELINE_TYPICAL)
        return g_strdup(_("Typical frames"));
    return count == 1
               ? hl_profile_dup_name(hl_symbols_get_profile(comparison->before->pdata[0]))
               : g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%u run", "%u runs", count), count);
}

const char *hl_scale_get_key(HlScale scale)
{
    static const char *const keys[] = {"absolute", "share", "rate"};
    return keys[scale];
}
