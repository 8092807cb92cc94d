/* Parses a command's flags or a request's options, those that its view declares included. */
#include "cli.h"

#include <glib/gi18n.h>

enum {
    TEXT_ROWS = 30,
    MAX_PARAMETERS = 100,
};

bool cli_fail_usage(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(HL_ERROR, HL_ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

bool cli_is_brief(const Cli *cli)
{
    return cli->format == HL_FORMAT_TEXT ||
           (cli->format == HL_FORMAT_MARKDOWN && cli_is_comparing(cli));
}

static void step_free(void *data)
{
    CliStep *step = data;
    g_free(step->flag);
    g_free(step->value);
    g_free(step);
}

GPtrArray *cli_parameters_new(void)
{
    return g_ptr_array_new_with_free_func(step_free);
}

void cli_parameters_add(GPtrArray *parameters, const char *key, const char *value)
{
    CliParameter parameter = {g_utf8_make_valid(key, -1), g_utf8_make_valid(value, -1)};
    g_ptr_array_add(parameters, g_memdup2(&parameter, sizeof parameter));
}

static gboolean take_step(const char *flag, const char *value, void *data, GError **error)
{
    cli_parameters_add(((Cli *)data)->steps, flag + 2, value ? value : "");
    return TRUE;
}

static gboolean take_view_option(const char *flag, const char *value, void *data, GError **error)
{
    g_hash_table_insert(((Cli *)data)->view_options, g_strdup(flag + 2),
                        g_utf8_make_valid(value ? value : "true", -1));
    return TRUE;
}

static gboolean take_view_setting(const char *flag, const char *value, void *data, GError **error)
{
    g_autofree char *as_flag = g_strconcat("--", value, NULL);
    g_auto(GStrv) pair = g_strsplit(as_flag, "=", 2);
    return take_view_option(pair[0], pair[1], data, error);
}

static gboolean take_owner(const char *flag, const char *value, void *data, GError **error)
{
    if (!*value)
        return cli_fail_usage(error, _("%s takes a folder, a namespace or a module."), flag);
    g_autofree char *text = g_utf8_make_valid(value, -1);
    g_ptr_array_add(((Cli *)data)->owners,
                    g_strconcat(g_str_equal(flag, "--mine") ? "+" : "-", text, NULL));
    return TRUE;
}

static gboolean take_server(const char *flag, const char *value, void *data, GError **error)
{
    HlStoreKind kind = g_str_equal(flag, "--debuginfod")    ? HL_STORE_DEBUGINFOD
                       : g_str_equal(flag, "--source-host") ? HL_STORE_SOURCE
                                                            : HL_STORE_MICROSOFT;
    bool is_microsofts = kind == HL_STORE_MICROSOFT && g_str_equal(value, "microsoft");
    return hl_servers_add(((Cli *)data)->servers, kind, is_microsofts ? HL_MICROSOFT_SERVER : value,
                          error);
}

static gboolean take_format(const char *flag, const char *value, void *data, GError **error)
{
    static const char *const names[] = {"text", "json", "csv", "markdown", "html"};
    Cli *cli = data;
    bool is_for_page = cli->view && cli->served && g_str_equal(value, "grid");
    bool is_workbook = g_str_equal(value, "xlsx");
    if (is_workbook && (!cli->view || cli->is_tool_call))
        return cli_fail_usage(error, _("The format xlsx is for writing a view’s table to a file."));
    cli->grid_format = is_for_page ? CLI_GRID_FOR_PAGE : is_workbook ? CLI_GRID_XLSX : CLI_NO_GRID;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(cli->grid_format ? "json" : value, names[i])) {
            cli->format = (HlTableFormat)i;
            return TRUE;
        }
    }
    return cli_fail_usage(
        error, _("There is no format “%s”. Use text, json, csv, markdown, html or xlsx."), value);
}

static gboolean take_limit(const char *flag, const char *value, void *data, GError **error)
{
    guint64 limit = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 0, UINT32_MAX, &limit, NULL))
        return cli_fail_usage(error, _("--limit takes a number of rows, or 0 for all, not “%s”."),
                              value);
    ((Cli *)data)->limit = limit > 0 ? (uint32_t)limit : UINT32_MAX;
    return TRUE;
}

static gboolean take_depth(const char *flag, const char *value, void *data, GError **error)
{
    guint64 depth = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 0, INT32_MAX, &depth, NULL))
        return cli_fail_usage(error, _("--depth takes a number of levels, or 0 for all, not “%s”."),
                              value);
    ((Cli *)data)->depth = depth > 0 ? (uint32_t)depth : UINT32_MAX;
    return TRUE;
}

static gboolean take_under(const char *flag, const char *value, void *data, GError **error)
{
    GArray *under = g_array_set_size(((Cli *)data)->under, 0);
    g_auto(GStrv) words = g_strsplit(value, ".", -1);
    for (char **word = words; *word; word++) {
        guint64 row = 0;
        if (!g_ascii_string_to_unsigned(*word, 10, 0, INT32_MAX, &row, NULL))
            return cli_fail_usage(
                error, _("--under takes row numbers joined by dots, such as 0.2, not “%s”."),
                value);
        g_array_append_vals(under, &(uint32_t){(uint32_t)row}, 1);
    }
    return TRUE;
}

static gboolean take_min_percent(const char *flag, const char *value, void *data, GError **error)
{
    char *end = NULL;
    double percent = ((Cli *)data)->min_percent = g_ascii_strtod(value, &end);
    return (end > value && !*end && percent >= 0 && percent <= 100) ||
           cli_fail_usage(error, _("--min-percent takes a number from 0 to 100, not “%s”."), value);
}

static gboolean take_budget(const char *flag, const char *value, void *data, GError **error)
{
    Cli *cli = data;
    char *end = NULL;
    cli->has_budget = true;
    cli->budget_percent = g_ascii_strtod(value, &end);
    return (end > value && !end[*end == '%'] && cli->budget_percent >= 0 &&
            cli->budget_percent <= 1e9) ||
           cli_fail_usage(error, _("--fail-above takes a percentage, not “%s”."), value);
}

static gboolean take_search(const char *flag, const char *value, void *data, GError **error)
{
    Cli *cli = data;
    g_free(cli->search);
    cli->search = g_utf8_make_valid(value, -1);
    return TRUE;
}

/* Values are taken as file names are, unconverted, so that UTF-8 also passes in the C locale. */
#define CALLBACK_FLAG(name, function, help, value)                                                 \
    {                                                                                              \
        name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, function, help, value              \
    }

static void add_entries(GArray *table, const GOptionEntry *entries)
{
    for (; entries->long_name; entries++)
        g_array_append_vals(table, entries, 1);
}

/* A request to `serve` may give these, so none may name a file. */
static void add_query_flags(Cli *cli, GArray *table)
{
    const GOptionEntry entries[] = {
        {"metric", 0, 0, G_OPTION_ARG_FILENAME, &cli->metric,
         _("What to weigh samples by (default: CPU time)"), _("NAME")},
        {"count", 0, 0, G_OPTION_ARG_NONE, &cli->count, _("Weigh each sample as 1"), NULL},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, &cli->function, _("Select a function"),
         _("NAME")},
        CALLBACK_FLAG("search", take_search,
                      _("Highlight or list the functions whose names hold this"), _("TEXT")),
        {"baseline-from", 0, 0, G_OPTION_ARG_FILENAME, &cli->baseline_from,
         _("Compare with the same trace from this time on"), _("TIME")},
        {"baseline-to", 0, 0, G_OPTION_ARG_FILENAME, &cli->baseline_to,
         _("Compare with the same trace before this time"), _("TIME")},
        CALLBACK_FLAG("slow-frames", take_step, _("Compare the slowest frames with typical ones"),
                      _("MARKER")),
        {"scale", 0, 0, G_OPTION_ARG_FILENAME, &cli->scale,
         _("Compare as absolute weights, by share or by rate"), "absolute|share|rate"},
        G_OPTION_ENTRY_NULL,
    };
    add_entries(table, entries);
}

/* These count once, as the trace is read. No request may give them. */
static void add_loading_flags(Cli *cli, GArray *table)
{
    const GOptionEntry entries[] = {
        {"symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->symbol_folders,
         _("Look for binaries and debug files here too"), _("FOLDER")},
        {"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &cli->sysroot,
         _("Look for the recorded paths under this folder first"), _("FOLDER")},
        {"source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->source_map,
         _("Look for source files that were under FROM under TO"), _("FROM=TO")},
        CALLBACK_FLAG("symbol-server", take_server,
                      _("Download Windows symbols from this server, or from “microsoft”"),
                      _("URL")),
        CALLBACK_FLAG("debuginfod", take_server, _("Download Linux symbols from this server"),
                      _("URL")),
        CALLBACK_FLAG("source-host", take_server,
                      _("Download source files that a PDB places at this host"), _("URL")),
        {"import-option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->import_options,
         _("Set one of the importer’s options"), _("KEY=VALUE")},
        CALLBACK_FLAG("mine", take_owner,
                      _("Count this folder, namespace or module as your own code"), _("TEXT")),
        CALLBACK_FLAG("not-mine", take_owner, _("Count it as a library’s"), _("TEXT")),
        {"no-symbols", 0, 0, G_OPTION_ARG_NONE, &cli->no_symbols, _("Open no binary or debug file"),
         NULL},
        {"no-inlines", 0, 0, G_OPTION_ARG_NONE, &cli->no_inlines,
         _("Charge inlined code to the function that holds it"), NULL},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->baselines,
         _("Compare with this file; repeat it for several runs"), _("FILE")},
        {"ignore-saved-steps", 0, 0, G_OPTION_ARG_NONE, &cli->ignores_saved_steps,
         _("Start without a saved profile’s filter, marks and metric"), NULL},
        G_OPTION_ENTRY_NULL,
    };
    add_entries(table, entries);
}

static void add_step_flags(GArray *table)
{
    const GOptionEntry entries[] = {
        CALLBACK_FLAG("pid", take_step, _("Keep the process with this id"), "N"),
        CALLBACK_FLAG("process", take_step, _("Keep the processes with this name"), _("NAME")),
        CALLBACK_FLAG("tid", take_step, _("Keep the thread with this id"), "N"),
        CALLBACK_FLAG("thread", take_step, _("Keep the threads with this name"), _("NAME")),
        CALLBACK_FLAG("hide-pid", take_step, _("Drop the process with this id"), "N"),
        CALLBACK_FLAG("hide-process", take_step, _("Drop the processes with this name"), _("NAME")),
        CALLBACK_FLAG("hide-tid", take_step, _("Drop the thread with this id"), "N"),
        CALLBACK_FLAG("hide-thread", take_step, _("Drop the threads with this name"), _("NAME")),
        CALLBACK_FLAG("cpu", take_step, _("Keep samples taken on these processors"), "N,N"),
        CALLBACK_FLAG("label", take_step, _("Keep samples with this label"), _("KEY=VALUE")),
        CALLBACK_FLAG("hide-label", take_step, _("Drop samples with this label"), _("KEY=VALUE")),
        CALLBACK_FLAG("from", take_step, _("Keep samples from this time on, such as 1.5s or 200ms"),
                      _("TIME")),
        CALLBACK_FLAG("to", take_step, _("Keep samples before this time"), _("TIME")),
        CALLBACK_FLAG("during", take_step, _("Keep the time of the markers with this name"),
                      _("MARKER")),
        CALLBACK_FLAG("path-of", take_step, _("Keep what lies on this thread’s critical path"),
                      _("THREAD")),
        CALLBACK_FLAG("slowest", take_step, _("Keep the slowest twentieth of these frames"),
                      _("MARKER")),
        CALLBACK_FLAG("include", take_step, _("Keep stacks with a matching frame"), _("PATTERN")),
        CALLBACK_FLAG("exclude", take_step, _("Drop stacks with a matching frame"), _("PATTERN")),
        CALLBACK_FLAG("self", take_step, _("Keep samples in a matching function’s own code"),
                      _("PATTERN")),
        CALLBACK_FLAG("focus", take_step, _("Start each stack at its outermost match"),
                      _("PATTERN")),
        CALLBACK_FLAG("focus-path", take_step,
                      _("Start at the end of this call path, a pattern for each call"),
                      _("PATTERNS")),
        CALLBACK_FLAG("fold", take_step,
                      _("Give matching frames’ time and callees to their callers"), _("PATTERN")),
        CALLBACK_FLAG("collapse", take_step, _("Make everything below a match its self time"),
                      _("PATTERN")),
        {"collapse-recursion", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_step,
         _("Merge equal neighboring frames"), NULL},
        {"merge-templates", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take_step,
         _("Make one function of all instances of each template"), NULL},
        CALLBACK_FLAG("group", take_step, _("Rename matching frames; => keeps their entry points"),
                      _("PATTERN->NAME")),
        CALLBACK_FLAG("fold-under", take_step, _("Fold functions with less than this share"),
                      _("PERCENT")),
        CALLBACK_FLAG("preset", take_step, _("just-my-code, group-by-module or hide-kernel"),
                      _("NAME")),
        CALLBACK_FLAG("mark", take_step,
                      _("Color matching functions in pictures, as in red:malloc"),
                      _("COLOR:PATTERN")),
        G_OPTION_ENTRY_NULL,
    };
    add_entries(table, entries);
}

static void add_table_flags(GArray *table)
{
    const GOptionEntry entries[] = {
        CALLBACK_FLAG("format", take_format, _("text, json, csv, markdown, html or xlsx"),
                      _("FORMAT")),
        CALLBACK_FLAG("limit", take_limit,
                      _("Print this many rows (default: 30 as text, else all)"), "N"),
        CALLBACK_FLAG("depth", take_depth, _("Print this many levels of a tree, or 0 for all"),
                      "N"),
        CALLBACK_FLAG("under", take_under, _("Print the rows under this row of a tree, as in 0.2"),
                      _("ROW")),
        CALLBACK_FLAG("min-percent", take_min_percent,
                      _("Leave out rows whose total is less than this share"), _("PERCENT")),
        G_OPTION_ENTRY_NULL,
    };
    add_entries(table, entries);
}

static void add_picture_flags(Cli *cli, GArray *table)
{
    const GOptionEntry entries[] = {
        {"size", 0, 0, G_OPTION_ARG_FILENAME, &cli->size, _("In pixels (default: 1600x900)"),
         _("WxH")},
        {"dark", 0, 0, G_OPTION_ARG_NONE, &cli->dark, _("Use the dark colours"), NULL},
        G_OPTION_ENTRY_NULL,
    };
    add_entries(table, entries);
}

static void add_report_flags(Cli *cli, GArray *table)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &cli->output, _("A .html, .md or .xlsx file"),
         _("FILE")},
        {"notes", 0, 0, G_OPTION_ARG_FILENAME, &cli->notes,
         _("Your notes, in place of a saved profile’s"), _("TEXT")},
        {"list", 0, 0, G_OPTION_ARG_NONE, &cli->only_lists,
         _("Write nothing, but list the private text that it would hold"), NULL},
        {"no-paths", 0, 0, G_OPTION_ARG_NONE, &cli->no_paths, _("Leave out the folders of paths"),
         NULL},
        {"no-command-lines", 0, 0, G_OPTION_ARG_NONE, &cli->no_command_lines,
         _("Leave out command lines"), NULL},
        {"no-source", 0, 0, G_OPTION_ARG_NONE, &cli->no_source, _("Leave out source code"), NULL},
        {"no-code", 0, 0, G_OPTION_ARG_NONE, &cli->no_code, _("Leave out machine code"), NULL},
        {"no-marker-text", 0, 0, G_OPTION_ARG_NONE, &cli->no_marker_text,
         _("Leave out the text of markers"), NULL},
        G_OPTION_ENTRY_NULL,
    };
    add_entries(table, entries);
}

static void add_output_flags(Cli *cli, CliFlags flags, GArray *table, char **view_id)
{
    const GOptionEntry rendering[] = {
        {"view", 0, 0, G_OPTION_ARG_FILENAME, view_id, _("The view to draw (default: flame-graph)"),
         _("ID")},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &cli->output, _("A .png, .svg or .pdf file"),
         _("FILE")},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry converting[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &cli->output,
         _("The file to write, or - for standard output"), _("FILE")},
        {"as", 0, 0, G_OPTION_ARG_FILENAME, &cli->exporter,
         _("Its format (default: by the file’s ending)"), _("FORMAT")},
        {"option", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->options,
         _("Set one of the exporter’s options"), _("KEY=VALUE")},
        {"no-source", 0, 0, G_OPTION_ARG_NONE, &cli->no_source,
         _("Leave out the source files that a saved profile holds"), NULL},
        {"with-source", 0, 0, G_OPTION_ARG_NONE, &cli->with_source,
         _("Put the source files into a .hotloupe file"), NULL},
        {"no-code", 0, 0, G_OPTION_ARG_NONE, &cli->no_code,
         _("Leave machine code out of a .hotloupe file"), NULL},
        {"notes", 0, 0, G_OPTION_ARG_FILENAME, &cli->notes, _("Your notes, for a .hotloupe file"),
         _("TEXT")},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry serving[] = {
        {"port", 0, 0, G_OPTION_ARG_INT, &cli->port,
         _("The port to listen on (default: a free one)"), "N"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry keeping[] = {
        {"memory-limit", 0, 0, G_OPTION_ARG_INT, &cli->memory_limit_mb,
         _("Keep recent traces open in this much memory (default: 2000)"), _("MB")},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry gating[] = {
        CALLBACK_FLAG("fail-above", take_budget,
                      _("Exit with 3 if a significant regression exceeds this share of the total"),
                      _("PERCENT")),
        G_OPTION_ENTRY_NULL,
    };
    if (flags & CLI_PRINTS_TABLE)
        add_table_flags(table);
    if ((flags & CLI_PRINTS_TABLE) && cli_is_comparing(cli))
        add_entries(table, gating);
    if (flags & CLI_RENDERS) {
        add_entries(table, rendering);
        add_picture_flags(cli, table);
    }
    if (flags & CLI_CONVERTS)
        add_entries(table, converting);
    if (flags & CLI_REPORTS)
        add_report_flags(cli, table);
    if (flags & CLI_SERVES)
        add_entries(table, serving);
    if (flags & (CLI_SERVES | CLI_ASSISTS))
        add_entries(table, keeping);
}

/* This list never grows: a flag that is not on it yields to a view's option of the same name. */
bool cli_is_reserved_flag(const char *key)
{
    static const char *const flags[] = {"baseline",
                                        "baseline-from",
                                        "baseline-to",
                                        "collapse",
                                        "collapse-recursion",
                                        "count",
                                        "cpu",
                                        "dark",
                                        "debuginfod",
                                        "depth",
                                        "during",
                                        "exclude",
                                        "focus",
                                        "focus-path",
                                        "fold",
                                        "fold-under",
                                        "format",
                                        "from",
                                        "function",
                                        "group",
                                        "help",
                                        "hide-pid",
                                        "hide-process",
                                        "hide-thread",
                                        "hide-tid",
                                        "ignore-saved-steps",
                                        "include",
                                        "limit",
                                        "mark",
                                        "metric",
                                        "min-percent",
                                        "no-inlines",
                                        "no-symbols",
                                        "output",
                                        "pid",
                                        "preset",
                                        "process",
                                        "scale",
                                        "search",
                                        "self",
                                        "size",
                                        "slow-frames",
                                        "slowest",
                                        "source-map",
                                        "symbol-server",
                                        "symbols",
                                        "sysroot",
                                        "thread",
                                        "tid",
                                        "to",
                                        "under",
                                        "view",
                                        NULL};
    return g_strv_contains(flags, key);
}

static guint find_flag(const GArray *table, const char *name)
{
    guint index = 0;
    while (index < table->len &&
           !g_str_equal(g_array_index(table, GOptionEntry, index).long_name, name))
        index++;
    return index;
}

static void add_view_flags(const HlComponent *view, bool is_request, GArray *table)
{
    g_autoptr(GArray) options = hl_component_list_options(view);
    for (guint i = 0; i < options->len; i++) {
        const HlOption *option = &g_array_index(options, HlOption, i);
        guint taken = find_flag(table, option->key);
        if ((is_request && !hl_option_is_served(option)) ||
            (taken < table->len && cli_is_reserved_flag(option->key)))
            continue;
        if (taken < table->len)
            g_array_remove_index(table, taken);
        GOptionEntry entries[] = {
            CALLBACK_FLAG(option->key, take_view_option,
                          hl_plugin_translate(view->plugin, option->label), _("VALUE")),
            G_OPTION_ENTRY_NULL,
        };
        if (option->type == HL_OPTION_SWITCH) {
            entries[0].flags = G_OPTION_FLAG_NO_ARG;
            entries[0].arg_description = NULL;
        }
        add_entries(table, entries);
    }
}

const char *cli_peek_flag(GStrv arguments, const char *flag)
{
    const char *value = NULL;
    for (char **word = arguments; *word; word++) {
        if (g_str_has_prefix(*word, flag) && (*word)[strlen(flag)] == '=')
            value = *word + strlen(flag) + 1;
        else if (g_str_equal(*word, flag) && word[1])
            value = word[1];
    }
    return value;
}

/* `render` takes its view's flags, so the view must be known before they are parsed. */
static bool find_rendered_view(Cli *cli, GStrv arguments, GError **error)
{
    const char *given = cli_peek_flag(arguments, "--view");
    const char *id = given ? given : "flame-graph";
    cli->view = hl_registry_find(cli->registry, HL_COMPONENT_VIEW, id);
    return cli->view ||
           cli_fail_usage(error, _("There is no view “%s”. See hotloupe-cli --help."), id);
}

static GArray *start_parsing(Cli *cli)
{
    cli->steps = cli_parameters_new();
    cli->depth = HL_USUAL_DEPTH;
    cli->under = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    cli->servers = hl_servers_new();
    cli->owners = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    cli->view_options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
}

static bool parse(Cli *cli, GOptionContext *context, const GArray *table, GStrv *arguments,
                  GError **error)
{
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, cli, NULL);
    g_option_group_add_entries(group, (const void *)table->data);
    g_option_context_set_main_group(context, group);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, arguments, &cause))
        return cli_fail_usage(error, "%s", cause->message);
    if (cli->limit == 0)
        cli->limit = cli_is_brief(cli) ? TEXT_ROWS : UINT32_MAX;
    if (cli_is_brief(cli) &&
        cli_is_comparing(cli)) /* or the limit would hide all that got faster */
        take_view_option("--significant-first", NULL, cli, NULL);
    bool is_for_programs =
        !cli->grid_format && (cli->format == HL_FORMAT_JSON || cli->format == HL_FORMAT_CSV);
    if (is_for_programs && cli_is_comparing(cli) &&
        !g_hash_table_contains(cli->view_options, "order"))
        take_view_option("--order", "increase", cli, NULL);
    return cli_check_steps(cli, error) && cli_check_baseline(cli, error);
}

static bool is_switch(const GOptionEntry *flag)
{
    return flag->arg == G_OPTION_ARG_NONE || (flag->flags & G_OPTION_FLAG_NO_ARG);
}

const char *cli_flag_get_type(const GOptionEntry *flag)
{
    return is_switch(flag)                                       ? "boolean"
           : g_strcmp0(flag->arg_description, "N") == 0          ? "integer"
           : g_strcmp0(flag->arg_description, _("PERCENT")) == 0 ? "number"
                                                                 : "string";
}

/* Turns it into a flag, if the table has its key. */
static bool add_parameter(const Cli *cli, const GArray *table, const CliParameter *parameter,
                          GStrvBuilder *words, GError **error)
{
    const char *key = parameter->flag;
    const char *value = parameter->value;
    const GOptionEntry *entry = &g_array_index(table, GOptionEntry, find_flag(table, key));
    if (!entry->long_name)
        return cli_fail_usage(error,
                              cli->is_tool_call ? _("This tool takes no argument “%s”.")
                                                : _("This route takes no option “%s”."),
                              key);

    if (is_switch(entry) && g_strv_contains((const char *const[]){"false", "0", NULL}, value))
        return true;
    if (is_switch(entry) && !g_strv_contains((const char *const[]){"", "true", "1", NULL}, value))
        return cli_fail_usage(error, _("The option “%s” cannot be “%s”. It takes: %s."), key, value,
                              "true, false");
    g_autofree char *word = g_strconcat("--", key, is_switch(entry) ? NULL : "=", value, NULL);
    g_strv_builder_add(words, word);
    return true;
}

static void add_request_flags(Cli *cli, const HlComponent *view, bool is_picture, GArray *table)
{
    if (is_picture)
        add_picture_flags(cli, table);
    else
        add_table_flags(table);
    add_query_flags(cli, table);
    add_step_flags(table);
    if (view)
        add_view_flags(view, true, table);
}

GArray *cli_list_request_flags(const HlComponent *view, bool is_picture)
{
    static Cli unwritten;
    GArray *table = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    add_request_flags(&unwritten, view, is_picture, table);
    return table;
}

bool cli_parse_request(Cli *cli, bool is_picture, const GPtrArray *parameters, GError **error)
{
    g_autoptr(GArray) table = start_parsing(cli);
    cli->format = HL_FORMAT_JSON;
    add_request_flags(cli, cli->view, is_picture, table);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, cli->command);
    if (parameters->len > MAX_PARAMETERS)
        return cli_fail_usage(error, _("The request has more than %d options, which is the limit."),
                              MAX_PARAMETERS);
    for (guint i = 0; i < parameters->len; i++) {
        if (!add_parameter(cli, table, parameters->pdata[i], words, error))
            return false;
    }
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE); /* which would end the process */
    return parse(cli, context, table, &arguments, error);
}

bool cli_parse(Cli *cli, CliFlags flags, const char *operands, const char *summary,
               GStrv *arguments, GError **error)
{
    g_autoptr(GArray) table = start_parsing(cli);
    if ((flags & CLI_RENDERS) && !find_rendered_view(cli, *arguments, error))
        return false;

    g_autofree char *view_id = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->operands, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry setting[] = {
        CALLBACK_FLAG("option", take_view_setting, _("Set one of the view’s options by its key"),
                      _("KEY=VALUE")),
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry trying[] = {
        {"timeout", 0, 0, G_OPTION_ARG_INT, &cli->timeout,
         _("For check: the time limit of each case (default: 30)"), _("SECONDS")},
        G_OPTION_ENTRY_NULL,
    };
    add_output_flags(cli, flags, table, &view_id);
    if (flags & CLI_TRIES_PLUGINS)
        add_entries(table, trying);
    if (flags & CLI_READS_TRACE) {
        add_query_flags(cli, table);
        add_loading_flags(cli, table);
        add_step_flags(table);
    }
    if (cli->view) {
        add_entries(table, setting);
        add_view_flags(cli->view, false, table);
    }
    add_entries(table, rest);

    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_option_context_set_summary(context, summary);
    if (!parse(cli, context, table, arguments, error))
        return false;
    if (flags & CLI_ASSISTS) /* which takes any operands, and only the servers that flags name */
        return true;
    hl_servers_add_from_environment(cli->servers);
    if ((flags & CLI_READS_TRACE) && (!cli->operands || (cli->operands[1] && !cli->baselines)))
        return cli_fail_usage(error, _("“%s” takes one trace file."), cli->command);
    if ((flags & (CLI_RENDERS | CLI_CONVERTS | CLI_REPORTS)) && !cli->output && !cli->only_lists)
        return cli_fail_usage(error, _("“%s” needs a file to write: add -o FILE."), cli->command);
    return true;
}

void cli_clear(Cli *cli)
{
    g_clear_pointer(&cli->steps, g_ptr_array_unref);
    g_clear_pointer(&cli->view_options, g_hash_table_unref);
    g_clear_pointer(&cli->servers, g_ptr_array_unref);
    g_clear_pointer(&cli->owners, g_ptr_array_unref);
    g_clear_pointer(&cli->under, g_array_unref);
    g_clear_pointer(&cli->baseline_runs, g_ptr_array_unref);
    g_free(cli->search);
    g_strfreev(cli->options);
    g_strfreev(cli->import_options);
    g_strfreev(cli->operands);
    g_strfreev(cli->symbol_folders);
    g_strfreev(cli->source_map);
    g_free(cli->sysroot);
    g_free(cli->metric);
    g_free(cli->function);
    g_free(cli->output);
    g_free(cli->exporter);
    g_free(cli->notes);
    g_strfreev(cli->baselines);
    g_free(cli->baseline_from);
    g_free(cli->baseline_to);
    g_free(cli->scale);
    g_free(cli->size);
}
