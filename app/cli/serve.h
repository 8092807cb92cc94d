/* What the parts of `serve` share. docs/serving.md describes the routes. */
#pragma once

#include "record.h"
#include "trace-set.h"

#include <libsoup/soup.h>

#define SERVE_JSON_TYPE "application/json"

typedef struct {
    SoupStatus status;
    const char *type; /* of the body */
    GBytes *body;
    GPtrArray *remarks; /* or NULL */
    int64_t n_rows;     /* of a view's table, or -1 */
} ServeAnswer;

/* serve-routes.c. `route` is what follows "/api/". It and the query complete the request. Any
 * thread. */
ServeAnswer serve_answer(CliRequest request, const char *route, const char *query);
ServeAnswer serve_refusal(SoupStatus status, const char *message);
void serve_answer_clear(ServeAnswer *answer);

/* serve-live.c. Any thread. */
typedef struct ServeLive ServeLive;
ServeLive *serve_live_new(const HlRegistry *registry);
void serve_live_free(ServeLive *self);
void serve_live_follow(ServeLive *self, Recording *recording); /* often, while that lasts */
bool serve_live_take_saved(ServeLive *self, const char *path, GError **error);
ServeAnswer serve_live_answer(ServeLive *self, const char *route, const char *query,
                              GCancellable *cancellable);

/* serve.c. Prints the address, and serves on a thread of its own until it is stopped. */
typedef struct Server Server;
Server *serve_start(ServeLive *live, int port, GError **error);
void serve_stop(Server *server);
