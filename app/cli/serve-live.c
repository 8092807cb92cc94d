/* What `record --serve` serves: updates of the recording, and in the end its saved trace.
 *
 * An update is a profile with a number. It is made only when a request asks, and the last few are
 * kept, so that a client can ask several questions of the same one. */
#include "serve.h"

#include <glib/gi18n.h>

enum {
    MOST_UPDATES = 4,
    FRESH_US = G_USEC_PER_SEC * 3 / 4, /* a little less than a page's interval */
    FRESH_SPACING = 3,                 /* so updates take at most a third of the time */
};

typedef struct {
    CliServedTrace trace;
    guint number;
    int64_t last_ns;
    uint64_t version; /* of the live trace */
    int64_t stale_us; /* from when a newer version takes its place */
} Update;

struct ServeLive {
    const HlRegistry *registry;
    GMutex making; /* so that requests which come together share an update */

    GMutex lock; /* of the rest */
    RecordStatus status;
    HlLiveTrace *trace;
    GQueue updates; /* the one that was used last comes first */
    Update *saved;
    guint n_made;
};

static void update_clear(void *data)
{
    Update *update = data;
    hl_snapshot_unref(update->trace.first);
    g_object_unref(update->trace.document);
}

static void update_unref(Update *update)
{
    g_atomic_rc_box_release_full(update, update_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Update, update_unref)

/* `profile` is the document's, or NULL after an error. */
static Update *update_new(HlDocument *document, const HlProfile *profile, GCancellable *cancellable,
                          GError **error)
{
    if (!profile)
        return NULL;
    HlQuery query = {.metric = hl_profile_get_default_metric(profile)};
    HlSnapshot *snapshot = hl_document_answer(document, &query, cancellable, error);
    if (!snapshot)
        return NULL;
    Update *update = g_atomic_rc_box_new0(Update);
    update->trace = (CliServedTrace){snapshot, g_object_ref(document)};
    return update;
}

/* --- The recording's side --- */

ServeLive *serve_live_new(const HlRegistry *registry)
{
    ServeLive *self = g_new0(ServeLive, 1);
    self->registry = registry;
    g_mutex_init(&self->making);
    g_mutex_init(&self->lock);
    return self;
}

static void forget_recording(ServeLive *self)
{
    g_queue_clear_full(&self->updates, (GDestroyNotify)update_unref);
    g_clear_pointer(&self->trace, hl_live_trace_unref);
}

void serve_live_free(ServeLive *self)
{
    forget_recording(self);
    g_clear_pointer(&self->saved, update_unref);
    g_mutex_clear(&self->making);
    g_mutex_clear(&self->lock);
    g_free(self);
}

void serve_live_follow(ServeLive *self, Recording *recording)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->status = recording_get_status(recording);
    self->trace = self->trace ? self->trace : recording_dup_live(recording);
}

bool serve_live_take_saved(ServeLive *self, const char *path, GError **error)
{
    g_autoptr(HlDocument) document = hl_document_new(self->registry, 0);
    hl_document_set_depth(document, HL_READ_EVENTS, NULL);
    Update *saved =
        update_new(document, hl_document_read(document, path, NULL, error), NULL, error);
    if (!saved)
        return false;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    saved->number = ++self->n_made;
    self->saved = saved;
    forget_recording(self);
    return true;
}

/* --- Finding an update --- */

typedef struct {
    guint64 number; /* or 0 for a fresh one */
    int64_t last_ns;
} Wanted;

static bool is_wanted(ServeLive *self, const Update *update, Wanted wanted)
{
    if (wanted.number > 0)
        return update->number == wanted.number;
    return update->last_ns == wanted.last_ns &&
           (g_get_monotonic_time() < update->stale_us ||
            update->version == hl_live_trace_get_status(self->trace).version);
}

static Update *dup_kept(ServeLive *self, Wanted wanted)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (GList *link = self->updates.head; link; link = link->next) {
        if (is_wanted(self, link->data, wanted)) {
            g_queue_unlink(&self->updates, link);
            g_queue_push_head_link(&self->updates, link);
            return g_atomic_rc_box_acquire(link->data);
        }
    }
    return self->saved ? g_atomic_rc_box_acquire(self->saved) : NULL;
}

static HlLiveTrace *dup_trace(ServeLive *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->trace ? hl_live_trace_ref(self->trace) : NULL;
}

static void keep(ServeLive *self, Update *update)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    update->number = ++self->n_made;
    if (self->trace)
        g_queue_push_head(&self->updates, g_atomic_rc_box_acquire(update));
    if (self->updates.length > MOST_UPDATES)
        update_unref(g_queue_pop_tail(&self->updates));
}

/* NULL, without an error, while there is nothing to show. */
static Update *dup_fresh(ServeLive *self, int64_t last_ns, GCancellable *cancellable,
                         GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->making);
    g_autoptr(HlLiveTrace) trace = dup_trace(self);
    Update *update = dup_kept(self, (Wanted){0, last_ns});
    uint64_t version = trace ? hl_live_trace_get_status(trace).version : 0;
    if (update || version == 0)
        return update;
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(HlProfile) profile = hl_live_trace_dup_profile(trace, last_ns, cancellable, error);
    g_autoptr(HlDocument) document = hl_document_new(self->registry, 0);
    if (profile)
        hl_document_take_profile(document, profile);
    update = update_new(document, profile, cancellable, error);
    if (!update)
        return NULL;
    update->last_ns = last_ns;
    update->version = version;
    update->stale_us =
        start_us + MAX(FRESH_US, (g_get_monotonic_time() - start_us) * FRESH_SPACING);
    keep(self, update);
    return update;
}

/* --- Requests --- */

/* Returns the query without the options that say what is wanted. */
static char *take_wanted(const char *query, Wanted *wanted, GError **error)
{
    g_auto(GStrv) parameters = g_strsplit(query, "&", -1);
    g_autoptr(GString) rest = g_string_new(NULL);
    for (char **each = parameters; *each && !*error; each++) {
        if (g_str_has_prefix(*each, "update=")) {
            if (!g_ascii_string_to_unsigned(strchr(*each, '=') + 1, 10, 1, G_MAXUINT,
                                            &wanted->number, NULL))
                cli_fail_usage(error, _("“update” takes a number that /api/live has given."));
        } else if (g_str_has_prefix(*each, "last=")) {
            if (!hl_parse_time(strchr(*each, '=') + 1, &wanted->last_ns) || wanted->last_ns <= 0)
                cli_fail_usage(error, _("“last” takes a time with its unit, such as 10s."));
        } else {
            g_string_append_printf(rest, "%s%s", rest->len ? "&" : "", *each);
        }
    }
    return *error ? NULL : g_string_free(g_steal_pointer(&rest), FALSE);
}

static ServeAnswer describe(ServeLive *self, const Update *update)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    const char *path =
        update ? hl_profile_get_path(hl_snapshot_get_profile(update->trace.first)) : NULL;
    g_autofree char *name = path ? g_filename_display_basename(path) : g_strdup("");
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "{\"update\": %u, \"is_saved\": %s, \"is_behind\": %s, "
                    "\"time\": %" G_GINT64_FORMAT ", \"size\": %" G_GINT64_FORMAT ", \"name\": ",
                    update ? update->number : 0, update && update == self->saved ? "true" : "false",
                    self->status.is_behind ? "true" : "false",
                    self->status.phase >= RECORD_RUNNING ? self->status.time_ns : 0,
                    self->status.size);
    hl_append_escaped(out, HL_FORMAT_JSON, name);
    return (ServeAnswer){SOUP_STATUS_OK, SERVE_JSON_TYPE,
                         g_string_free_to_bytes(g_string_append(out, "}\n")), .n_rows = -1};
}

ServeAnswer serve_live_answer(ServeLive *self, const char *route, const char *query,
                              GCancellable *cancellable)
{
    const Cli cli = {self->registry};
    if (g_str_equal(route, "help"))
        return serve_answer((CliRequest){&cli}, route, query);
    g_autoptr(GError) error = NULL;
    Wanted wanted = {0};
    g_autofree char *rest = take_wanted(query, &wanted, &error);
    if (error)
        return serve_refusal(SOUP_STATUS_BAD_REQUEST, error->message);
    g_autoptr(Update) update = wanted.number > 0
                                   ? dup_kept(self, wanted)
                                   : dup_fresh(self, wanted.last_ns, cancellable, &error);
    if (error)
        return serve_refusal(SOUP_STATUS_INTERNAL_SERVER_ERROR, error->message);
    /* The saved trace stands in for no other update, and has no end that moves. */
    bool is_other =
        update && !g_str_equal(route, "live") &&
        (wanted.number > 0 ? update->number != wanted.number : update->last_ns != wanted.last_ns);
    if (is_other || (!update && wanted.number > 0))
        return serve_refusal(SOUP_STATUS_GONE,
                             _("That moment of the recording is no longer kept."));
    if (g_str_equal(route, "live"))
        return describe(self, update);
    if (!update)
        return serve_refusal(SOUP_STATUS_SERVICE_UNAVAILABLE, _("There is nothing to show yet."));
    return serve_answer((CliRequest){&cli, NULL, &update->trace, cancellable}, route, rest);
}
