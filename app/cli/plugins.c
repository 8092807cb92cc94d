/* The command `plugins`. */
#include "trial.h"

#include <glib/gi18n.h>
#include <hotloupe-host/plugins.h>

enum {
    MOST_SECONDS = 24 * 3600
};

static void add_texts(HlTable *table, const char *const *texts, size_t count)
{
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
    for (size_t i = 0; i < count; i++)
        hl_table_add_text(table, texts[i]);
}

static HlTable *table_new(const char *const columns[][2], size_t count)
{
    HlTable *table = hl_table_new(NULL);
    for (size_t i = 0; i < count; i++)
        hl_table_add_column(table, columns[i][0], columns[i][1], HL_COLUMN_TEXT);
    return table;
}

static bool print_table(const Cli *cli, const char *key, const HlTable *table, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (cli->format == HL_FORMAT_JSON)
        g_string_printf(out, "{\"%s\": ", key);
    hl_table_print(table, cli->format, UINT32_MAX, out);
    g_string_append(out, cli->format == HL_FORMAT_JSON ? "}\n" : "");
    return cli_print(out, error);
}

static bool print_rows(const Cli *cli, const HlRegistry *registry, GError **error)
{
    static const char *const states[] = {"loaded", "failed", "off", "skipped", "crashed"};
    const char *const columns[][2] = {
        {"id", _("Plugin")},     {"name", _("Name")},     {"version", _("Version")},
        {"origin", _("Origin")}, {"state", _("State")},   {"provides", _("Provides")},
        {"path", _("Path")},     {"reason", _("Reason")},
    };
    g_autoptr(HlTable) table = table_new(columns, G_N_ELEMENTS(columns));
    const GPtrArray *rows = hl_registry_get_rows(registry);
    for (guint i = 0; i < rows->len; i++) {
        const HlPluginRow *row = rows->pdata[i];
        g_autofree char *parts =
            row->plugin ? hl_registry_spell_components(registry, row->plugin) : NULL;
        const char *const texts[] = {row->id,
                                     row->name,
                                     row->version,
                                     hl_plugin_origin_get_key(row->origin),
                                     states[row->state],
                                     parts,
                                     row->path,
                                     row->reason};
        add_texts(table, texts, G_N_ELEMENTS(texts));
    }
    return print_table(cli, "plugins", table, error);
}

/* --- Changes --- */

static bool install(HlRegistry *registry, const char *file, GError **error)
{
    g_autoptr(HlCandidate) candidate = hl_candidate_new(file, error);
    const HlPluginRow *row = candidate ? hl_registry_install(registry, candidate, error) : NULL;
    if (!row)
        return false;
    g_autofree char *message =
        row->needs_restart
            ? g_strdup_printf(_("Replaced “%s”. A window that has the earlier one loaded uses it "
                                "until it is restarted."),
                              row->id)
            : g_strdup_printf(_("Installed “%s” as %s."), row->id, row->path);
    cli_tell(message);
    if (row->reason && !row->needs_restart)
        cli_tell(row->reason);
    return true;
}

static bool is_on(const HlPluginRow *row)
{
    return row->state != HL_PLUGIN_OFF;
}

static bool is_held(const HlPluginRow *row)
{
    return row->state == HL_PLUGIN_OFF || row->state == HL_PLUGIN_CRASHED;
}

static bool is_users(const HlPluginRow *row)
{
    return row->origin == HL_ORIGIN_USER;
}

/* Of several that share the id, the first that `fits`. A path tells them apart. */
static const HlPluginRow *find_row(const HlRegistry *registry, const char *id,
                                   bool (*fits)(const HlPluginRow *row), GError **error)
{
    const GPtrArray *rows = hl_registry_get_rows(registry);
    const HlPluginRow *found = NULL;
    for (guint i = 0; i < rows->len && !(found && fits(found)); i++) {
        const HlPluginRow *row = rows->pdata[i];
        if (g_str_equal(row->id, id) || g_str_equal(row->file, id))
            found = row;
    }
    if (!found)
        cli_fail_usage(error, _("There is no plugin “%s”. See hotloupe-cli plugins list."), id);
    return found;
}

static bool uninstall(HlRegistry *registry, const char *id, GError **error)
{
    const HlPluginRow *row = find_row(registry, id, is_users, error);
    return row && hl_registry_remove(registry, row, error);
}

static bool enable(HlRegistry *registry, const char *id, GError **error)
{
    const HlPluginRow *row = find_row(registry, id, is_held, error);
    return row && hl_registry_switch(registry, row, true, error);
}

static bool disable(HlRegistry *registry, const char *id, GError **error)
{
    const HlPluginRow *row = find_row(registry, id, is_on, error);
    return row && hl_registry_switch(registry, row, false, error);
}

/* --- Checking --- */

/* Returns whether it failed. */
static bool add_trial(HlTable *table, const char *part, const char *test_case, const HlTrial *trial)
{
    const char *const texts[] = {part, test_case, trial->result,
                                 trial->detail ? hl_trial_get(trial, "step") : NULL, trial->detail};
    add_texts(table, texts, G_N_ELEMENTS(texts));
    return trial->detail != NULL;
}

static GStrv list_cases(const char *part, char **samples)
{
    g_autoptr(GStrvBuilder) cases = g_strv_builder_new();
    g_strv_builder_addv(cases, (const char **)trial_list_cases(part));
    for (; g_str_has_prefix(part, "importer:") && *samples; samples++) {
        g_autofree char *test_case = g_strconcat(TRIAL_SAMPLE_PREFIX, *samples, NULL);
        g_strv_builder_add(cases, test_case);
    }
    return g_strv_builder_end(cases);
}

static bool check(const Cli *cli, const char *file, GError **error)
{
    if (cli->timeout < 0 || cli->timeout > MOST_SECONDS)
        return cli_fail_usage(error, _("--timeout takes a number of seconds up to %d."),
                              MOST_SECONDS);
    int seconds = cli->timeout ? cli->timeout : HL_TRIAL_SECONDS;
    g_autofree char *name = g_filename_display_name(file);
    g_autoptr(HlSource) regular = hl_source_open(file, NULL, error);
    g_autoptr(HlTrial) loading = regular ? hl_trial_run(file, NULL, NULL, seconds, error) : NULL;
    if (!loading) {
        g_prefix_error(error, _("Cannot check “%s”: "), name);
        return false;
    }
    const char *const columns[][2] = {{"part", _("Part")},
                                      {"case", _("Case")},
                                      {"result", _("Result")},
                                      {"step", _("Step")},
                                      {"detail", _("Detail")}};
    g_autoptr(HlTable) table = table_new(columns, G_N_ELEMENTS(columns));
    guint n_failed = add_trial(table, "plugin", "load", loading);
    if (!n_failed && cli->operands[2] && !strstr(hl_trial_get(loading, "parts"), "importer:"))
        return cli_fail_usage(error, _("Sample files are for importers, and “%s” has none."), name);
    g_auto(GStrv) parts = g_strsplit(n_failed ? "" : hl_trial_get(loading, "parts"), " ", -1);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) cases = list_cases(*part, cli->operands + 2);
        for (char **test_case = cases; *test_case; test_case++) {
            g_autoptr(HlTrial) trial = hl_trial_run(file, *part, *test_case, seconds, error);
            if (!trial)
                return false;
            n_failed += add_trial(table, *part, *test_case, trial);
        }
    }
    if (!print_table(cli, "checks", table, n_failed ? NULL : error) && !n_failed)
        return false;
    if (n_failed)
        g_set_error(error, HL_ERROR, HL_ERROR_PLUGIN, _("“%s” failed %u of %u checks."), name,
                    n_failed, hl_table_count_rows(table));
    return !n_failed;
}

bool cli_run_plugins(const Cli *cli, GError **error)
{
    static const struct {
        const char *verb;
        bool (*run)(HlRegistry *registry, const char *operand, GError **error);
    } changes[] = {
        {"install", install}, {"remove", uninstall}, {"enable", enable}, {"disable", disable}};
    guint count = cli->operands ? g_strv_length(cli->operands) : 0;
    const char *verb = count > 0 ? cli->operands[0] : "list";
    if (count >= 2 && g_str_equal(verb, "check"))
        return check(cli, cli->operands[1], error);

    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_set_flags(registry, HL_REGISTRY_HOLD_CRASHED |
                                        (cli->is_safe_mode ? HL_REGISTRY_SAFE_MODE : 0));
    hl_registry_load_all(registry);
    if (count < 2 && g_str_equal(verb, "list"))
        return print_rows(cli, registry, error);
    for (size_t i = 0; count == 2 && i < G_N_ELEMENTS(changes); i++) {
        if (g_str_equal(verb, changes[i].verb))
            return changes[i].run(registry, cli->operands[1], error);
    }
    return cli_fail_usage(error, _("“plugins” takes list, install FILE, remove ID, enable ID, "
                                   "disable ID or check FILE."));
}
