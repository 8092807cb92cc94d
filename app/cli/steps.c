/* Turns the typed steps into a filter. All flags about processes make one step, which keeps any
 * process that they name; so do those about threads; and --from and --to make one range. */
#include "cli.h"

#include <glib/gi18n.h>

typedef struct {
    HlStep step;
    GArray *ids;
    bool is_used;
} Draft;

static bool add_time(const CliStep *typed, const HlProfile *profile, Draft *draft, GError **error)
{
    int64_t time_ns = 0;
    if (!hl_parse_time(typed->value, &time_ns))
        return cli_fail_usage(
            error, _("--%s takes a time with its unit, such as 1.5s or 200ms, not “%s”."),
            typed->flag, typed->value);
    if (hl_profile_get_duration(profile) == 0)
        return cli_fail_usage(error, _("--%s cannot be used: this profile has no times."),
                              typed->flag);
    HlTimeRange *range = &draft->step.range;
    if (!draft->is_used)
        *range = (HlTimeRange){0, MAX(hl_profile_get_duration(profile), time_ns + 1)};
    *(g_str_equal(typed->flag, "from") ? &range->start_ns : &range->end_ns) = time_ns;
    return range->start_ns <= range->end_ns ||
           cli_fail_usage(error, _("--from must come before --to."));
}

static bool add_tasks(const CliStep *typed, const HlProfile *profile, Draft *draft, GError **error)
{
    bool by_thread = draft->step.kind == HL_STEP_THREADS;
    bool by_number = g_str_has_suffix(typed->flag, "id");
    gint64 wanted = 0;
    if (by_number && !g_ascii_string_to_signed(typed->value, 10, -1, G_MAXINT64, &wanted, NULL))
        return cli_fail_usage(error, _("--%s takes a number, not “%s”."), typed->flag,
                              typed->value);

    guint before = draft->ids->len;
    uint32_t count =
        by_thread ? hl_profile_count_threads(profile) : hl_profile_count_processes(profile);
    for (uint32_t id = 0; id < count; id++) {
        int64_t number = by_thread ? hl_profile_get_thread(profile, id)->tid
                                   : hl_profile_get_process(profile, id)->pid;
        const char *name = by_thread ? hl_profile_get_thread(profile, id)->name
                                     : hl_profile_get_process(profile, id)->name;
        if (by_number ? number == wanted : g_ascii_strcasecmp(name, typed->value) == 0)
            g_array_append_val(draft->ids, id);
    }
    if (draft->ids->len == before) {
        g_autofree char *message =
            g_strdup_printf(_("Nothing in the trace matches --%s %s."), typed->flag, typed->value);
        cli_tell(message);
    }
    draft->step.ids = (const void *)draft->ids->data;
    draft->step.n_ids = draft->ids->len;
    return true;
}

static HlStepKind get_kind(const char *flag)
{
    if (g_str_equal(flag, "from") || g_str_equal(flag, "to"))
        return HL_STEP_TIME;
    return g_str_equal(flag, "pid") || g_str_equal(flag, "process") ? HL_STEP_PROCESSES
                                                                    : HL_STEP_THREADS;
}

GPtrArray *cli_make_filter(const Cli *cli, const HlProfile *profile, GError **error)
{
    g_autoptr(GArray) processes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    Draft drafts[] = {
        [HL_STEP_PROCESSES] = {{sizeof(HlStep), HL_STEP_PROCESSES}, processes},
        [HL_STEP_THREADS] = {{sizeof(HlStep), HL_STEP_THREADS}, threads},
        [HL_STEP_TIME] = {{sizeof(HlStep), HL_STEP_TIME}, NULL},
    };
    for (guint i = 0; i < cli->steps->len; i++) {
        const CliStep *typed = cli->steps->pdata[i];
        Draft *draft = &drafts[get_kind(typed->flag)];
        if (!(draft->ids ? add_tasks : add_time)(typed, profile, draft, error))
            return NULL;
        if (!draft->is_used)
            g_ptr_array_add(in_order, &draft->step);
        draft->is_used = true;
    }
    return hl_filter_replace(in_order, G_MAXUINT, NULL);
}
