/* The life of a comparison, and words for it. */
#include "compare/compare-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

GPtrArray *hl_runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)hl_symbols_unref);
}

HlSymbols *hl_symbolizer_name_run(HlSymbolizer *symbolizer, GPtrArray *servers,
                                  GCancellable *cancellable)
{
    hl_symbolizer_run(symbolizer, cancellable);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    HlQuery whole = {symbols, hl_profile_get_default_metric(hl_symbols_get_profile(symbols))};
    g_autoptr(HlSnapshot) snapshot =
        servers->len > 0 ? hl_snapshot_new(&whole, NULL, cancellable, NULL) : NULL;
    g_autoptr(GArray) modules = snapshot ? hl_snapshot_rank_modules(snapshot) : NULL;
    if (!modules || !hl_symbolizer_queue_downloads(symbolizer, servers, modules))
        return g_steal_pointer(&symbols);
    hl_symbolizer_download(symbolizer, cancellable);
    return hl_symbolizer_dup_symbols(symbolizer);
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

HlSnapshot *hl_snapshot_new_swapped(const HlSnapshot *snapshot, GCancellable *cancellable,
                                    GError **error)
{
    HlQuery query = snapshot->query;
    const HlComparison *old = query.comparison;
    g_autoptr(GPtrArray) before = hl_runs_new();
    g_autoptr(GPtrArray) after = hl_runs_new();
    g_ptr_array_add(before, hl_symbols_ref(query.symbols));
    for (guint i = 0; i < old->after->len; i++)
        g_ptr_array_add(before, hl_symbols_ref(old->after->pdata[i]));
    for (guint i = 1; i < old->before->len; i++)
        g_ptr_array_add(after, hl_symbols_ref(old->before->pdata[i]));
    const HlProfile *profile = hl_symbols_get_profile(old->before->pdata[0]);
    g_autoptr(GPtrArray) filter =
        hl_filter_match_tasks(query.filter, hl_snapshot_get_profile(snapshot), profile);
    g_autoptr(HlComparison) comparison = hl_comparison_new(
        &(HlComparison){HL_BASELINE_FILES, old->scale, .before = before, .after = after});
    query = (HlQuery){old->before->pdata[0], hl_query_match_metric(&query, profile, error),
                      query.count,           filter,
                      .marks = query.marks,  .comparison = comparison};
    return query.metric == HL_NONE ? NULL : hl_snapshot_new(&query, NULL, cancellable, error);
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

char *hl_snapshot_describe_change(const HlSnapshot *snapshot)
{
    HlDifference total = hl_compare_node(snapshot, HL_ROOT, false);
    HlUnit unit = hl_snapshot_get_unit(snapshot);
    bool is_time = unit == HL_UNIT_NANOSECONDS || hl_snapshot_get_metric(snapshot)->is_cpu_time;
    if (snapshot->query.comparison->scale == HL_SCALE_SHARE)
        return g_strdup(_("Both are scaled to one total"));
    const char *verdict = !total.is_significant        ? _("within noise")
                          : total.after > total.before ? (is_time ? _("slower") : _("more"))
                          : is_time                    ? _("faster")
                                                       : _("less");
    return g_strdup_printf("%s (%s) %s", hl_format_change(unit, total.after - total.before, 0).text,
                           hl_format_growth(total.before, total.after).text, verdict);
}
