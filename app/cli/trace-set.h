/* The traces that `serve` and `mcp` answer for, and the requests that both put to them. Any thread.
 * `server` is their own command line, whose operands are files and folders. */
#pragma once

#include "cli.h"

/* --- trace-names.c --- */

#define CLI_NO_TRACE_ERROR g_quark_from_static_string("cli-no-trace-error")

typedef struct {
    char *name; /* for requests */
    char *path;
    int64_t size;
    int64_t modified_s;
    char *stamp; /* which changes with the file; or NULL if that is missing */
} CliTraceFile;

void cli_trace_file_free(CliTraceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliTraceFile, cli_trace_file_free)

GPtrArray *cli_list_trace_files(const Cli *server); /* the newest first */

/* Without a name, it is the only one that there is. */
CliTraceFile *cli_find_trace_file(const Cli *server, const char *name, GError **error);

/* --- trace-set.c --- */

typedef struct CliTraceSet CliTraceSet;

/* It opens traces as they are asked for. `server` must outlive it. */
CliTraceSet *cli_trace_set_new(const Cli *server, GError **error);
void cli_trace_set_free(CliTraceSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliTraceSet, cli_trace_set_free)

/* Opens the first operand now and for good, so it may be a pipe. Requests then name no trace. */
bool cli_trace_set_pin(CliTraceSet *self, GError **error);
bool cli_trace_set_is_pinned(const CliTraceSet *self);

/* The trace lasts until it is released, even if the set drops it. */
CliServedTrace *cli_trace_set_acquire(CliTraceSet *self, const char *name,
                                      GCancellable *cancellable, GError **error);
void cli_trace_set_release(CliServedTrace *trace);

/* Those whose names hold `search`, which may be NULL. */
HlTable *cli_trace_set_list(CliTraceSet *self, const char *search);

/* --- request.c --- */

typedef struct {
    const Cli *server;
    CliTraceSet *traces;
    CliServedTrace *trace; /* in place of those, for a recording */
    GCancellable *cancellable;
    bool is_tool_call;

    const HlComponent *view;    /* or NULL for `info` */
    const char *picture_format; /* or NULL for a table */
    GPtrArray *parameters;      /* CliParameter, in order */
} CliRequest;

typedef struct {
    GBytes *body;
    HlTableFormat format; /* unless it is a picture */
    bool is_workbook;     /* in place of that */
    GPtrArray *remarks;
    int64_t n_rows; /* of a view's table, or -1 */
} CliReply;

/* Answers as the view's command or `render` would. */
bool cli_answer(const CliRequest *request, CliReply *reply, GError **error);
void cli_reply_clear(CliReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliReply, cli_reply_clear)
