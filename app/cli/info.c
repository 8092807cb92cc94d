/* The command `info`, which describes a trace. */
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe-host/saved.h>
#include <hotloupe/format.h>

static const HlSubject no_subject = {HL_SUBJECT_NONE, 0};

static HlTable *list_metrics(HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlTable *table = hl_table_new(NULL);
    hl_table_add_column(table, "name", _("Metric"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "samples", _("Samples"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "weight", _("Weight"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "unit", _("Unit"), HL_COLUMN_TEXT);
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        hl_table_add_row(table, no_subject);
        hl_table_add_text(table, metric->name);
        hl_table_add_number(table, metric->count);
        hl_table_add_number(table, metric->total_weight);
        hl_table_add_text(table, hl_unit_get_key(metric->unit));
    }
    return table;
}

static HlTable *list_processes(HlSnapshot *snapshot)
{
    g_autoptr(GArray) ranked = hl_snapshot_rank_tasks(snapshot, HL_STEP_PROCESSES);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "pid", _("PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "name", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "weight", hl_snapshot_get_metric_label(snapshot), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "parent_pid", _("Parent PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "start", _("Start"), HL_COLUMN_TIME);
    hl_table_add_column(table, "end", _("End"), HL_COLUMN_TIME);
    hl_table_add_column(table, "command_line", _("Command Line"), HL_COLUMN_TEXT);
    for (guint i = 0; i < ranked->len; i++) {
        const HlRankedTask *task = &g_array_index(ranked, HlRankedTask, i);
        const HlProcess *process =
            hl_profile_get_process(hl_snapshot_get_profile(snapshot), task->id);
        hl_table_add_row(table, no_subject);
        hl_table_add_number(table, process->pid);
        hl_table_add_text(table, process->name);
        hl_table_add_number(table, task->total);
        if (process->parent_pid < 0)
            hl_table_add_blank(table);
        else
            hl_table_add_number(table, process->parent_pid);
        hl_table_add_number(table, process->lifetime.start_ns);
        hl_table_add_number(table, process->lifetime.end_ns);
        hl_table_add_text(table, process->command_line);
    }
    return table;
}

/* Only modules that some stack passes through: a process maps many that never run. */
static HlTable *list_modules(HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autofree bool *is_used = g_new0(bool, hl_profile_count_modules(profile) + 1);
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++)
        is_used[MIN(hl_profile_get_frame(profile, id)->module, hl_profile_count_modules(profile))] =
            true;

    HlTable *table = hl_table_new(NULL);
    hl_table_add_column(table, "name", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "symbols", _("Symbols"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "path", _("Path"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "build_id", _("Build ID"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "debug_id", _("PDB ID"), HL_COLUMN_TEXT);
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        const HlModule *module = hl_profile_get_module(profile, id);
        HlSymbolState state = hl_symbols_get_state(hl_snapshot_get_symbols(snapshot), id);
        if (!is_used[id])
            continue;
        hl_table_add_row(table, no_subject);
        hl_table_add_text(table, module->name);
        hl_table_add_text(table, state == HL_SYMBOLS_LOADED     ? "loaded"
                                 : state == HL_SYMBOLS_MISMATCH ? "mismatch"
                                                                : "missing");
        hl_table_add_text(table, module->path);
        hl_table_add_text(table, module->build_id);
        hl_table_add_text(table, module->debug_id);
    }
    return table;
}

static HlTable *list_notes(HlSnapshot *snapshot)
{
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(snapshot);
    HlTable *table = hl_table_new(NULL);
    hl_table_add_column(table, "kind", _("Note"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "message", _("Message"), HL_COLUMN_TEXT);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *message = report_spell_note(notes->pdata[i]);
        hl_table_add_row(table, no_subject);
        hl_table_add_text(table, ((const HlNote *)notes->pdata[i])->kind);
        hl_table_add_text(table, message);
    }
    return table;
}

static void print_json_machine(const HlMachine *machine, GString *out)
{
    g_autofree char *start = hl_machine_dup_start(machine);
    const HlField texts[] = {{"started", start},
                             {"machine", machine->name},
                             {"system", machine->system},
                             {"processor", machine->processor},
                             {"time_zero_in", machine->origin_of}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_string_append_printf(out, ", \"%s\": %s", texts[i].key, texts[i].value ? "" : "null");
        if (texts[i].value)
            hl_append_escaped(out, HL_FORMAT_JSON, texts[i].value);
    }
    g_string_append_printf(
        out, machine->origin_of ? ", \"time_zero\": %" G_GINT64_FORMAT : ", \"time_zero\": null",
        -machine->origin_ns);
    g_string_append_printf(
        out, machine->n_processors ? ", \"processors\": %u" : ", \"processors\": null",
        machine->n_processors);
}

static void print_machine(const HlMachine *machine, HlTableFormat format, GString *out)
{
    g_auto(GStrv) facts = hl_machine_list_facts(machine);
    if (!*facts)
        return;
    g_autoptr(HlTable) table = hl_table_new(NULL);
    hl_table_add_column(table, "fact", _("Recording"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "value", _("Value"), HL_COLUMN_TEXT);
    for (char **fact = facts; *fact; fact += 2) {
        hl_table_add_row(table, no_subject);
        hl_table_add_text(table, fact[0]);
        hl_table_add_text(table, fact[1]);
    }
    hl_table_print(table, format, UINT32_MAX, g_string_append_c(out, '\n'));
}

static void print_summary(const HlProfile *profile, HlTableFormat format, GString *out)
{
    const struct {
        const char *key;
        const char *title;
        int64_t value;
    } facts[] = {
        {"duration", _("Duration (ns)"), hl_profile_get_duration(profile)},
        {"threads", _("Threads"), hl_profile_count_threads(profile)},
        {"markers", _("Markers"), hl_profile_count_markers(profile)},
        {"counters", _("Counters"), hl_profile_count_counters(profile)},
    };
    int64_t status = 0;
    bool has_status = hl_profile_get_exit_status(profile, &status);
    if (format == HL_FORMAT_JSON) {
        g_string_append_printf(out, "{\"format\": \"%s\"", hl_profile_get_format(profile));
        for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
            g_string_append_printf(out, ", \"%s\": %" G_GINT64_FORMAT, facts[i].key,
                                   facts[i].value);
        if (has_status)
            g_string_append_printf(out, ", \"exit_status\": %" G_GINT64_FORMAT, status);
        else
            g_string_append(out, ", \"exit_status\": null");
        print_json_machine(hl_profile_get_machine(profile), out);
        return;
    }
    g_autoptr(HlTable) table = hl_table_new(NULL);
    hl_table_add_column(table, "format", _("Format"), HL_COLUMN_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        hl_table_add_column(table, facts[i].key, facts[i].title, HL_COLUMN_COUNT);
    hl_table_add_column(table, "exit_status", _("Exit Status"), HL_COLUMN_INTEGER);
    hl_table_add_row(table, no_subject);
    hl_table_add_text(table, hl_profile_get_format(profile));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        hl_table_add_number(table, facts[i].value);
    if (has_status)
        hl_table_add_number(table, status);
    else
        hl_table_add_blank(table);
    hl_table_print(table, format, 1, out);
    print_machine(hl_profile_get_machine(profile), format, out);
}

static void print_user_notes(const HlProfile *profile, HlTableFormat format, GString *out)
{
    const HlSavedWork *work = hl_profile_get_saved_work(profile);
    if (!work || !*work->notes)
        return;
    if (format == HL_FORMAT_JSON) {
        hl_append_escaped(g_string_append(out, ",\n\"user_notes\": "), format, work->notes);
        return;
    }
    g_autoptr(HlTable) table = hl_table_new(NULL);
    hl_table_add_column(table, "user_notes", _("Saved Notes"), HL_COLUMN_TEXT);
    g_auto(GStrv) lines = g_strsplit(work->notes, "\n", -1);
    for (char **line = lines; *line; line++) {
        hl_table_add_row(table, no_subject);
        hl_table_add_text(table, *line);
    }
    hl_table_print(table, format, UINT32_MAX, g_string_append_c(out, '\n'));
}

bool cli_spell_info(const Cli *cli, GString *out, GError **error)
{
    static const struct {
        const char *key;
        HlTable *(*list)(HlSnapshot *snapshot);
        bool is_limited;
    } sections[] = {
        {"metrics", list_metrics, false},
        {"processes", list_processes, true},
        {"modules", list_modules, true},
        {"notes", list_notes, false},
    };
    g_autoptr(HlSnapshot) snapshot = cli_open_trace(cli, error);
    if (!snapshot)
        return false;
    bool is_json = cli->format == HL_FORMAT_JSON;
    print_summary(hl_snapshot_get_profile(snapshot), cli->format, out);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        g_autoptr(HlTable) table = sections[i].list(snapshot);
        if (is_json)
            g_string_append_printf(out, ",\n\"%s\": ", sections[i].key);
        else if (hl_table_count_rows(table) > 0)
            g_string_append_c(out, '\n');
        else
            continue;
        hl_table_print(table, cli->format, sections[i].is_limited ? cli->limit : UINT32_MAX, out);
        if (sections[i].is_limited)
            cli_mention_rest(cli, table, out);
    }
    print_user_notes(hl_snapshot_get_profile(snapshot), cli->format, out);
    g_autofree char *steps = cli->served && is_json ? cli_describe_server_steps(cli->served) : NULL;
    if (steps)
        hl_append_escaped(g_string_append(out, ",\n\"server_steps\": "), cli->format, steps);
    g_string_append(out, is_json ? "}\n" : "");
    return true;
}

bool cli_run_info(const Cli *cli, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    return cli_spell_info(cli, out, error) && cli_print(out, error);
}
