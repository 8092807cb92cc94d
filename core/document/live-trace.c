/* See live.h. It keeps the pieces that the importer's builder publishes, and replays them into
 * another builder for each profile. */
#include "document/journal.h"
#include "import/importing.h"
#include "io/source-private.h"
#include "saved/pieces.h"
#include "symbols/name-cache.h"

#include <hotloupe-host/options.h>

enum {
    SLACK_BYTES = 8 << 10
};

typedef struct {
    GBytes *bytes;
    int64_t last_ns; /* of the recording, when it was made */
} Events;

struct HlLiveTrace {
    int number;
    const HlRegistry *registry;
    const HlComponent *importer;
    char *path;
    char *journal_path;
    GStrv folders;
    HlSource *source;
    HlNameCache *names;
    GThread *thread;

    /* The thread's own, until it has ended. */
    HlPieceWriter writer;
    size_t compact_bytes; /* of the tables, when they were last packed as a whole */
    HlJournal *journal;   /* or NULL */
    GError *error;

    GMutex lock; /* guards the members below */
    GByteArray *tables;
    GQueue events; /* Events, oldest first */
    int64_t last_ns;
    int64_t forgotten_ns; /* nothing earlier is kept */
    HlLiveStatus status;
    bool has_exit_status;
    int64_t exit_status;
};

static void events_free(void *data)
{
    g_bytes_unref(((Events *)data)->bytes);
    g_free(data);
}

static void append(GByteArray *array, GBytes *bytes)
{
    g_byte_array_append(array, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
}

/* --- With the lock held --- */

static int64_t find_start(const HlLiveTrace *self, int64_t last_ns, int64_t length_ns)
{
    return length_ns > 0 && last_ns > HL_TIME_MIN + length_ns
               ? MAX(last_ns - length_ns + 1, self->forgotten_ns)
               : self->forgotten_ns;
}

/* The last piece stays, since it has the notes. */
static void forget_old_events(HlLiveTrace *self)
{
    self->forgotten_ns = find_start(self, self->last_ns, self->status.keep_ns);
    while (self->events.length > 1 &&
           ((Events *)self->events.head->data)->last_ns < self->forgotten_ns) {
        Events *oldest = g_queue_pop_head(&self->events);
        self->status.size -= (int64_t)g_bytes_get_size(oldest->bytes);
        events_free(oldest);
    }
}

/* The header, the tables, and the pieces that may have events from `start_ns` on and none after
 * `last_ns`. */
static GBytes *join_pieces(const HlLiveTrace *self, int64_t start_ns, int64_t last_ns)
{
    GByteArray *all = g_byte_array_new();
    g_byte_array_append(all, (const uint8_t *)HL_PIECES_HEADER, HL_PIECES_HEADER_BYTES);
    g_byte_array_append(all, self->tables->data, self->tables->len);
    const GList *first = self->events.tail;
    while (first && first->prev && ((Events *)first->prev->data)->last_ns >= start_ns)
        first = first->prev;
    for (const GList *link = start_ns == HL_TIME_MAX ? NULL : first;
         link && ((Events *)link->data)->last_ns <= last_ns; link = link->next)
        append(all, ((Events *)link->data)->bytes);
    return g_byte_array_free_to_bytes(all);
}

/* --- The importer's thread --- */

/* A thread that is renamed again and again would else make the tables grow for ever. */
static void compact_tables(HlLiveTrace *self, const HlProfile *profile)
{
    if (self->tables->len <= 2 * self->compact_bytes + SLACK_BYTES)
        return;
    HlPieceWriter writer = {0};
    g_autoptr(GBytes) tables = hl_piece_writer_pack_tables(&writer, profile);
    hl_piece_writer_clear(&writer);
    if (!tables)
        return;
    HL_LOCK(&self->lock);
    self->compact_bytes = g_bytes_get_size(tables);
    self->status.size += (int64_t)self->compact_bytes - self->tables->len;
    append(g_byte_array_set_size(self->tables, 0), tables);
}

static void take_pieces(void *data, HlBuilder *builder)
{
    HlLiveTrace *self = data;
    g_autoptr(GBytes) tables = hl_piece_writer_pack_tables(&self->writer, builder->profile);
    g_autoptr(GBytes) events = hl_piece_pack_events(builder);
    g_autoptr(GBytes) all = NULL;
    if (!tables || !events) {
        hl_fail_memory(&builder->error);
        return;
    }
    g_mutex_lock(&self->lock);
    append(self->tables, tables);
    self->last_ns = MAX(self->last_ns, builder->last_ns);
    g_queue_push_tail(&self->events,
                      g_memdup2(&(Events){g_bytes_ref(events), self->last_ns}, sizeof(Events)));
    self->status.size += (int64_t)(g_bytes_get_size(tables) + g_bytes_get_size(events));
    self->status.version += builder->first_ns <= builder->last_ns;
    forget_old_events(self);
    if (self->journal && hl_journal_wants_all(self->journal, self->status.size))
        all = join_pieces(self, HL_TIME_MIN, HL_TIME_MAX);
    g_mutex_unlock(&self->lock);

    compact_tables(self, builder->profile);
    if (all)
        hl_journal_replace(self->journal, all, &builder->error);
    else if (self->journal && hl_journal_append(self->journal, tables, &builder->error))
        hl_journal_append(self->journal, events, &builder->error);
}

static void *import(void *data)
{
    HlLiveTrace *self = data;
    HlLoadOptions options = {(const char *const *)self->folders};
    g_autoptr(HlBinaryFinder) binaries =
        hl_binary_finder_new(self->registry, self->path, &options, NULL);
    g_autoptr(HlOptions) values = hl_options_parse(self->importer, NULL, NULL, &self->error);
    g_autoptr(HlBuilder) builder = hl_builder_new(self->importer->id, NULL);
    hl_builder_set_publisher(builder, take_pieces, self);
    if (values)
        hl_run_importer(self->importer, self->source, builder, binaries, values, &self->error);
    hl_live_feed_discard(self->source->live);
    hl_builder_publish(builder);
    if (!self->error)
        hl_builder_check(builder, &self->error);
    g_clear_pointer(&self->journal, hl_journal_free);
    HL_LOCK(&self->lock);
    self->status.has_failed = self->error != NULL;
    return NULL;
}

/* --- Life --- */

bool hl_live_trace_can_read(const HlRegistry *registry, const char *format)
{
    const HlComponent *importer =
        format ? hl_registry_find(registry, HL_COMPONENT_IMPORTER, format) : NULL;
    return importer && importer->importer->can_be_live;
}

HlLiveTrace *hl_live_trace_new(const HlRegistry *registry, const HlLiveOptions *options)
{
    g_return_val_if_fail(hl_live_trace_can_read(registry, options->format), NULL);
    static int n_made;
    HlLiveTrace *self = g_atomic_rc_box_new(HlLiveTrace);
    *self = (HlLiveTrace){
        .number = g_atomic_int_add(&n_made, 1) + 1,
        .registry = registry,
        .importer = hl_registry_find(registry, HL_COMPONENT_IMPORTER, options->format),
        .path = g_strdup(options->path),
        .journal_path = g_strdup(options->journal),
        .folders = g_strdupv((char **)options->folders),
        .source = hl_source_new_live("-", hl_live_feed_new(options->read, options->data)),
        .names = hl_name_cache_new(registry, true),
        .journal = options->journal ? hl_journal_new(options->journal) : NULL,
        .tables = g_byte_array_new(),
        .last_ns = HL_TIME_MIN,
        .forgotten_ns = HL_TIME_MIN,
        .status.keep_ns = options->keep_ns,
    };
    g_mutex_init(&self->lock);
    self->thread = g_thread_new("hl-live", import, self);
    return self;
}

bool hl_live_trace_finish(HlLiveTrace *self, GError **error)
{
    if (self->thread)
        g_thread_join(g_steal_pointer(&self->thread));
    hl_live_feed_close(self->source->live);
    if (self->error)
        g_propagate_error(error, g_error_copy(self->error));
    return !self->error;
}

void hl_live_trace_abandon(HlLiveTrace *self)
{
    hl_live_feed_close(self->source->live);
    hl_live_trace_finish(self, NULL);
}

HlLiveTrace *hl_live_trace_ref(HlLiveTrace *self)
{
    return g_atomic_rc_box_acquire(self);
}

static void live_trace_clear(void *data)
{
    HlLiveTrace *self = data;
    hl_live_trace_abandon(self);
    hl_source_unref(self->source);
    hl_name_cache_unref(self->names);
    hl_piece_writer_clear(&self->writer);
    g_queue_clear_full(&self->events, events_free);
    g_byte_array_unref(self->tables);
    g_clear_error(&self->error);
    g_strfreev(self->folders);
    g_free(self->path);
    g_free(self->journal_path);
    g_mutex_clear(&self->lock);
}

void hl_live_trace_unref(HlLiveTrace *self)
{
    g_atomic_rc_box_release_full(self, live_trace_clear);
}

/* --- Any thread --- */

void hl_live_trace_set_keep(HlLiveTrace *self, int64_t keep_ns)
{
    HL_LOCK(&self->lock);
    self->status.keep_ns = keep_ns;
    self->status.version += self->status.version > 0;
    forget_old_events(self);
}

void hl_live_trace_set_exit_status(HlLiveTrace *self, int64_t status)
{
    HL_LOCK(&self->lock);
    self->has_exit_status = true;
    self->exit_status = status;
}

HlLiveStatus hl_live_trace_get_status(HlLiveTrace *self)
{
    HL_LOCK(&self->lock);
    self->status.backlog = (int64_t)hl_live_feed_measure_backlog(self->source->live);
    return self->status;
}

const char *hl_live_trace_get_journal(const HlLiveTrace *self)
{
    return self->journal_path;
}

/* Takes `pieces` over. */
static HlProfile *replay(HlLiveTrace *self, GBytes *pieces, int64_t start_ns,
                         GCancellable *cancellable, GError **error)
{
    g_autoptr(HlSource) source = hl_source_new_for_bytes("-", pieces, cancellable);
    g_bytes_unref(pieces);
    g_autoptr(HlBuilder) builder = hl_builder_new(self->importer->id, self->path);
    builder->cancellable = cancellable;
    builder->file_modified_at = g_get_real_time() / G_USEC_PER_SEC + 1;
    if (source->size > HL_PIECES_HEADER_BYTES &&
        !hl_pieces_replay(source, HL_PIECES_HEADER_BYTES, start_ns, builder, error))
        return NULL;
    g_mutex_lock(&self->lock);
    if (self->has_exit_status)
        hl_builder_set_exit_status(builder, self->exit_status);
    g_mutex_unlock(&self->lock);
    HlProfile *profile = hl_builder_finish(builder, error);
    if (profile) {
        profile->recording = builder->timeless ? 0 : self->number;
        profile->origin_ns = builder->first_ns;
        profile->name_cache =
            (HlAttachment){hl_name_cache_ref(self->names), (GDestroyNotify)hl_name_cache_unref};
    }
    return profile;
}

HlProfile *hl_live_trace_dup_profile_as_of(HlLiveTrace *self, const HlProfile *shown,
                                           int64_t last_ns, GCancellable *cancellable,
                                           GError **error)
{
    g_mutex_lock(&self->lock);
    int64_t end_ns =
        shown && shown->duration_ns > 0 ? shown->origin_ns + shown->duration_ns - 1 : self->last_ns;
    int64_t start_ns = find_start(self, end_ns, last_ns);
    GBytes *pieces = join_pieces(self, start_ns, end_ns);
    g_mutex_unlock(&self->lock);
    return replay(self, pieces, start_ns, cancellable, error);
}

HlProfile *hl_live_trace_dup_profile(HlLiveTrace *self, int64_t last_ns, GCancellable *cancellable,
                                     GError **error)
{
    return hl_live_trace_dup_profile_as_of(self, NULL, last_ns, cancellable, error);
}

bool hl_live_trace_made(const HlLiveTrace *self, const HlProfile *profile)
{
    return profile->recording == self->number;
}

void hl_live_trace_look_up_names(HlLiveTrace *self)
{
    g_mutex_lock(&self->lock);
    GBytes *tables = join_pieces(self, HL_TIME_MAX, HL_TIME_MAX);
    g_mutex_unlock(&self->lock);
    g_autoptr(HlProfile) profile = replay(self, tables, HL_TIME_MAX, NULL, NULL);
    g_autoptr(HlSymbolizer) symbolizer =
        profile
            ? hl_symbolizer_new(profile, self->registry, (const char *const *)self->folders, true)
            : NULL;
    if (symbolizer)
        hl_symbolizer_run(symbolizer, NULL);
}
