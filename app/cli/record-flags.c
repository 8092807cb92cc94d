/* See record-flags.h. */
#include "record-flags.h"
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe-host/query.h>

static gboolean take_time(const char *flag, const char *value, void *data, GError **error)
{
    RecordOptions *options = data;
    bool is_delay = g_str_equal(flag, "--delay");
    int64_t *time_ns = is_delay                          ? &options->delay_ns
                       : g_str_equal(flag, "--duration") ? &options->duration_ns
                                                         : &options->keep_ns;
    return (hl_parse_time(value, time_ns) && *time_ns >= (is_delay ? 0 : 1)) ||
           cli_fail_usage(error,
                          _("--%s takes a time with its unit, such as 1.5s or 200ms, not “%s”."),
                          flag + 2, value);
}

static gboolean take_switch(const char *flag, const char *value, void *data, GError **error)
{
    RecordOptions *options = data;
    options->is_paused |= g_str_equal(flag, "--paused");
    options->is_system_wide |= g_str_equal(flag, "--system");
    options->hides_output |= g_str_equal(flag, "--hide-output");
    options->waits_for_children |= g_str_equal(flag, "--wait-for-children");
    return TRUE;
}

/* --- The recorder's options --- */

static char *spell_choices(const HlOption *option)
{
    g_autoptr(HlChoices) choices = hl_option_list_choices(option, NULL);
    char *text = g_strdup(choices->values->len > 0 ? choices->values->pdata[0] : "");
    for (guint i = 1; i < choices->values->len; i++) {
        g_autofree char *before = text;
        text = g_strdup_printf(i + 1 < choices->values->len ? "%s, %s" : _("%s or %s"), before,
                               (char *)choices->values->pdata[i]);
    }
    return text;
}

static bool set_option(RecordOptions *options, const char *key, const char *value, GError **error)
{
    g_autofree char *text = g_utf8_make_valid(value ? value : "true", -1);
    HlOptions *changed = hl_options_change(options->values, NULL, key, text, error);
    if (changed) {
        hl_options_unref(options->values);
        options->values = changed;
    }
    return changed != NULL;
}

static gboolean take_setting(const char *flag, const char *value, void *data, GError **error)
{
    const RecordOptions *options = data;
    g_autofree char *setting = g_utf8_make_valid(value, -1);
    g_auto(GStrv) pair = g_strsplit(setting, "=", 2);
    /* Without a recorder, the lack of one is what the user is told. */
    return !options->recorder ||
           set_option(data, pair[0] ? pair[0] : "", pair[0] ? pair[1] : NULL, error);
}

/* A wrong number or choice is refused in terms of its flag. Repeated texts are joined by commas. */
static gboolean take_option(const char *flag, const char *value, void *data, GError **error)
{
    RecordOptions *options = data;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) declared = hl_component_list_options(options->recorder);
    const HlOption *option = (const void *)declared->data;
    while (!g_str_equal(option->key, flag + 2))
        option++;
    const char *earlier = hl_options_get_text(options->values, option->key);
    bool is_repeated =
        option->type == HL_OPTION_TEXT && *earlier && g_strcmp0(earlier, option->initial) != 0;
    g_autofree char *joined = is_repeated ? g_strjoin(",", earlier, value, NULL) : NULL;
    if (set_option(options, option->key, joined ? joined : value, &cause))
        return TRUE;
    if (!option->check && option->type == HL_OPTION_NUMBER && option->is_whole)
        return cli_fail_usage(error, _("%s takes a number from %.0f to %.0f, not “%s”."), flag,
                              option->smallest, option->largest, value);
    if (!option->check && option->type == HL_OPTION_CHOICE) {
        g_autofree char *choices = spell_choices(option);
        return cli_fail_usage(error, _("%s takes %s, not “%s”."), flag, choices, value);
    }
    return cli_fail_usage(error, "%s", cause->message);
}

static char *describe_option(const HlPlugin *plugin, const HlOption *option)
{
    GString *help = g_string_new(hl_plugin_translate(plugin, option->label));
    if (option->type == HL_OPTION_CHOICE) {
        g_autofree char *choices = spell_choices(option);
        g_string_append_printf(help, ": %s", choices);
    }
    if (option->description)
        g_string_append_printf(help, ". %s", hl_plugin_translate(plugin, option->description));
    if (option->initial && *option->initial && option->type != HL_OPTION_SWITCH)
        g_string_append_printf(help, _(" (default: %s)"), option->initial);
    return g_string_free(help, FALSE);
}

static bool is_own_flag(const GOptionEntry *own, const char *key)
{
    while (own->long_name && !g_str_equal(own->long_name, key))
        own++;
    return own->long_name || g_str_equal(key, "help");
}

/* An option whose key is one of the `own` flags is left to --option. `texts` keeps the help. */
static void add_recorder_flags(GOptionGroup *group, const HlComponent *recorder,
                               const GOptionEntry *own, GPtrArray *texts)
{
    g_autoptr(GArray) declared = hl_component_list_options(recorder);
    for (guint i = 0; i < declared->len; i++) {
        const HlOption *option = &g_array_index(declared, HlOption, i);
        if (is_own_flag(own, option->key))
            continue;
        bool is_switch = option->type == HL_OPTION_SWITCH;
        char *help = describe_option(recorder->plugin, option);
        g_ptr_array_add(texts, help);
        const GOptionEntry entries[] = {
            {option->key, 0, is_switch ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME,
             G_OPTION_ARG_CALLBACK, take_option, help,
             is_switch                          ? NULL
             : option->type == HL_OPTION_NUMBER ? "N"
                                                : _("VALUE")},
            G_OPTION_ENTRY_NULL,
        };
        g_option_group_add_entries(group, entries);
    }
}

/* --- Parsing --- */

/* The recorder must be known before the flags can be parsed. If there is none at all, this passes,
 * so that --help still works. */
static bool choose_recorder(const HlRegistry *registry, RecordOptions *options, GStrv words,
                            GError **error)
{
    const char *id = cli_peek_flag(words, "--recorder");
    bool is_for_memory = g_strv_contains((const char *const *)words, "--memory");
    if (is_for_memory && id)
        return cli_fail_usage(error, _("--memory picks a recorder, so leave out --recorder."));
    options->recorder = id              ? hl_registry_find(registry, HL_COMPONENT_RECORDER, id)
                        : is_for_memory ? record_find_memory_recorder(registry, error)
                                        : record_find_default_recorder(registry, NULL);
    if (is_for_memory && !options->recorder)
        return false;
    if (options->recorder)
        options->values = hl_options_new(options->recorder);
    return options->recorder || !id ||
           cli_fail_usage(error, _("There is no recorder “%s”. See hotloupe-cli plugins."), id);
}

static bool parse_flags(const HlRegistry *registry, RecordOptions *options, RecordServing *serving,
                        GStrv *words, GError **error)
{
    g_autofree char *recorder_id = NULL;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    const GOptionArg callback = G_OPTION_ARG_CALLBACK;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
         _("The file to write (default: a .hotloupe file named after the program and the time)"),
         _("FILE")},
        {"delay", 0, 0, callback, take_time, _("Begin after this time, such as 1.5s or 200ms"),
         _("TIME")},
        {"duration", 0, 0, callback, take_time, _("Stop after recording for this time"), _("TIME")},
        {"keep-last", 0, 0, callback, take_time, _("Keep only this much of the recording’s end"),
         _("TIME")},
        {"env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->environment,
         _("Set an environment variable for the command; can be repeated"), _("NAME=VALUE")},
        {"paused", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch, _("Begin when a key is pressed"),
         NULL},
        {"system", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch, _("Record the whole system"),
         NULL},
        {"memory", 0, 0, G_OPTION_ARG_NONE, &(gboolean){FALSE},
         _("Record allocations, and not time"), NULL},
        {"wait-for-children", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch,
         _("Go on until all that the command started has ended"), NULL},
        {"hide-output", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch,
         _("Discard what the command prints"), NULL},
#ifdef HL_HAVE_HTTP
        {"serve", 0, 0, G_OPTION_ARG_NONE, &serving->is_wanted,
         _("Show the recording on a page while it runs, and the trace after that"), NULL},
        {"port", 0, 0, G_OPTION_ARG_INT, &serving->port,
         _("For --serve: the port (default: a free one)"), "N"},
#endif
        {"recorder", 0, 0, G_OPTION_ARG_FILENAME, &recorder_id,
         _("Record with this recorder (default: the bundled one)"), _("ID")},
        {"option", 0, G_OPTION_FLAG_FILENAME, callback, take_setting,
         _("Set one of the recorder’s options by its key"), _("KEY=VALUE")},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(_("[PID | -- COMMAND…]"));
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options, NULL);
    g_option_group_add_entries(group, entries);
    if (options->recorder)
        add_recorder_flags(group, options->recorder, entries, texts);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, _("Records a command, a process or the whole system"));
    g_autoptr(GError) cause = NULL;
    bool is_parsed = g_option_context_parse_strv(context, words, &cause);
    if (!options->recorder)
        return record_find_default_recorder(registry, error) != NULL;
    return is_parsed || cli_fail_usage(error, "%s", cause->message);
}

bool cli_parse_record_flags(const HlRegistry *registry, RecordOptions *options,
                            RecordServing *serving, GStrv arguments, GError **error)
{
    g_auto(GStrv) words = g_new0(char *, g_strv_length(arguments) + 1);
    size_t count = 0;
    for (; arguments[count] && !g_str_equal(arguments[count], "--"); count++)
        words[count] = g_strdup(arguments[count]);
    if (arguments[count] && arguments[count + 1])
        options->command = g_strdupv(arguments + count + 1);
    if (!choose_recorder(registry, options, words, error) ||
        !parse_flags(registry, options, serving, &words, error))
        return false;

    gint64 pid = 0;
    if (words[1] && !g_ascii_string_to_signed(words[1], 10, 1, G_MAXINT32, &pid, NULL))
        return cli_fail_usage(
            error, _("“%s” is no process id. A command comes after --, as in: record -- %s"),
            words[1], words[1]);
    options->pid = (int)pid;
    if (pid ? words[2] || options->command : !options->command && !options->is_system_wide)
        return cli_fail_usage(
            error, _("“record” takes one process id, or -- and a command, or --system."));
    if (options->waits_for_children && !options->command)
        return cli_fail_usage(error, _("--wait-for-children needs a command."));
    if (serving->port != 0 && !serving->is_wanted)
        return cli_fail_usage(error, _("--port needs --serve."));
    if (options->environment && !options->command)
        return cli_fail_usage(error, _("--env needs a command."));
    g_autoptr(GError) cause = NULL;
    if (!record_check_environment(options->environment, &cause))
        return cli_fail_usage(error, "%s", cause->message);
    if (options->output && (!*options->output || g_str_equal(options->output, "-")))
        return cli_fail_usage(error, _("“record” writes to a file, so -o needs a name."));
    return true;
}
