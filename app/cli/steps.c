/* Turns the typed steps into a filter, in their order. All flags that keep processes make one step,
 * which keeps any process that they name; so do those for threads, and those that hide; and --from
 * and --to make one range. Flags are not joined across a step that depends on those before it. */
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe/waits.h>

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

static bool add_tasks(const Cli *cli, const CliStep *typed, const HlProfile *profile, Draft *draft,
                      GError **error)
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
        cli_remark(cli, message);
    }
    draft->step.ids = (const void *)draft->ids->data;
    draft->step.n_ids = draft->ids->len;
    return true;
}

static bool add_cpus(const CliStep *typed, const HlProfile *profile, Draft *draft, GError **error)
{
    g_auto(GStrv) words = g_strsplit(typed->value, ",", -1);
    for (char **word = words; *word; word++) {
        guint64 number = 0;
        if (!g_ascii_string_to_unsigned(*word, 10, 0, UINT16_MAX, &number, NULL))
            return cli_fail_usage(error, _("--%s takes a number, not “%s”."), typed->flag, *word);
        g_array_append_vals(draft->ids, &(uint32_t){(uint32_t)number}, 1);
    }
    draft->step.ids = (const void *)draft->ids->data;
    draft->step.n_ids = draft->ids->len;
    return true;
}

static bool add_marker_name(const CliStep *typed, const HlProfile *profile, Draft *draft,
                            GError **error)
{
    draft->step.pattern = typed->value;
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (marker->time.end_ns > marker->time.start_ns && g_str_equal(marker->name, typed->value))
            return true;
    }
    return cli_fail_usage(
        error, _("No marker that has a duration is named “%s”. “markers --summary” lists them."),
        typed->value);
}

static bool add_frame_name(const CliStep *typed, const HlProfile *profile, Draft *draft,
                           GError **error)
{
    draft->step.pattern = typed->value;
    for (HlMarkerId id = 0, count = 0; id < hl_profile_count_markers(profile); id++) {
        if (g_str_equal(hl_profile_get_marker(profile, id)->name, typed->value) && ++count > 1)
            return true;
    }
    return cli_fail_usage(
        error, _("No marker that repeats is named “%s”. “markers --summary” lists them."),
        typed->value);
}

static bool add_label(const CliStep *typed, const HlProfile *profile, Draft *draft, GError **error)
{
    draft->step.pattern = typed->value;
    for (HlLabelsId set = 0; set < hl_profile_count_label_sets(profile); set++) {
        uint32_t count = 0;
        const HlField *labels = hl_profile_get_labels(profile, set, &count);
        for (uint32_t i = 0; i < count; i++) {
            if (g_str_has_prefix(typed->value, labels[i].key) &&
                strchr("=", typed->value[strlen(labels[i].key)]))
                return true;
        }
    }
    g_autofree char *key = g_strndup(typed->value, strcspn(typed->value, "="));
    return cli_fail_usage(error, _("No sample has a label “%s”."), key);
}

static const char *skip_hide(const char *flag)
{
    return g_str_has_prefix(flag, "hide-") ? flag + strlen("hide-") : flag;
}

static HlStepKind get_kind(const char *flag)
{
    for (HlStepKind kind = HL_STEP_INCLUDE; kind <= HL_LAST_STEP_KIND; kind++) {
        if (g_str_equal(skip_hide(flag), hl_step_kind_get_flag(kind)))
            return kind;
    }
    if (g_str_equal(flag, "preset") || g_str_equal(flag, "mark"))
        return HL_STEP_INCLUDE;
    if (g_str_equal(flag, "slow-frames"))
        return HL_STEP_SLOWEST;
    if (g_str_equal(flag, "from") || g_str_equal(flag, "to"))
        return HL_STEP_TIME;
    return *skip_hide(flag) == 'p' ? HL_STEP_PROCESSES : HL_STEP_THREADS;
}

/* A step on stacks, or a mark. */
static bool parse_step(const CliStep *typed, HlStep *step, GError **error)
{
    *step = (HlStep){sizeof *step, get_kind(typed->flag), .pattern = typed->value};
    if (g_str_equal(typed->flag, "preset")) {
        const HlPreset *preset = hl_list_presets();
        while (preset->id && !g_str_equal(preset->id, typed->value))
            preset++;
        *step = preset->step;
        step->label = preset->id;
        return preset->id ||
               cli_fail_usage(
                   error,
                   _("There is no preset “%s”. Use just-my-code, group-by-module or hide-kernel."),
                   typed->value);
    }
    if (g_str_equal(typed->flag, "mark"))
        step->pattern += strchr(typed->value, ':') ? strcspn(typed->value, ":") + 1 : 0;
    if (step->kind == HL_STEP_FOLD_UNDER) {
        char *end = NULL;
        step->number = g_ascii_strtod(typed->value, &end);
        step->number = end > typed->value && !end[*end == '%'] ? step->number : -1;
    }
    if (hl_step_check(step, error))
        return true;
    g_prefix_error(error, "--%s: ", typed->flag);
    return false;
}

bool cli_check_steps(const Cli *cli, GError **error)
{
    for (guint i = 0; i < cli->steps->len; i++) {
        const CliStep *typed = cli->steps->pdata[i];
        if (get_kind(typed->flag) > HL_STEP_TIME && !parse_step(typed, &(HlStep){0}, error))
            return false;
    }
    return true;
}

static void draft_clear(void *data)
{
    g_array_unref(((Draft *)data)->ids);
}

static Draft *get_draft(GArray *drafts, const char *flag)
{
    HlStep step = {sizeof step, get_kind(flag), .hides = skip_hide(flag) != flag};
    for (guint i = drafts->len; i-- > 0 && step.kind <= HL_STEP_TIME;) {
        Draft *draft = &g_array_index(drafts, Draft, i);
        if (hl_step_depends_on_earlier(&draft->step))
            break;
        if (draft->step.kind == step.kind && draft->step.hides == step.hides)
            return draft;
    }
    g_array_append_vals(drafts, &(Draft){step, g_array_new(FALSE, FALSE, sizeof(uint32_t))}, 1);
    return &g_array_index(drafts, Draft, drafts->len - 1);
}

static bool fill_draft(const Cli *cli, const CliStep *typed, const HlProfile *profile, Draft *draft,
                       GError **error)
{
    switch (draft->step.kind) {
    case HL_STEP_PROCESSES:
    case HL_STEP_THREADS:
        return add_tasks(cli, typed, profile, draft, error);
    case HL_STEP_TIME:
        return add_time(typed, profile, draft, error);
    case HL_STEP_CPUS:
        return add_cpus(typed, profile, draft, error);
    case HL_STEP_LABEL:
        return add_label(typed, profile, draft, error);
    case HL_STEP_SLOWEST:
        return add_frame_name(typed, profile, draft, error);
    case HL_STEP_PATH_OF:
        draft->step.pattern = typed->value;
        return hl_profile_find_scheduled_thread(profile, typed->value) != HL_NONE ||
               cli_fail_usage(error, _("No thread “%s” has context switches. Record with --waits."),
                              typed->value);
    case HL_STEP_DURING:
        return add_marker_name(typed, profile, draft, error);
    default:
        return parse_step(typed, &draft->step, error);
    }
}

GPtrArray *cli_make_filter(const Cli *cli, const HlProfile *profile, GError **error)
{
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    g_array_set_clear_func(drafts, draft_clear);
    for (guint i = 0; i < cli->steps->len; i++) {
        const CliStep *typed = cli->steps->pdata[i];
        if (g_str_equal(typed->flag, "mark"))
            continue;
        Draft *draft = get_draft(drafts, typed->flag);
        if (!fill_draft(cli, typed, profile, draft, error))
            return NULL;
        draft->is_used = true;
    }
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (guint i = 0; i < drafts->len; i++)
        g_ptr_array_add(steps, &g_array_index(drafts, Draft, i).step);
    return hl_filter_new_prefix(steps, steps->len);
}

GPtrArray *cli_make_marks(const Cli *cli, const HlProfile *profile, GError **error)
{
    g_autoptr(GPtrArray) marks = hl_filter_new();
    for (guint i = 0; i < cli->steps->len; i++) {
        const CliStep *typed = cli->steps->pdata[i];
        HlStep mark;
        if (!g_str_equal(typed->flag, "mark") || !parse_step(typed, &mark, NULL))
            continue;
        g_autofree char *name = g_strndup(typed->value, strcspn(typed->value, ":"));
        HlCategoryId color = HL_CATEGORY_FIRST_MARK;
        while (color < HL_CATEGORY_FIRST_OWN &&
               g_ascii_strcasecmp(name, hl_profile_get_category_key(profile, color)) != 0)
            color++;
        if (color == HL_CATEGORY_FIRST_OWN || mark.pattern == typed->value) {
            cli_fail_usage(error, _("--mark takes COLOR:PATTERN, with red, orange, green, teal, "
                                    "purple, pink or brown."));
            return NULL;
        }
        mark.number = color;
        g_autoptr(GPtrArray) before = marks;
        marks = hl_filter_replace(before, G_MAXUINT, &mark);
    }
    return g_steal_pointer(&marks);
}
