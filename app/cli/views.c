/* The commands that pass a trace to a plugin: a view's table and `render`. */
#include "../page/page.h"
#include "cli.h"

#include <glib/gi18n.h>
#include <hotloupe-host/files.h>
#include <hotloupe-host/load.h>
#include <hotloupe/format.h>
#include <unistd.h>

enum {
    COUNTED_ROWS = 1000, /* past those that are printed */
    MIN_SIDE = 64,
    MAX_SIDE = 16384,
    MAX_SERVED_PIXELS = 32000000,
};

/* Plugins are promised that no two of a view's callbacks run at once, but for its workers'. */
static GMutex view_lock;

static int poll_unlocked(GPollFD *descriptors, guint count, int timeout_ms)
{
    g_mutex_unlock(&view_lock);
    int result = g_poll(descriptors, count, timeout_ms);
    g_mutex_lock(&view_lock);
    return result;
}

static void mention_namesakes(const Cli *cli, const HlSnapshot *snapshot, const GArray *found)
{
    enum {
        MOST_LISTED = 5
    };
    const HlFunctionId *ids = (const void *)found->data;
    g_autofree char *taken = hl_snapshot_dup_unique_name(snapshot, ids[0]);
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 1; i < MIN(found->len, 1 + MOST_LISTED); i++) {
        g_autofree char *name = hl_snapshot_dup_unique_name(snapshot, ids[i]);
        g_string_append_printf(others, _("%s“%s”"), i > 1 ? ", " : "", name);
    }
    g_string_append(others, found->len > 1 + MOST_LISTED ? ", …" : "");
    g_autofree char *message =
        g_strdup_printf(_("Several functions are named “%s”. This is the heaviest, “%s”. To pick "
                          "another, give --function its full name: %s."),
                        cli->function, taken, others->str);
    cli_remark(cli, message);
}

HlChoices *cli_list_choices(const HlOption *option, HlSnapshot *snapshot)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&view_lock);
    return hl_option_list_choices(option, snapshot);
}

bool cli_needs_function(const HlComponent *view)
{
    HlViewFlags flags = view->view->flags;
    return (flags & HL_VIEW_FOLLOWS_SELECTION) && !(flags & HL_VIEW_NEEDS_NO_SELECTION);
}

static HlAnalysis *open_analysis(const Cli *cli, GError **error)
{
    if (cli_needs_function(cli->view) && !cli->function) {
        cli_fail_usage(error, _("“%s” is about one function: add --function NAME."), cli->view->id);
        return NULL;
    }
    g_autoptr(HlSnapshot) snapshot = cli_open_trace(cli, error);
    if (!snapshot)
        return NULL;
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    if (cli->function) {
        g_autoptr(GArray) found = hl_snapshot_list_named_functions(snapshot, cli->function);
        if (found->len == 0) {
            cli_fail_usage(error, _("The trace has no function “%s”."), cli->function);
            return NULL;
        }
        if (found->len > 1)
            mention_namesakes(cli, snapshot, found);
        hl_analysis_select_function(analysis, g_array_index(found, HlFunctionId, 0));
    }
    return g_steal_pointer(&analysis);
}

static HlView *open_view(const Cli *cli, GError **error)
{
    g_autoptr(HlAnalysis) analysis = open_analysis(cli, error);
    if (!analysis)
        return NULL;
    g_autoptr(HlView) view = hl_view_new(cli->view, analysis, NULL, NULL);
    GHashTableIter options;
    g_hash_table_iter_init(&options, cli->view_options);
    for (void *key, *value; g_hash_table_iter_next(&options, &key, &value);) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&view_lock);
        if (!hl_view_set_option(view, key, value, error))
            return NULL;
    }
    cli_print_notes(cli, hl_view_get_snapshot(view));
    return g_steal_pointer(&view);
}

static bool append_workbook(const Cli *cli, const HlGrid *grid, GString *out, GError **error)
{
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM(stream);
    if (!report_write_sheet(grid, hl_plugin_translate(cli->view->plugin, cli->view->view->name),
                            stream, error))
        return false;
    g_string_append_len(out, g_memory_output_stream_get_data(memory),
                        (gssize)g_memory_output_stream_get_data_size(memory));
    return true;
}

bool cli_spell_table(const Cli *cli, GString *out, uint32_t *n_rows, GError **error)
{
    if (!cli->view->view->make_table)
        return cli_fail_usage(error, _("The view “%s” has no table. Draw it with “render”."),
                              cli->view->id);
    g_autoptr(HlView) view = open_view(cli, error);
    HlExcerpt excerpt = {cli->under, cli->depth, cli->min_percent / 100};
    bool counts_all_rows = cli->served && !cli->is_tool_call; /* for a header of its response */
    if (!counts_all_rows && cli->limit < UINT32_MAX - COUNTED_ROWS)
        excerpt.row_limit = cli->limit + COUNTED_ROWS;
    g_autoptr(HlTable) table =
        view ? hl_view_make_excerpt(view, &excerpt, cli->cancellable, error) : NULL;
    if (!table)
        return false;
    if (hl_table_get_refusal(table))
        return cli_fail_usage(error, "%s", hl_table_get_refusal(table));
    g_autofree char *reason = hl_table_dup_remark(table);
    if (reason)
        cli_remark(cli, reason);
    *n_rows = hl_table_count_rows(table);
    g_autoptr(HlGrid) grid = cli->grid_format ? hl_grid_new(table, cli->limit) : NULL;
    if (cli->grid_format == CLI_GRID_FOR_PAGE)
        page_print_grid(grid, false, out);
    else if (!grid)
        hl_table_print_view(table, hl_view_get_snapshot(view), cli->format, cli->limit, out);
    else if (!append_workbook(cli, grid, out, error))
        return false;
    cli_mention_rest(cli, table, out);
    cli_mention_totals(cli, hl_view_get_snapshot(view), out);
    return !cli->has_budget || cli_check_budget(cli, hl_view_get_snapshot(view), error);
}

bool cli_run_view(const Cli *cli, GError **error)
{
    if (cli->grid_format == CLI_GRID_XLSX && isatty(STDOUT_FILENO))
        return cli_fail_usage(error,
                              _("A workbook is no text. Send it to a file with “> FILE.xlsx”."));
    g_autoptr(GString) out = g_string_new(NULL);
    if (cli_spell_table(cli, out, &(uint32_t){0}, error))
        return cli_print(out, error);
    cli_print(out, NULL); /* the table that a budget was checked on */
    return false;
}

static bool parse_size(const Cli *cli, guint64 *width, guint64 *height, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(cli->size ? cli->size : "1600x900", "x", 2);
    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, MIN_SIDE, MAX_SIDE, width, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, MIN_SIDE, MAX_SIDE, height, NULL))
        return cli_fail_usage(
            error, _("--size takes a width and a height from %d to %d, such as 1600x900."),
            MIN_SIDE, MAX_SIDE);
    return !cli->served || *width * *height <= MAX_SERVED_PIXELS ||
           cli_fail_usage(error, _("The picture has more than %s pixels, which is the limit."),
                          hl_format_count(MAX_SERVED_PIXELS).text);
}

HlPicture *cli_draw(const Cli *cli, GError **error)
{
    guint64 width = 0;
    guint64 height = 0;
    HlView *view = parse_size(cli, &width, &height, error) ? open_view(cli, error) : NULL;
    if (!view)
        return NULL;
    g_autoptr(GMainContext) context = g_main_context_new();
    g_main_context_set_poll_func(context, poll_unlocked);
    g_main_context_push_thread_default(context);
    g_mutex_lock(&view_lock);
    hl_view_set_theme(view, &(HlTheme){.dark = cli->dark});
    hl_view_set_size(view, (double)width, (double)height, 1);
    hl_view_settle(view);
    HlPicture *picture = hl_view_take_picture(view);
    hl_view_settle(view); /* a job that drawing began must end while its context lasts */
    hl_view_free(view);
    g_mutex_unlock(&view_lock);
    g_main_context_pop_thread_default(context);
    return picture;
}

typedef struct {
    HlPicture *picture;
    const char *format;
} Rendering;

static bool write_picture(GOutputStream *stream, void *data, GError **error)
{
    const Rendering *rendering = data;
    return hl_picture_write(rendering->picture, rendering->format, stream, error);
}

bool cli_run_render(const Cli *cli, GError **error)
{
    const char *dot = strrchr(cli->output, '.');
    g_autofree char *format = g_ascii_strdown(dot ? dot + 1 : "", -1);
    if (!g_strv_contains((const char *const[]){"png", "svg", "pdf", NULL}, format))
        return cli_fail_usage(error, _("The picture’s name must end in .png, .svg or .pdf."));
    g_autoptr(HlPicture) picture = cli_draw(cli, error);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    const GStrv lists[] = {cli->operands, cli->baselines};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (char **location = lists[i]; location && *location; location++) {
            g_autofree char *file = hl_location_dup_file(*location);
            g_strv_builder_add(files, file);
        }
    }
    g_auto(GStrv) inputs = g_strv_builder_end(files);
    return picture && hl_write_file(cli->output, (const char *const *)inputs, write_picture,
                                    &(Rendering){picture, format}, error);
}
