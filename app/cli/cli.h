/* What the commands of hotloupe-cli share. */
#pragma once

#include "report.h"

#include <hotloupe-host/document.h>
#include <hotloupe-host/table.h>
#include <hotloupe-host/view.h>

/* A filter step as it was typed, before the profile gives meaning to its names. */
typedef struct {
    char *flag; /* without its dashes */
    char *value;
} CliStep;

typedef CliStep CliParameter; /* of a request */

/* A trace that `serve` or `mcp` keeps open for all its requests. */
typedef struct {
    HlSnapshot *first; /* under the server's own options, to which a request adds its own */
    HlDocument *document;
    struct CliServedEvents *events; /* or NULL if it cannot be read again */
} CliServedTrace;

/* The formats that only a view's table has. */
typedef enum {
    CLI_NO_GRID,
    CLI_GRID_FOR_PAGE,
    CLI_GRID_XLSX,
} CliGridFormat;

typedef struct {
    const HlRegistry *registry;
    const char *command;
    const HlComponent *view; /* the one that the command prints or draws, or NULL */
    GStrv operands;

    HlTableFormat format;
    CliGridFormat grid_format; /* in place of that, which is then JSON */
    uint32_t limit;
    uint32_t depth;
    GArray *under; /* uint32_t */
    double min_percent;
    char *search;
    char *metric;
    gboolean count;
    char *function;
    char *sysroot;
    GStrv symbol_folders;
    GStrv source_map;   /* each is FROM=TO */
    GPtrArray *servers; /* HlServer */
    gboolean no_symbols;
    gboolean no_inlines;
    GPtrArray *steps;         /* CliStep */
    GHashTable *view_options; /* key -> value */
    GStrv options;            /* of the exporter, each as KEY=VALUE */
    GStrv import_options;
    GPtrArray *owners; /* as for hl_document_set_owners(), ending in NULL */

    gboolean ignores_saved_steps;
    bool wants_events; /* whatever its view and its metric */

    GStrv baselines;
    char *baseline_from;
    char *baseline_to;
    char *scale;
    bool has_budget;
    double budget_percent;

    char *output;
    gboolean with_source;
    gboolean no_source;
    gboolean no_code;
    gboolean no_paths;
    gboolean no_command_lines;
    gboolean no_marker_text;
    gboolean only_lists;
    char *notes;
    char *exporter;
    char *size;
    gboolean dark;

    bool is_safe_mode;
    int timeout; /* seconds, or 0 */
    int port;
    int memory_limit_mb; /* or 0 */

    /* These are unset, except in a request to `serve` or `mcp`. */
    bool is_tool_call;
    GPtrArray *baseline_runs; /* HlSymbols, in place of `baselines` */
    CliServedTrace *served;
    GCancellable *cancellable;
    GPtrArray *remarks; /* what a command would write to standard error */
} Cli;

/* Which flags a command takes. */
typedef enum {
    CLI_READS_TRACE = 1 << 0,
    CLI_PRINTS_TABLE = 1 << 1,
    CLI_RENDERS = 1 << 2,
    CLI_CONVERTS = 1 << 3,
    CLI_TRIES_PLUGINS = 1 << 4,
    CLI_SERVES = 1 << 8,
    CLI_ASSISTS = 1 << 9,
    CLI_REPORTS = 1 << 10,
} CliFlags;

/* arguments.c. Any error is HL_ERROR_USAGE. */
bool cli_parse(Cli *cli, CliFlags flags, const char *operands, const char *summary,
               GStrv *arguments, GError **error);
void cli_clear(Cli *cli);

/* The value of a flag that decides which other flags there are, or NULL. */
const char *cli_peek_flag(GStrv arguments, const char *flag);

/* Whether a flag of the host's goes before a view's option of this key. */
bool cli_is_reserved_flag(const char *key);

/* Whether it prints few rows unless told: text, and a comparison for a pull request. */
bool cli_is_brief(const Cli *cli);

/* The same for a request, which has no flag that names a file or a server. */
bool cli_parse_request(Cli *cli, bool is_picture, const GPtrArray *parameters, GError **error);
GPtrArray *cli_parameters_new(void);
void cli_parameters_add(GPtrArray *parameters, const char *key, const char *value);

/* Those flags as GOptionEntry, only to describe them, and the type of each in a JSON schema. */
GArray *cli_list_request_flags(const HlComponent *view, bool is_picture);
const char *cli_flag_get_type(const GOptionEntry *flag);
G_GNUC_PRINTF(2, 3) bool cli_fail_usage(GError **error, const char *format, ...);

/* steps.c */
bool cli_check_steps(const Cli *cli, GError **error); /* as far as it can before a trace is read */
GPtrArray *cli_make_filter(const Cli *cli, const HlProfile *profile, GError **error);
GPtrArray *cli_make_marks(const Cli *cli, const HlProfile *profile, GError **error);

/* trace.c: loads the trace and its symbols unless it is served, and applies the metric and the
 * filter. */
HlSnapshot *cli_open_trace(const Cli *cli, GError **error);

/* The same for `serve`, which keeps the document. That may be set even after an error. */
HlSnapshot *cli_open_document(const Cli *cli, HlDocument **document, GError **error);

/* Requests that need the events get them from a second reading, under the server's options. */
struct CliServedEvents *cli_served_events_new(const Cli *server);
void cli_served_events_free(struct CliServedEvents *self);
int64_t cli_served_events_get_size(struct CliServedEvents *self); /* in bytes, roughly */
int64_t cli_estimate_memory(const HlProfile *profile);            /* trace-set.c */

void cli_print_notes(const Cli *cli, const HlSnapshot *snapshot);

/* The steps of the server's command line and of its saved profile, as a sentence; or NULL. */
char *cli_describe_server_steps(const CliServedTrace *trace);

/* baseline.c */
#define CLI_BUDGET_ERROR g_quark_from_static_string("cli-budget-error")

bool cli_is_comparing(const Cli *cli);                   /* its view is `compare` */
bool cli_check_baseline(const Cli *cli, GError **error); /* before a trace is read */

/* What the flags make of `start`. Both may be NULL, without an error. */
HlComparison *cli_make_comparison(const Cli *cli, HlDocument *document, const HlProfile *profile,
                                  HlComparison *start, GError **error);
void cli_mention_totals(const Cli *cli, const HlSnapshot *snapshot, GString *out);
bool cli_check_budget(const Cli *cli, const HlSnapshot *snapshot, GError **error);

/* output.c */
void cli_set_up_output(void); /* makes it UTF-8 with plain line feeds, on Windows too */
bool cli_print(const GString *text, GError **error);
void cli_tell(const char *message);
void cli_remark(const Cli *cli, const char *message); /* tells it, or keeps it for a request */

/* In brief output, appends a line that counts the rows which the limit left out. */
void cli_mention_rest(const Cli *cli, const HlTable *table, GString *out);

/* plugin-trial.c: the child process of hl_trial_run(). It does not return. */
G_NORETURN void cli_run_trial(GStrv words);

/* views.c. Any thread. */
HlChoices *cli_list_choices(const HlOption *option, HlSnapshot *snapshot);
bool cli_needs_function(const HlComponent *view);

/* What the commands print and draw. Any thread. `n_rows` counts those past the limit too. */
bool cli_spell_info(const Cli *cli, GString *out, GError **error);
bool cli_spell_table(const Cli *cli, GString *out, uint32_t *n_rows, GError **error);
HlPicture *cli_draw(const Cli *cli, GError **error);

/* The commands. */
bool cli_run_info(const Cli *cli, GError **error);
bool cli_run_plugins(const Cli *cli, GError **error);
bool cli_run_view(const Cli *cli, GError **error);
bool cli_run_render(const Cli *cli, GError **error);
bool cli_run_serve(const Cli *cli, GError **error);
bool cli_run_mcp(const Cli *cli, GError **error);
bool cli_run_report(const Cli *cli, GError **error);
bool cli_run_convert(const Cli *cli, GError **error);

#define CLI_COMMAND_ERROR g_quark_from_static_string("cli-command-error") /* the recorded one */

/* It shares no flag with the others, and parses its own. `arguments` starts with its name. */
bool cli_run_record(const HlRegistry *registry, GStrv arguments, GError **error);
