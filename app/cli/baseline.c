/* The flags that give a command a baseline, and the gate that `compare` is for. */
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

static bool parse_end(const char *flag, const char *text, int64_t *time_ns, GError **error)
{
    return !text || hl_parse_time(text, time_ns) ||
           cli_fail_usage(error,
                          _("--%s takes a time with its unit, such as 1.5s or 200ms, not “%s”."),
                          flag, text);
}

static bool parse_range(const Cli *cli, const HlProfile *profile, HlTimeRange *range,
                        GError **error)
{
    *range = (HlTimeRange){0, hl_profile_get_duration(profile)};
    if (range->end_ns == 0)
        return cli_fail_usage(error, _("--%s cannot be used: this profile has no times."),
                              cli->baseline_from ? "baseline-from" : "baseline-to");
    return parse_end("baseline-from", cli->baseline_from, &range->start_ns, error) &&
           parse_end("baseline-to", cli->baseline_to, &range->end_ns, error) &&
           (range->start_ns < MIN(range->end_ns, hl_profile_get_duration(profile)) ||
            cli_fail_usage(error, _("The baseline’s time range holds nothing of the trace.")));
}

static bool parse_scale(const char *text, HlScale *scale, GError **error)
{
    for (*scale = HL_SCALE_ABSOLUTE; *scale <= HL_SCALE_RATE; ++*scale) {
        if (g_str_equal(text, hl_scale_get_key(*scale)))
            return true;
    }
    return cli_fail_usage(error, _("--scale takes absolute, share or rate, not “%s”."), text);
}

static bool has_slow_frames(const Cli *cli)
{
    for (guint i = 0; i < cli->steps->len; i++) {
        if (g_str_equal(((const CliStep *)cli->steps->pdata[i])->flag, "slow-frames"))
            return true;
    }
    return false;
}

static int count_kinds(const Cli *cli)
{
    return (cli->baselines || cli->baseline_runs) + (cli->baseline_from || cli->baseline_to) +
           has_slow_frames(cli);
}

bool cli_is_comparing(const Cli *cli)
{
    return cli->view && g_str_equal(cli->view->id, "compare");
}

bool cli_check_baseline(const Cli *cli, GError **error)
{
    guint n_files = (cli->operands ? g_strv_length(cli->operands) : 0) +
                    (cli->baselines ? g_strv_length(cli->baselines) : 0);
    if (count_kinds(cli) > 1)
        return cli_fail_usage(error,
                              _("Give one kind of baseline: files, a time range, or frames."));
    if (n_files > HL_MAX_RUNS)
        return cli_fail_usage(error, _("A comparison has at most %d runs."), HL_MAX_RUNS);
    bool has_served_one = cli->served && hl_snapshot_get_baseline(cli->served->first);
    if ((cli->scale || cli_is_comparing(cli)) && count_kinds(cli) == 0 && !has_served_one)
        return cli_fail_usage(error, _("There is nothing to compare with. Add --baseline FILE, "
                                       "--baseline-from TIME or --slow-frames MARKER."));
    return !cli->scale || parse_scale(cli->scale, &(HlScale){0}, error);
}

static GPtrArray *open_runs(HlDocument *document, char **paths, GError **error)
{
    g_autoptr(GPtrArray) runs = hl_runs_new();
    for (; paths && *paths; paths++) {
        HlSymbols *symbols = hl_document_read_run(document, *paths, error);
        if (!symbols)
            return NULL;
        g_ptr_array_add(runs, symbols);
    }
    return g_steal_pointer(&runs);
}

HlComparison *cli_make_comparison(const Cli *cli, HlDocument *document, const HlProfile *profile,
                                  HlComparison *start, GError **error)
{
    if (count_kinds(cli) == 0 && (!start || !cli->scale))
        return start ? hl_comparison_ref(start) : NULL;
    HlComparison wanted = count_kinds(cli) == 0 ? *start : (HlComparison){0};
    g_autoptr(GPtrArray) before =
        cli->baselines ? open_runs(document, cli->baselines, error) : NULL;
    g_autoptr(GPtrArray) after = before ? open_runs(document, cli->operands + 1, error) : NULL;
    if (cli->baseline_runs) {
        wanted = (HlComparison){HL_BASELINE_FILES, .before = cli->baseline_runs};
    } else if (cli->baselines) {
        wanted = (HlComparison){HL_BASELINE_FILES, .before = before, .after = after};
    } else if (has_slow_frames(cli)) {
        wanted = (HlComparison){HL_BASELINE_TYPICAL, HL_SCALE_RATE};
    } else if (count_kinds(cli) > 0) {
        wanted = (HlComparison){HL_BASELINE_RANGE, HL_SCALE_RATE};
        parse_range(cli, profile, &wanted.range, error);
    }
    if (*error || (cli->scale && !parse_scale(cli->scale, &wanted.scale, error)))
        return NULL;
    return hl_comparison_new(&wanted);
}

void cli_mention_totals(const Cli *cli, const HlSnapshot *snapshot, GString *out)
{
    if (!hl_snapshot_get_baseline(snapshot) ||
        (cli->format != HL_FORMAT_TEXT && cli->format != HL_FORMAT_MARKDOWN))
        return;
    HlDifference total = hl_compare_node(snapshot, HL_ROOT, false);
    HlUnit unit = hl_snapshot_get_unit(snapshot);
    g_autofree char *change = hl_snapshot_describe_change(snapshot);
    g_autofree char *line = g_strdup_printf(
        /* Translators: a metric, two weights, and words on how they differ. */
        _("%s: %s before, %s after. %s."), hl_snapshot_get_metric_label(snapshot),
        hl_format_weight(unit, total.before).text, hl_format_weight(unit, total.after).text,
        change);
    hl_append_escaped(g_string_append_c(out, '\n'), cli->format, line);
    g_string_append_c(out, '\n');
}

/* A run that did only part of its work would pass for a faster one. */
static bool check_run(const HlProfile *profile, GError **error)
{
    int64_t status = 0;
    bool has_failed = hl_profile_get_exit_status(profile, &status) && status != 0;
    if (!has_failed && !hl_profile_find_note(profile, "cut-short"))
        return true;
    g_autofree char *name = hl_profile_dup_name(profile);
    g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                has_failed
                    ? _("The command recorded in “%s” failed, so the budget cannot be checked.")
                    : _("“%s” is cut short, so the budget cannot be checked."),
                name);
    return false;
}

static bool check_runs(const HlSnapshot *snapshot, GError **error)
{
    const HlComparison *comparison = hl_snapshot_get_query(snapshot)->comparison;
    const GPtrArray *sides[] = {comparison->after, comparison->before};
    bool is_sound = check_run(hl_snapshot_get_profile(snapshot), error);
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        for (guint i = 0; is_sound && i < sides[side]->len; i++)
            is_sound = check_run(hl_symbols_get_profile(sides[side]->pdata[i]), error);
    }
    return is_sound;
}

/* The function that grew most, or HL_NONE for the total if only that is over the budget. Returns by
 * how much, or 0 if nothing is. */
static int64_t find_excess(const HlSnapshot *snapshot, double budget, bool must_be_significant,
                           HlFunctionId *culprit)
{
    int64_t worst = 0;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
         id++) {
        HlDifference own = hl_compare_function(snapshot, id, true);
        if ((own.is_significant || !must_be_significant) && own.after - own.before > worst) {
            worst = own.after - own.before;
            *culprit = id;
        }
    }
    HlDifference total = hl_compare_node(snapshot, HL_ROOT, false);
    if ((double)worst <= budget) {
        worst = total.is_significant || !must_be_significant ? total.after - total.before : 0;
        *culprit = HL_NONE;
    }
    return (double)worst > budget ? worst : 0;
}

bool cli_check_budget(const Cli *cli, const HlSnapshot *snapshot, GError **error)
{
    HlDifference total = hl_compare_node(snapshot, HL_ROOT, false);
    if (!check_runs(snapshot, error))
        return false;
    if (total.before == 0 || total.after == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                            _("One side has no samples, so the budget cannot be checked."));
        return false;
    }
    double budget = cli->budget_percent / 100 * (double)total.before;
    HlFunctionId culprit = HL_NONE;
    int64_t excess = find_excess(snapshot, budget, true, &culprit);
    if (excess > 0 && culprit != HL_NONE)
        g_set_error(error, CLI_BUDGET_ERROR, 0,
                    _("%s grew by %s of the total, which is over the budget of %g%%."),
                    hl_snapshot_get_function(snapshot, culprit)->label,
                    hl_format_share(excess, total.before).text, cli->budget_percent);
    else if (excess > 0)
        g_set_error(error, CLI_BUDGET_ERROR, 0,
                    _("The total grew by %s, which is over the budget of %g%%."),
                    hl_format_share(excess, total.before).text, cli->budget_percent);
    else if (hl_snapshot_find_uncounted_run(snapshot) &&
             find_excess(snapshot, budget, false, &culprit) > 0)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                            _("A change is over the budget, but the files hold too little to tell "
                              "it from noise."));
    return !*error;
}
