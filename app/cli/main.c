/* hotloupe-cli: picks the command, and turns its outcome into the exit status. */
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe-host/install.h>
#include <hotloupe-host/plugins.h>

#ifdef G_OS_WIN32
#include <windows.h>
#endif

enum {
    EXIT_DONE = 0,
    EXIT_BAD_INPUT = 1,
    EXIT_BAD_USAGE = 2,
    EXIT_OVER_BUDGET = 3,
    EXIT_COMMAND_FAILED = 4,
};

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    CliFlags flags;
    bool (*run)(const Cli *cli, GError **error);
} Command;

/* core/plugin/module.c keeps most of these names from views. The rest yield to a view of theirs. */
static const Command commands[] = {
    {"info", N_("FILE"), N_("What a trace holds, and what could mislead"),
     CLI_READS_TRACE | CLI_PRINTS_TABLE, cli_run_info},
    {"render", N_("FILE -o PICTURE"), N_("Draws any view as PNG, SVG or PDF"),
     CLI_READS_TRACE | CLI_RENDERS, cli_run_render},
    {"convert", N_("FILE -o OUT"), N_("Writes the trace in another format"),
     CLI_READS_TRACE | CLI_CONVERTS, cli_run_convert},
    {"report", N_("FILE -o OUT"), N_("Writes a report to pass on, as HTML, Markdown or a workbook"),
     CLI_READS_TRACE | CLI_REPORTS, cli_run_report},
    {"record", NULL, N_("Records a command, a process or the whole system")},
#ifdef HL_HAVE_HTTP
    {"serve", N_("FILE|FOLDER"), N_("Answers with tables, pictures and a page over HTTP"),
     CLI_READS_TRACE | CLI_SERVES, cli_run_serve},
#endif
    {"mcp", N_("[FILE|FOLDER…]"), N_("Answers an assistant through the Model Context Protocol"),
     CLI_READS_TRACE | CLI_ASSISTS, cli_run_mcp},
    {"plugins", N_("[list | install FILE | remove ID | enable ID | disable ID | check FILE]"),
     N_("Lists, installs, removes, switches and checks plugins"),
     CLI_PRINTS_TABLE | CLI_TRIES_PLUGINS, cli_run_plugins},
};

static const char *describe_view(const HlComponent *part)
{
    return hl_plugin_translate(part->plugin, part->view->description ? part->view->description
                                                                     : part->view->name);
}

static bool print_help(const HlRegistry *registry, GError **error)
{
    g_autoptr(GString) out =
        g_string_new(_("Usage: hotloupe-cli COMMAND FILE [OPTION…]\n\nCommands:\n"));
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(out, "  %-14s  %s\n", commands[i].name, _(commands[i].summary));
    g_string_append(out, _("\nViews, each a command that prints its table:\n"));
    const GPtrArray *views = hl_registry_get_components(registry, HL_COMPONENT_VIEW);
    for (guint i = 0; i < views->len; i++) {
        const HlComponent *part = views->pdata[i];
        g_string_append_printf(out, "  %-14s  %s\n", part->id, describe_view(part));
    }
    g_string_append(out, _("\n“hotloupe-cli COMMAND --help” lists a command’s options.\n"));
    g_string_append(out, _("With --safe-mode, any command loads only the bundled plugins.\n"));
    return cli_print(out, error);
}

/* `arguments` starts with the command's name. */
static bool run_command(Cli *cli, GStrv *arguments, GError **error)
{
    if (g_str_equal(cli->command, "record"))
        return cli_run_record(cli->registry, *arguments, error);
    Command command = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(cli->command, commands[i].name))
            command = commands[i];
    }
    cli->view = hl_registry_find(cli->registry, HL_COMPONENT_VIEW, cli->command);
    if (cli->view)
        command = (Command){cli->command, N_("FILE"), describe_view(cli->view),
                            CLI_READS_TRACE | CLI_PRINTS_TABLE, cli_run_view};
    if (!command.run && g_file_test(cli->command, G_FILE_TEST_IS_REGULAR))
        return cli_fail_usage(error, _("Give a command first, such as: hotloupe-cli functions %s"),
                              cli->command);
    if (!command.run)
        return cli_fail_usage(error, _("There is no command “%s”. See hotloupe-cli --help."),
                              cli->command);

    g_autofree char *program = g_strconcat("hotloupe-cli ", command.name, NULL);
    g_set_prgname(program);
    return cli_parse(cli, command.flags, _(command.operands), _(command.summary), arguments,
                     error) &&
           command.run(cli, error);
}

/* Removes the flag wherever it stands, since plugins load before the others can be parsed. */
static bool take_flag(GStrv words, const char *flag)
{
    bool is_found = false;
    for (char **word = words; *word && !g_str_equal(*word, "--");) {
        if (g_str_equal(*word, flag)) {
            g_free(*word);
            memmove(word, word + 1, (g_strv_length(word + 1) + 1) * sizeof *word);
            is_found = true;
        } else {
            word++;
        }
    }
    return is_found;
}

static bool run(HlRegistry *registry, GStrv words, GError **error)
{
    bool is_safe_mode = take_flag(words, "--safe-mode");
    if (!words[0])
        return cli_fail_usage(error, _("Give a command and a trace. See hotloupe-cli --help."));
    hl_registry_set_flags(registry, is_safe_mode ? HL_REGISTRY_SAFE_MODE : 0);
    if (!g_str_equal(words[0], "plugins")) /* which has a registry of its own */
        hl_registry_load_all(registry);
    bool wants_help =
        g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, words[0]);
    if (wants_help && !words[1])
        return print_help(registry, error);
    if (g_str_equal(words[0], "--version")) {
        g_autoptr(GString) version = g_string_new("hotloupe-cli " HL_VERSION "\n");
        return cli_print(version, error);
    }
    g_auto(GStrv) arguments =
        g_strdupv(wants_help ? (char *[]){words[1], (char[]){"--help"}, NULL} : words);
    Cli cli = {
        .registry = registry, .command = words[wants_help ? 1 : 0], .is_safe_mode = is_safe_mode};
    bool done = run_command(&cli, &arguments, error);
    cli_clear(&cli);
    return done;
}

int main(int argc, char **argv)
{
#ifdef G_OS_WIN32
    g_auto(GStrv) words = g_win32_get_command_line();
#else
    g_auto(GStrv) words = g_strdupv(argv);
#endif
    hl_install_set_up_locale();
    cli_set_up_output();
    /* Every path is a local one, so GIO need not load its modules or ask the session bus. */
#ifdef G_OS_WIN32
    /* GIO has started a thread already, which may be reading the C runtime's copy. */
    SetEnvironmentVariableW(L"GIO_USE_VFS", L"local");
#else
    g_setenv("GIO_USE_VFS", "local", TRUE);
#endif
    if (g_strcmp0(words[1], HL_TRIAL_FLAG) == 0)
        cli_run_trial(words + 2);
    hl_plugins_watch_for_crashes();

    g_autoptr(HlRegistry) registry = hl_registry_new();
    g_autoptr(GError) error = NULL;
    if (run(registry, words + 1, &error) ||
        g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
        return EXIT_DONE;
    cli_tell(error->message);
    if (error->domain == CLI_BUDGET_ERROR)
        return EXIT_OVER_BUDGET;
    if (error->domain == CLI_COMMAND_ERROR)
        return EXIT_COMMAND_FAILED;
    return g_error_matches(error, HL_ERROR, HL_ERROR_USAGE) ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}
