/* Lists of filter steps, and their descriptions. */
#include "query/query-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>
#include <math.h>

static void step_free(void *data)
{
    HlStep *step = data;
    g_free((void *)step->ids);
    g_free(step);
}

static HlStep *step_copy(const HlStep *step)
{
    HlStep *copy = g_new(HlStep, 1);
    hl_struct_copy(copy, sizeof *copy, step);
    copy->ids = g_memdup2(copy->ids, copy->n_ids * sizeof *copy->ids);
    return copy;
}

GPtrArray *hl_filter_new(void)
{
    return g_ptr_array_new_with_free_func(step_free);
}

GPtrArray *hl_filter_replace(const GPtrArray *filter, guint index, const HlStep *step)
{
    GPtrArray *copy = hl_filter_new();
    for (guint i = 0; i <= filter->len; i++) {
        const HlStep *source = i < filter->len ? filter->pdata[i] : NULL;
        if (i == MIN(index, filter->len))
            source = step;
        if (source)
            g_ptr_array_add(copy, step_copy(source));
    }
    return copy;
}

static char *describe_one(const HlStep *step, const char *name, int64_t os_id)
{
    g_autofree char *label =
        os_id < 0 ? g_strdup(name) : g_strdup_printf("%s %" G_GINT64_FORMAT, name, os_id);
    /* Translators: a filter step that hides one process or thread. */
    return step->hides ? g_strdup_printf(_("Without %s"), label) : g_steal_pointer(&label);
}

char *hl_step_describe(const HlStep *step, const HlProfile *profile)
{
    if (step->kind == HL_STEP_TIME)
        return g_strdup(hl_format_range(step->range).text);

    bool threads = step->kind == HL_STEP_THREADS;
    uint32_t all =
        threads ? hl_profile_count_threads(profile) : hl_profile_count_processes(profile);
    if (step->n_ids == 1 && step->ids[0] < all && threads) {
        const HlThread *thread = hl_profile_get_thread(profile, step->ids[0]);
        return describe_one(step, hl_thread_get_label(thread), thread->tid);
    }
    if (step->n_ids == 1 && step->ids[0] < all) {
        const HlProcess *process = hl_profile_get_process(profile, step->ids[0]);
        return describe_one(step, hl_process_get_label(process), process->pid);
    }
    uint32_t kept = step->hides ? all - MIN(step->n_ids, all) : step->n_ids;
    return g_strdup_printf(
        threads ? g_dngettext(GETTEXT_PACKAGE, "%u of %u thread", "%u of %u threads", all)
                : g_dngettext(GETTEXT_PACKAGE, "%u of %u process", "%u of %u processes", all),
        kept, all);
}

bool hl_parse_time(const char *text, int64_t *time_ns)
{
    static const struct {
        const char *symbol;
        double size;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}};
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    const char *symbol = end + strspn(end, " ");
    for (size_t i = 0; end != text && i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(symbol, units[i].symbol) || (!*symbol && number == 0)) {
            number *= units[i].size;
            bool fits = number >= 0 && number < 0x1p62;
            *time_ns = fits ? llround(number) : 0;
            return fits;
        }
    }
    return false;
}
