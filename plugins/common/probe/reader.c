/* See reader.h. Ticks become nanoseconds along straight lines between the readings of the clock, so
 * a tick has one time in whichever block it comes, and scopes stay nested. */
#include "reader.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/cursor.h>
#include <hotloupe/format.h>
#include <hotloupe/keyed-table.h>
#include <math.h>

#define MOST_NS (INT64_C(1) << 60)

enum {
    MOST_LABELS = 32 /* that wait for the end of their scope, on one thread */
};

typedef struct {
    uint64_t ticks;
    int64_t ns;
} Reading;

typedef struct {
    char *text; /* NULL if it is unknown */
    HlCategoryId category;
    char color[sizeof "#rrggbb"];
    HlCounterId counter; /* or HL_NONE, as in the next */
    HlThreadId gpu;
} Name;

typedef struct {
    int64_t time_ns;
    char *text;
} Label;

typedef struct {
    HlRowKey tid;
    HlThreadId id;
    char *name;
    GArray *labels; /* oldest first; NULL in a new row */
} Thread;

struct ProbeReader {
    HlBuilder *builder;
    const ProbeHost *host;
    uint64_t offset;
    bool has_ended;
    bool is_damaged;
    uint64_t n_dropped;
    uint64_t n_taken;
    uint64_t since_ticks;
    GByteArray *block;
    GArray *readings;
    GArray *names;
    GHashTable *threads;
    int32_t pid;
    char *process_name; /* NULL until it is known */

    /* Within a block. */
    Thread *thread;
    uint64_t ticks;
};

static void name_clear(void *data)
{
    g_free(((Name *)data)->text);
}

static void label_clear(void *data)
{
    g_free(((Label *)data)->text);
}

static void thread_clear(void *data)
{
    g_free(((Thread *)data)->name);
    g_array_unref(((Thread *)data)->labels);
}

ProbeReader *probe_reader_new(HlBuilder *builder, const ProbeHost *host)
{
    ProbeReader self = {builder,
                        host,
                        .block = g_byte_array_new(),
                        .readings = g_array_new(FALSE, FALSE, sizeof(Reading)),
                        .names = g_array_new(FALSE, TRUE, sizeof(Name)),
                        .threads = hl_keyed_table_new(thread_clear)};
    g_array_set_clear_func(self.names, name_clear);
    return g_memdup2(&self, sizeof self);
}

void probe_reader_free(ProbeReader *reader)
{
    g_byte_array_unref(reader->block);
    g_array_unref(reader->readings);
    g_array_unref(reader->names);
    g_hash_table_unref(reader->threads);
    g_free(reader->process_name);
    g_free(reader);
}

/* --- Values --- */

static uint64_t read_signed(HlCursor *bytes)
{
    uint64_t number = hl_cursor_varint(bytes);
    return number >> 1 ^ -(number & 1);
}

static char *read_text(HlCursor *bytes)
{
    HlCursor text = hl_cursor_slice(bytes, hl_cursor_varint(bytes));
    return g_strndup(text.left ? (const char *)text.at : "", text.left);
}

/* There are at least two readings. Most ticks lie between the last two. */
static int64_t to_ns(const ProbeReader *self, uint64_t ticks)
{
    const Reading *all = (const void *)self->readings->data;
    guint low = 0;
    for (guint high = self->readings->len - 2, middle = high; low < high;
         middle = high - (high - low) / 2) {
        if (all[middle].ticks <= ticks)
            low = middle;
        else
            high = middle - 1;
    }
    const Reading *from = &all[low];
    double ns = (double)(int64_t)(ticks - from->ticks) * (double)(from[1].ns - from->ns) /
                (double)(from[1].ticks - from->ticks);
    return from->ns + (int64_t)CLAMP(ns, -(double)MOST_NS, (double)MOST_NS) + self->host->offset_ns;
}

static Reading read_clock(HlCursor *bytes)
{
    uint64_t ticks = hl_cursor_varint(bytes);
    uint64_t ns = hl_cursor_varint(bytes);
    bytes->failed |= ns > MOST_NS;
    return (Reading){ticks, bytes->failed ? 0 : (int64_t)ns};
}

/* --- Tables --- */

static void take_clock(ProbeReader *self, HlCursor *bytes)
{
    Reading reading = read_clock(bytes);
    const Reading *last = self->readings->len
                              ? &g_array_index(self->readings, Reading, self->readings->len - 1)
                              : NULL;
    if (!bytes->failed && (!last || (reading.ticks > last->ticks && reading.ns > last->ns)))
        g_array_append_val(self->readings, reading);
}

static void take_process(ProbeReader *self, HlCursor *bytes)
{
    uint64_t pid = hl_cursor_varint(bytes);
    g_autofree char *name = read_text(bytes);
    if (self->process_name)
        return;
    self->pid = (int32_t)pid;
    self->process_name = g_steal_pointer(&name);
}

static void take_name(ProbeReader *self, uint64_t id, HlCursor *bytes)
{
    g_autofree char *group = read_text(bytes);
    g_autofree char *text = read_text(bytes);
    uint64_t color = hl_cursor_varint(bytes);
    bytes->failed |= id >= PROBE_MAX_NAMES;
    if (bytes->failed)
        return;
    g_array_set_size(self->names, MAX(self->names->len, (guint)id + 1));
    Name *name = &g_array_index(self->names, Name, id);
    if (name->text)
        return;
    bool is_of_ours = !*group || g_str_equal(group, "counters") || g_str_equal(group, "GPU");
    *name = (Name){g_steal_pointer(&text),
                   is_of_ours ? HL_CATEGORY_DEFAULT : hl_builder_add_category(self->builder, group),
                   "", HL_NONE, HL_NONE};
    if (color)
        g_snprintf(name->color, sizeof name->color, "#%06x", (unsigned)(color & 0xffffff));
}

static HlThreadId find_thread(const ProbeReader *self, int32_t tid, int64_t time_ns)
{
    if (self->host->find_thread)
        return self->host->find_thread(self->host->data, self->pid, tid, time_ns);
    HlProcessId process = hl_builder_find_process(self->builder, self->pid, time_ns);
    if (process == HL_NONE) {
        process = hl_builder_add_process(self->builder, self->pid, HL_TIME_MIN);
        hl_builder_name_process(self->builder, process, self->process_name);
    }
    HlThreadId thread = hl_builder_find_thread(self->builder, tid, time_ns);
    return thread != HL_NONE && hl_builder_get_thread(self->builder, thread)->process == process
               ? thread
               : hl_builder_add_thread(self->builder, process, tid, HL_TIME_MIN);
}

static void take_thread(ProbeReader *self, HlCursor *bytes)
{
    int32_t tid = (int32_t)hl_cursor_varint(bytes);
    g_autofree char *name = read_text(bytes);
    bytes->failed |= !self->process_name || self->readings->len < 2;
    if (bytes->failed)
        return;
    Thread *thread =
        hl_keyed_table_ensure(self->threads, HL_ROW_KEY((uint32_t)tid), sizeof *thread);
    if (!thread->labels) {
        uint64_t now = g_array_index(self->readings, Reading, self->readings->len - 1).ticks;
        thread->id = find_thread(self, tid, to_ns(self, now));
        thread->labels = g_array_new(FALSE, FALSE, sizeof(Label));
        g_array_set_clear_func(thread->labels, label_clear);
    }
    if (*name && g_strcmp0(name, thread->name) != 0) {
        hl_builder_name_thread(self->builder, thread->id, name);
        g_free(thread->name);
        thread->name = g_steal_pointer(&name);
    }
    self->thread = thread;
}

static Name *find_name(const ProbeReader *self, uint64_t id, HlCursor *bytes)
{
    Name *name = id < self->names->len ? &g_array_index(self->names, Name, id) : NULL;
    bytes->failed |= !name || !name->text;
    return name;
}

static HlProcessId get_process(const ProbeReader *self)
{
    const HlThread *thread = hl_builder_get_thread(self->builder, self->thread->id);
    return thread ? thread->process : HL_NONE;
}

/* --- Events --- */

static bool is_wanted(const ProbeReader *self, int64_t end_ns)
{
    return self->ticks > self->since_ticks && end_ns >= self->host->since_ns;
}

/* As markers of their own. */
static void release_labels(const ProbeReader *self, Thread *thread, guint count)
{
    for (guint i = 0; i < count; i++) {
        const Label *label = &g_array_index(thread->labels, Label, i);
        hl_builder_add_marker(self->builder, &(HlMarker){sizeof(HlMarker),
                                                         "Label",
                                                         {label->time_ns, label->time_ns},
                                                         thread->id,
                                                         HL_CATEGORY_DEFAULT,
                                                         1,
                                                         &(HlField){"label", label->text}});
    }
    g_array_remove_range(thread->labels, 0, count);
}

static void take_label(ProbeReader *self, HlCursor *bytes)
{
    g_autofree char *text = read_text(bytes);
    int64_t time_ns = to_ns(self, self->ticks);
    if (bytes->failed || !is_wanted(self, time_ns))
        return;
    if (self->thread->labels->len == MOST_LABELS)
        release_labels(self, self->thread, 1);
    g_array_append_vals(self->thread->labels, &(Label){time_ns, g_steal_pointer(&text)}, 1);
}

/* A scope is written at its end, so the first that began before a label is the innermost around it.
 */
static char *claim_labels(GArray *labels, int64_t start_ns)
{
    guint first = labels->len;
    while (first > 0 && g_array_index(labels, Label, first - 1).time_ns >= start_ns)
        first--;
    if (first == labels->len)
        return NULL;
    GString *text = g_string_new(NULL);
    for (guint i = first; i < labels->len; i++)
        g_string_append(g_string_append(text, i > first ? "; " : ""),
                        g_array_index(labels, Label, i).text);
    g_array_set_size(labels, first);
    return g_string_free(text, FALSE);
}

static HlThreadId find_gpu(const ProbeReader *self, Name *name)
{
    if (name->gpu == HL_NONE) {
        name->gpu = hl_builder_add_thread(self->builder, get_process(self), -1, HL_TIME_MIN);
        hl_builder_name_thread(self->builder, name->gpu, name->text);
    }
    return name->gpu;
}

static void take_range(ProbeReader *self, ProbeKind kind, uint64_t id, HlCursor *bytes)
{
    static const Name frame = {(char *)"Frame", HL_CATEGORY_DEFAULT};
    uint64_t length = hl_cursor_varint(bytes);
    const Name *name = kind == PROBE_FRAME ? &frame : find_name(self, id, bytes);
    Name *gpu = kind == PROBE_GPU_SCOPE ? find_name(self, hl_cursor_varint(bytes), bytes) : NULL;
    int64_t end_ns = to_ns(self, self->ticks);
    bytes->failed |= length > self->ticks;
    if (bytes->failed || !is_wanted(self, end_ns))
        return;
    int64_t start_ns = to_ns(self, MAX(self->ticks - length, self->since_ticks));
    if (kind == PROBE_FRAME && start_ns < self->host->since_ns)
        return; /* a part of one would look fast */
    g_autofree char *label =
        kind == PROBE_SCOPE ? claim_labels(self->thread->labels, start_ns) : NULL;
    HlField fields[] = {{"label", label}, {"color", name->color}};
    HlMarker marker = {sizeof marker,
                       name->text,
                       {CLAMP(start_ns, self->host->since_ns, end_ns), end_ns},
                       gpu ? find_gpu(self, gpu) : self->thread->id,
                       name->category,
                       (label != NULL) + (*name->color != '\0'),
                       fields + !label};
    (kind == PROBE_SPAN || kind == PROBE_FRAME ? hl_builder_add_marker
                                               : hl_builder_add_scope)(self->builder, &marker);
    self->n_taken++;
}

static void take_count(ProbeReader *self, ProbeKind kind, uint64_t id, HlCursor *bytes)
{
    uint64_t bits = kind == PROBE_WHOLE_COUNT ? read_signed(bytes) : hl_cursor_varint(bytes);
    double value = (double)(int64_t)bits;
    if (kind == PROBE_REAL_COUNT)
        memcpy(&value, &bits, sizeof value);
    Name *name = find_name(self, id, bytes);
    int64_t time_ns = to_ns(self, self->ticks);
    if (bytes->failed || !is_wanted(self, time_ns))
        return;
    if (!(fabs(value) < 0x1p62)) {
        self->n_dropped++;
        return;
    }
    if (name->counter == HL_NONE)
        name->counter =
            hl_builder_add_counter(self->builder, get_process(self), name->text, HL_UNIT_COUNT);
    hl_builder_add_real_counter_value(self->builder, name->counter, time_ns, value);
    self->n_taken++;
}

static void take_record(ProbeReader *self, HlCursor *bytes)
{
    uint64_t tag = hl_cursor_varint(bytes);
    ProbeKind kind = tag & 15;
    bytes->failed |= !self->thread && (kind <= PROBE_LABEL || kind == PROBE_GAP);
    if (bytes->failed)
        return;
    self->ticks += kind <= PROBE_LABEL ? read_signed(bytes) : 0;
    if (kind <= PROBE_FRAME)
        take_range(self, kind, tag >> 4, bytes);
    else if (kind <= PROBE_REAL_COUNT)
        take_count(self, kind, tag >> 4, bytes);
    else if (kind == PROBE_LABEL)
        take_label(self, bytes);
    else if (kind == PROBE_THREAD)
        take_thread(self, bytes);
    else if (kind == PROBE_GAP) /* their scopes may be among those that were dropped */
        release_labels(self, self->thread, self->thread->labels->len);
    else if (kind == PROBE_NAME)
        take_name(self, tag >> 4, bytes);
    else if (kind == PROBE_CLOCK)
        take_clock(self, bytes);
    else if (kind == PROBE_PROCESS)
        take_process(self, bytes);
    else if (kind == PROBE_DROPPED)
        self->n_dropped += (uint32_t)hl_cursor_varint(bytes);
    else if (kind == PROBE_SINCE)
        self->since_ticks = hl_cursor_varint(bytes);
    else
        self->has_ended = kind == PROBE_END && hl_cursor_varint(bytes) == 0;
    bytes->failed |= kind > PROBE_END;
}

/* --- Blocks --- */

static bool fetch(ProbeReader *self, HlSource *source, uint64_t offset, guint size, GError **error)
{
    g_byte_array_set_size(self->block, size);
    if (hl_source_is_live(source))
        hl_source_wait(source, offset + size, -1);
    return hl_source_read(source, offset, self->block->data, size, error) == size;
}

static bool take_header(ProbeReader *self, HlSource *source, GError **error)
{
    if (!fetch(self, source, 0, PROBE_HEADER_BYTES, error))
        return false;
    bool is_ours = memcmp(self->block->data, PROBE_MAGIC, PROBE_HEADER_BYTES - 1) == 0;
    if (is_ours && self->block->data[PROBE_HEADER_BYTES - 1] == PROBE_VERSION)
        self->offset = PROBE_HEADER_BYTES;
    else
        g_set_error_literal(error, HL_ERROR, is_ours ? HL_ERROR_UNSUPPORTED : HL_ERROR_DAMAGED,
                            is_ours ? _("It is from a later version of the probe.")
                                    : _("It is not from Hotloupe’s probe."));
    return self->offset > 0;
}

bool probe_reader_step(ProbeReader *reader, HlSource *source, int64_t until_ns, GError **error)
{
    if (reader->offset == 0)
        return take_header(reader, source, error);
    if (reader->has_ended || !hl_builder_check(reader->builder, error) ||
        !fetch(reader, source, reader->offset, sizeof(uint32_t), error))
        return false;
    uint32_t size = hl_cursor_u32(&(HlCursor){reader->block->data, sizeof size});
    if (size == 0 || size > PROBE_MAX_BLOCK_BYTES) { /* the next one cannot be found */
        reader->is_damaged = true;
        return false;
    }
    if (!fetch(reader, source, reader->offset + sizeof size, size, error))
        return false;
    HlCursor bytes = hl_cursor(reader->block->data, size);
    HlCursor head = bytes;
    if (hl_cursor_varint(&head) == PROBE_CLOCK &&
        read_clock(&head).ns + reader->host->offset_ns > until_ns)
        return false;
    reader->offset += sizeof size + size;
    reader->thread = NULL;
    reader->ticks = 0;
    while (bytes.left > 0 && !bytes.failed)
        take_record(reader, &bytes);
    reader->is_damaged |= bytes.failed;
    return true;
}

uint64_t probe_reader_get_offset(const ProbeReader *reader)
{
    return reader->offset;
}

bool probe_reader_has_ended(const ProbeReader *reader)
{
    return reader->has_ended;
}

void probe_reader_finish(ProbeReader *reader)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, reader->threads);
    for (void *thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        release_labels(reader, thread, ((Thread *)thread)->labels->len);
}

void probe_reader_explain(const ProbeReader *reader)
{
    if (reader->is_damaged)
        hl_builder_add_note(
            reader->builder,
            &(HlNote){sizeof(HlNote), "damaged", _("The file is damaged"),
                      _("Some of the probe’s records make no sense, and are left out."),
                      _("Copy the file again, or record again.")});
    if (reader->n_dropped == 0)
        return;
    g_autofree char *cause = g_strdup_printf(_("Scopes and values that it had no room for: %s."),
                                             hl_format_count((int64_t)reader->n_dropped).text);
    hl_builder_add_note(
        reader->builder,
        &(HlNote){sizeof(HlNote), "dropped-scopes", _("The probe dropped some scopes"), cause,
                  _("Switch off the busiest groups, or take scopes out of the innermost loops."),
                  (double)reader->n_dropped / (double)(reader->n_dropped + reader->n_taken)});
}
