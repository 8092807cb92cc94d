/* What the parts of `serve` share. docs/serving.md describes the routes. */
#pragma once

#include "cli.h"

#include <libsoup/soup.h>

typedef struct {
    SoupStatus status;
    const char *type; /* of the body */
    GBytes *body;
    GPtrArray *remarks; /* or NULL */
    int64_t n_rows;     /* of a view's table, or -1 */
} ServeAnswer;

/* serve-routes.c. `route` is what follows "/api/". Any thread. */
ServeAnswer serve_answer(const Cli *server, CliServedTrace *trace, const char *route,
                         const char *query, GCancellable *cancellable);
ServeAnswer serve_refusal(SoupStatus status, const char *message);
void serve_answer_clear(ServeAnswer *answer);

/* serve-page.c. `policy` gets the Content-Security-Policy that lets just this page run. */
GBytes *serve_make_page(const char *trace_path, char **policy);
