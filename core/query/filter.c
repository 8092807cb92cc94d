/* Lists of filter steps, and their descriptions. */
#include "query/filter.h"

#include "model/profile-private.h"

#include "base/base.h"
#include "query/pattern.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>
#include <math.h>

static void step_free(void *data)
{
    HlStep *step = data;
    g_free((void *)step->ids);
    g_free((void *)step->pattern);
    g_free((void *)step->label);
    g_free(step);
}

HlStep *hl_step_copy(const HlStep *step)
{
    HlStep *copy = g_new(HlStep, 1);
    hl_struct_copy(copy, sizeof *copy, step);
    copy->ids = g_memdup2(copy->ids, copy->n_ids * sizeof *copy->ids);
    copy->pattern = g_utf8_make_valid(copy->pattern ? copy->pattern : "", -1);
    copy->label = copy->label ? g_utf8_make_valid(copy->label, -1) : NULL;
    return copy;
}

GPtrArray *hl_filter_new(void)
{
    return g_ptr_array_new_with_free_func(step_free);
}

GPtrArray *hl_filter_new_for_recording(const HlProfile *profile)
{
    const HlStep fold = {sizeof fold, HL_STEP_FOLD, .pattern = "@(^|/)(lib)?python3[\\d.]*t?!",
                         .label = _("Fold Python’s Interpreter")};
    GPtrArray *filter = hl_filter_new();
    if (hl_profile_has_python_scripts(profile))
        g_ptr_array_add(filter, hl_step_copy(&fold));
    return filter;
}

GPtrArray *hl_filter_replace(const GPtrArray *filter, guint index, const HlStep *step)
{
    GPtrArray *copy = hl_filter_new();
    for (guint i = 0; i <= filter->len; i++) {
        const HlStep *source = i < filter->len ? filter->pdata[i] : NULL;
        if (i == MIN(index, filter->len))
            source = step;
        if (source)
            g_ptr_array_add(copy, hl_step_copy(source));
    }
    return copy;
}

GPtrArray *hl_filter_new_prefix(const GPtrArray *filter, guint count)
{
    GPtrArray *copy = hl_filter_new();
    for (guint i = 0; i < MIN(count, filter->len); i++)
        g_ptr_array_add(copy, hl_step_copy(filter->pdata[i]));
    return copy;
}

bool hl_steps_equal(const HlStep *a, const HlStep *b)
{
    return a->kind == b->kind && a->hides == b->hides && a->disabled == b->disabled &&
           a->n_ids == b->n_ids &&
           (a->n_ids == 0 || memcmp(a->ids, b->ids, a->n_ids * sizeof *a->ids) == 0) &&
           a->range.start_ns == b->range.start_ns && a->range.end_ns == b->range.end_ns &&
           g_strcmp0(a->pattern, b->pattern) == 0 && a->number == b->number;
}

bool hl_filters_equal(const GPtrArray *a, const GPtrArray *b)
{
    bool are_equal = a->len == b->len;
    for (guint i = 0; are_equal && i < a->len; i++)
        are_equal = hl_steps_equal(a->pdata[i], b->pdata[i]);
    return are_equal;
}

static const struct {
    const char *flag;
    const char *name;
} kinds[] = {
    [HL_STEP_INCLUDE] = {"include", N_("Include")},
    [HL_STEP_EXCLUDE] = {"exclude", N_("Exclude")},
    [HL_STEP_SELF] = {"self", N_("Self in")},
    [HL_STEP_FOCUS] = {"focus", N_("Focus")},
    [HL_STEP_FOCUS_PATH] = {"focus-path", N_("Focus Path")},
    [HL_STEP_FOLD] = {"fold", N_("Fold")},
    [HL_STEP_COLLAPSE] = {"collapse", N_("Collapse")},
    [HL_STEP_GROUP] = {"group", N_("Group")},
    [HL_STEP_COLLAPSE_RECURSION] = {"collapse-recursion", N_("Collapse Recursion")},
    [HL_STEP_FOLD_UNDER] = {"fold-under", N_("Fold Under")},
    [HL_STEP_CPUS] = {"cpu", N_("CPU")},
    [HL_STEP_DURING] = {"during", N_("During")},
    [HL_STEP_SLOWEST] = {"slowest", N_("Slowest")},
    [HL_STEP_LABEL] = {"label", N_("Label")},
    [HL_STEP_MERGE_TEMPLATES] = {"merge-templates", N_("Merge Templates")},
    [HL_STEP_PATH_OF] = {"path-of", N_("Critical Path")},
};

const char *hl_step_kind_get_flag(HlStepKind kind)
{
    return kinds[kind].flag;
}

const char *hl_step_kind_get_name(HlStepKind kind)
{
    return _(kinds[kind].name);
}

bool hl_step_kind_has_pattern(HlStepKind kind)
{
    return kind >= HL_STEP_INCLUDE && kind <= HL_STEP_GROUP;
}

bool hl_step_works_on_stacks(const HlStep *step)
{
    return ((step->kind >= HL_STEP_INCLUDE && step->kind <= HL_STEP_CPUS) ||
            step->kind == HL_STEP_LABEL || step->kind == HL_STEP_MERGE_TEMPLATES) &&
           !step->disabled;
}

bool hl_step_check(const HlStep *step, GError **error)
{
    if (step->kind == HL_STEP_FOLD_UNDER && !(step->number >= 0 && step->number <= 100)) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE, _("Give a percentage from 0 to 100."));
        return false;
    }
    if (!hl_step_kind_has_pattern(step->kind))
        return true;
    g_autoptr(HlPatterns) patterns =
        hl_patterns_new(step->pattern, step->kind == HL_STEP_GROUP, error);
    return patterns != NULL;
}

const HlPreset *hl_list_presets(void)
{
    static const HlPreset presets[] = {
        {"just-my-code",
         {sizeof(HlStep), HL_STEP_GROUP, .label = N_("Just My Code"),
          .pattern = "owner:others=>OTHER"}},
        {"group-by-module",
         {sizeof(HlStep), HL_STEP_GROUP, .label = N_("Group by Module"),
          .pattern = "@([^\\\\/!]*)!->module $1"}},
        {"hide-kernel",
         {sizeof(HlStep), HL_STEP_FOLD, .label = N_("Hide Kernel"), .pattern = "category:Kernel"}},
        {NULL},
    };
    return presets;
}

static char *describe_one(const HlStep *step, const char *name, int64_t os_id)
{
    g_autofree char *label =
        os_id < 0 ? g_strdup(name) : g_strdup_printf("%s %" G_GINT64_FORMAT, name, os_id);
    /* Translators: a filter step that hides one process or thread. */
    return step->hides ? g_strdup_printf(_("Without %s"), label) : g_steal_pointer(&label);
}

char *hl_step_spell_ids(const HlStep *step)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < step->n_ids; i++)
        g_string_append_printf(text, "%s%u", i ? "," : "", step->ids[i]);
    return g_string_free(text, FALSE);
}

char *hl_step_describe(const HlStep *step, const HlProfile *profile)
{
    if (step->label)
        return g_strdup(step->label);
    if (step->kind == HL_STEP_FOLD_UNDER)
        return g_strdup_printf(_("Fold Under %g%%"), step->number);
    if (step->kind == HL_STEP_LABEL)
        return g_strdup_printf(step->hides ? _("Without Label %s") : _("Label %s"), step->pattern);
    if (step->kind == HL_STEP_PATH_OF)
        /* Translators: a thread. */
        return g_strdup_printf(_("Critical Path of %s"), step->pattern);
    if (step->kind == HL_STEP_DURING)
        return g_strdup_printf(_("During %s"), step->pattern);
    if (step->kind == HL_STEP_SLOWEST)
        return g_strdup_printf(step->hides ? _("Typical: %s") : _("Slowest 5%%: %s"),
                               step->pattern);
    g_autofree char *cpus = step->kind == HL_STEP_CPUS ? hl_step_spell_ids(step) : NULL;
    if (step->kind > HL_STEP_TIME)
        return g_strjoin(" ", hl_step_kind_get_name(step->kind),
                         hl_step_kind_has_pattern(step->kind) ? step->pattern : cpus, NULL);
    /* The start of a live trace moves on, and may pass the range. */
    if (step->kind == HL_STEP_TIME && step->range.end_ns < 0)
        return g_strdup(_("An earlier time"));
    if (step->kind == HL_STEP_TIME) {
        HlTimeRange range = step->range;
        range.start_ns = range.start_ns == HL_TIME_MIN ? HL_TIME_MIN : MAX(range.start_ns, 0);
        return g_strdup(hl_format_range(range).text);
    }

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

bool hl_step_depends_on_earlier(const HlStep *step)
{
    return !step->disabled && (step->kind == HL_STEP_FOLD_UNDER || step->kind == HL_STEP_SLOWEST);
}
