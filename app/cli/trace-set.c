/* Keeps the traces that were used last open, within a limit on their memory. A file that has
 * changed is read again. One file is read at a time, and meanwhile the open ones are served. */
#include "trace-set.h"

#include <glib/gi18n.h>

enum {
    USUAL_LIMIT_MB = 2000,

    /* Roughly, with the tree, the names and recent answers. */
    TRACE_BYTES = 2000000,
    SAMPLE_BYTES = 64,
    STACK_BYTES = 64,
    FRAME_BYTES = 400,
    MARKER_BYTES = 200,
    EVENT_BYTES = 100,
};

typedef struct {
    CliServedTrace trace; /* first, so that it stands for the whole */
    CliTraceFile *file;
    Cli reading; /* the server's options for this file. It owns only `operands` */
} Entry;

struct CliTraceSet {
    const Cli *server;
    int64_t limit_bytes;
    Entry *pinned;
    GMutex reading;
    GMutex lock;    /* of `entries` */
    GQueue entries; /* the one that was used last comes first */
};

int64_t cli_estimate_memory(const HlProfile *profile)
{
    int64_t bytes = TRACE_BYTES + (int64_t)hl_profile_count_stacks(profile) * STACK_BYTES +
                    (int64_t)hl_profile_count_frames(profile) * FRAME_BYTES +
                    (int64_t)hl_profile_count_markers(profile) * MARKER_BYTES;
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++)
        bytes += (int64_t)hl_profile_get_metric(profile, id)->count * SAMPLE_BYTES;
    if (hl_profile_has_event_log(profile))
        bytes += (int64_t)hl_profile_get_events(profile)->count * EVENT_BYTES;
    return bytes;
}

static void entry_clear(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->trace.first, hl_snapshot_unref);
    g_clear_object(&entry->trace.document);
    g_clear_pointer(&entry->trace.events, cli_served_events_free);
    g_clear_pointer(&entry->file, cli_trace_file_free);
    g_strfreev(entry->reading.operands);
}

static void entry_unref(Entry *entry)
{
    g_atomic_rc_box_release_full(entry, entry_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_unref)

static Entry *entry_new(const Cli *reading, GError **error)
{
    g_autoptr(Entry) entry = g_atomic_rc_box_new0(Entry);
    entry->reading = *reading;
    entry->reading.operands = g_strdupv(reading->operands);
    g_autofree char *file = hl_location_dup_file(reading->operands[0]);
    entry->reading.wants_events = !g_file_test(file, G_FILE_TEST_IS_REGULAR); /* now or never */
    if (!entry->reading.wants_events)
        entry->trace.events = cli_served_events_new(&entry->reading);
    entry->trace.first = cli_open_document(&entry->reading, &entry->trace.document, error);
    entry->reading.cancellable = NULL;
    entry->reading.remarks = NULL;
    return entry->trace.first ? g_steal_pointer(&entry) : NULL;
}

CliTraceSet *cli_trace_set_new(const Cli *server, GError **error)
{
    if (server->memory_limit_mb < 0) {
        cli_fail_usage(error, _("--memory-limit takes a number of megabytes."));
        return NULL;
    }
    CliTraceSet *self = g_new0(CliTraceSet, 1);
    self->server = server;
    self->limit_bytes =
        (int64_t)(server->memory_limit_mb ? server->memory_limit_mb : USUAL_LIMIT_MB) * 1000000;
    g_mutex_init(&self->reading);
    g_mutex_init(&self->lock);
    return self;
}

void cli_trace_set_free(CliTraceSet *self)
{
    g_clear_pointer(&self->pinned, entry_unref);
    g_queue_clear_full(&self->entries, (GDestroyNotify)entry_unref);
    g_mutex_clear(&self->reading);
    g_mutex_clear(&self->lock);
    g_free(self);
}

bool cli_trace_set_pin(CliTraceSet *self, GError **error)
{
    self->pinned = entry_new(self->server, error);
    if (self->pinned)
        cli_print_notes(self->server, self->pinned->trace.first);
    return self->pinned != NULL;
}

bool cli_trace_set_is_pinned(const CliTraceSet *self)
{
    return self->pinned != NULL;
}

/* The lock is held. */
static GList *find_link(CliTraceSet *self, const char *name)
{
    GList *link = self->entries.head;
    while (link && !g_str_equal(((Entry *)link->data)->file->name, name))
        link = link->next;
    return link;
}

/* The lock is held. The first stays, whatever its size. */
static void drop_excess(CliTraceSet *self)
{
    int64_t bytes = 0;
    guint n_kept = 0;
    for (GList *link = self->entries.head; link; link = link->next, n_kept++) {
        const CliServedTrace *trace = link->data;
        bytes += cli_estimate_memory(hl_snapshot_get_profile(trace->first)) +
                 (trace->events ? cli_served_events_get_size(trace->events) : 0);
        if (n_kept > 0 && bytes > self->limit_bytes)
            break;
    }
    while (self->entries.length > n_kept)
        entry_unref(g_queue_pop_tail(&self->entries));
}

static Entry *dup_kept(CliTraceSet *self, const CliTraceFile *file)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    GList *link = find_link(self, file->name);
    if (!link)
        return NULL;
    Entry *entry = link->data;
    g_queue_delete_link(&self->entries, link);
    if (g_strcmp0(entry->file->stamp, file->stamp) != 0) {
        entry_unref(entry);
        return NULL;
    }
    g_queue_push_head(&self->entries, entry);
    drop_excess(self);
    return g_atomic_rc_box_acquire(entry);
}

static Entry *read_and_keep(CliTraceSet *self, const CliTraceFile *file, GCancellable *cancellable,
                            GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) reading_locker = g_mutex_locker_new(&self->reading);
    g_autoptr(Entry) entry = dup_kept(self, file);
    if (entry || g_cancellable_set_error_if_cancelled(cancellable, error))
        return g_steal_pointer(&entry);
    g_autoptr(GPtrArray) unheard = g_ptr_array_new_with_free_func(g_free);
    Cli reading = *self->server;
    reading.operands = (char *[]){file->path, NULL};
    reading.remarks = unheard;
    entry = entry_new(&reading, error);

    /* A link may have taken its place meanwhile. */
    if (!entry || !(entry->file = cli_find_trace_file(self->server, file->name, error)))
        return NULL;
    if (g_strcmp0(entry->file->stamp, file->stamp) != 0) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_BUSY, _("“%s” changed while it was read."),
                    file->name);
        return NULL;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_queue_push_head(&self->entries, g_atomic_rc_box_acquire(entry));
    drop_excess(self);
    return g_steal_pointer(&entry);
}

CliServedTrace *cli_trace_set_acquire(CliTraceSet *self, const char *name,
                                      GCancellable *cancellable, GError **error)
{
    if (self->pinned)
        return &g_atomic_rc_box_acquire(self->pinned)->trace;
    g_autoptr(CliTraceFile) file = cli_find_trace_file(self->server, name, error);
    Entry *entry = file ? dup_kept(self, file) : NULL;
    if (file && !entry)
        entry = read_and_keep(self, file, cancellable, error);
    return entry ? &entry->trace : NULL;
}

void cli_trace_set_release(CliServedTrace *trace)
{
    entry_unref((Entry *)trace);
}

HlTable *cli_trace_set_list(CliTraceSet *self, const char *search)
{
    g_autoptr(GPtrArray) files = cli_list_trace_files(self->server);
    g_autoptr(GRegex) pattern = search && *search ? hl_search_new(search, false, NULL) : NULL;
    HlTable *table = hl_table_new(NULL);
    hl_table_add_column(table, "trace", _("Trace"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "size", _("Bytes"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "modified", _("Modified"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "state", _("State"), HL_COLUMN_TEXT);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (guint i = 0; i < files->len; i++) {
        const CliTraceFile *file = files->pdata[i];
        if (pattern && !g_regex_match(pattern, file->name, 0, NULL))
            continue;
        g_autoptr(GDateTime) modified = g_date_time_new_from_unix_utc(file->modified_s);
        g_autofree char *date = modified ? g_date_time_format_iso8601(modified) : NULL;
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
        hl_table_add_text(table, file->name);
        hl_table_add_number(table, file->size);
        hl_table_add_text(table, date);
        hl_table_add_text(table, find_link(self, file->name) ? "open" : "closed");
    }
    return table;
}
