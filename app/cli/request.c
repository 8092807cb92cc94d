/* Answers a request to `serve` or a call to `mcp` as the command of the same name would. */
#include "trace-set.h"

#include <glib/gi18n.h>
#include <hotloupe-host/symbolizer.h>

void cli_reply_clear(CliReply *reply)
{
    g_clear_pointer(&reply->body, g_bytes_unref);
    g_clear_pointer(&reply->remarks, g_ptr_array_unref);
}

static bool draw(const Cli *cli, const char *format, CliReply *reply, GError **error)
{
    g_autoptr(HlPicture) picture = cli_draw(cli, error);
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    if (!picture || !hl_picture_write(picture, format, stream, error) ||
        !g_output_stream_close(stream, NULL, error))
        return false;
    reply->body = g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream));
    return true;
}

static bool print(const Cli *cli, CliReply *reply, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    uint32_t n_rows = 0;
    if (!(cli->view ? cli_spell_table(cli, out, &n_rows, error) : cli_spell_info(cli, out, error)))
        return false;
    reply->format = cli->format;
    reply->is_workbook = cli->grid_format == CLI_GRID_XLSX;
    reply->body = g_string_free_to_bytes(g_steal_pointer(&out));
    reply->n_rows = cli->view ? (int64_t)n_rows : -1;
    return true;
}

/* Sorts the parameters that name traces from the `rest`, and opens those. The subject is first. */
static GPtrArray *open_traces(const CliRequest *request, Cli *cli, GPtrArray *rest, GError **error)
{
    bool has_choice = request->traces && !cli_trace_set_is_pinned(request->traces);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, NULL);
    for (guint i = 0; i < request->parameters->len; i++) {
        CliParameter *parameter = request->parameters->pdata[i];
        if (has_choice && g_str_equal(parameter->flag, "trace"))
            names->pdata[0] = parameter->value;
        else if (has_choice && g_str_equal(parameter->flag, "baseline"))
            g_ptr_array_add(names, parameter->value);
        else
            g_ptr_array_add(rest, parameter);
    }
    if (names->len > HL_MAX_RUNS) {
        cli_fail_usage(error, _("A comparison has at most %d runs."), HL_MAX_RUNS);
        return NULL;
    }
    g_autoptr(GPtrArray) traces =
        g_ptr_array_new_with_free_func((GDestroyNotify)cli_trace_set_release);
    for (guint i = 0; request->traces && i < names->len; i++) {
        CliServedTrace *trace =
            cli_trace_set_acquire(request->traces, names->pdata[i], request->cancellable, error);
        if (!trace)
            return NULL;
        g_ptr_array_add(traces, trace);
        if (i == 1)
            cli->baseline_runs = hl_runs_new();
        if (i > 0)
            g_ptr_array_add(cli->baseline_runs,
                            hl_symbols_ref(hl_snapshot_get_query(trace->first)->symbols));
    }
    cli->served = request->traces ? traces->pdata[0] : request->trace;
    return g_steal_pointer(&traces);
}

bool cli_answer(const CliRequest *request, CliReply *reply, GError **error)
{
    *reply = (CliReply){.remarks = g_ptr_array_new_with_free_func(g_free), .n_rows = -1};
    Cli cli = {request->server->registry,
               request->view ? request->view->id : "info",
               request->view,
               .cancellable = request->cancellable,
               .remarks = reply->remarks,
               .is_tool_call = request->is_tool_call};
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    g_autoptr(GPtrArray) traces = open_traces(request, &cli, rest, error);
    bool is_done = traces && cli_parse_request(&cli, request->picture_format, rest, error);
    if (is_done) {
        cli.function = cli.function ? cli.function : g_strdup(request->server->function);
        is_done = request->picture_format ? draw(&cli, request->picture_format, reply, error)
                                          : print(&cli, reply, error);
    }
    cli_clear(&cli);
    return is_done;
}
