/* See jitdump.h. The format is in tools/perf/Documentation/jitdump-specification.txt of the Linux
 * tree. Most of a file is machine code, which is stepped over. */
#include "jitdump.h"

#include "format.h"
#include "side-files.h"
#include <hotloupe/keyed-table.h>

#include <glib/gi18n-lib.h>

enum {
    MAGIC = 0x4a695444,
    HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    FLAG_PROCESSOR_CLOCK = 1,

    CODE_LOAD = 0,
    CODE_MOVE = 1,

    HEAD_BYTES = 4096, /* of a record, which hold all that is read of it */
    WINDOW_BYTES = 256 << 10,
    BUFFER_UNIT = 4096, /* the C library writes a full buffer in multiples of this */
};

typedef struct {
    HlRowKey index;
    const char *name;
} Function;

typedef enum {
    TROUBLE_NONE,
    TROUBLE_CLOCK,
    TROUBLE_DAMAGED,
    TROUBLE_MISSING,
    TROUBLE_STALE,
    N_TROUBLES,
} Trouble;

typedef struct {
    PerfChange mapping; /* the one that announced it */
    PerfChanges *changes;
    bool big_endian;
    bool is_timed; /* on the recording's clock */
    GHashTable *functions;
    uint64_t offset; /* of the next record; 0 before the header has been read */
    uint64_t size;
    int64_t last_ns;  /* of the records so far */
    int64_t known_ns; /* see perf_jit_dumps_get_known_time() */
    Trouble trouble;
    bool is_done;

    /* While it is being read. */
    HlSource *source;
    uint8_t *window;
    uint64_t window_start;
    size_t window_size;
} Dump;

struct PerfJitDumps {
    PerfSurvey *survey;
    HlBuilder *builder;
    bool is_timed;
    GPtrArray *all;      /* Dump */
    GHashTable *seen;    /* their names, which are interned */
    GHashTable *writing; /* a pid -> its Dump, while that may grow */
    uint8_t window[WINDOW_BYTES];
};

/* HEAD_BYTES from `offset` on, or as many as the file has. */
static HlCursor peek(Dump *dump, uint64_t offset)
{
    if (dump->window_size == 0 || offset - dump->window_start + HEAD_BYTES > WINDOW_BYTES) {
        int64_t got = hl_source_read(dump->source, offset, dump->window, WINDOW_BYTES, NULL);
        dump->window_start = offset;
        dump->window_size = (size_t)MAX(got, 0);
    }
    HlCursor bytes = hl_cursor(dump->window, dump->window_size);
    bytes.big_endian = dump->big_endian;
    hl_cursor_take(&bytes, MIN(offset - dump->window_start, bytes.left));
    bytes.left = MIN(bytes.left, HEAD_BYTES);
    return bytes;
}

/* A record's own pid may be a container's, so the mapping's is used. */
static bool add_code(Dump *dump, uint32_t type, uint64_t time_ns, HlCursor body)
{
    PerfChange change = {
        .type = PERF_CHANGE_JIT_CODE, .pid = dump->mapping.pid, .time_ns = dump->mapping.time_ns};
    if (dump->is_timed)
        change.time_ns = MAX(change.time_ns, (int64_t)MIN(time_ns, INT64_MAX));
    dump->last_ns = MAX(dump->last_ns, change.time_ns);
    hl_cursor_u64(&body); /* the pid and tid */
    hl_cursor_u64(&body); /* an address that repeats the code's */
    if (type == CODE_MOVE)
        hl_cursor_u64(&body); /* where it was */
    change.start = hl_cursor_u64(&body);
    change.length = hl_cursor_u64(&body);
    uint64_t index = hl_cursor_u64(&body);
    if (body.failed)
        return false;

    Function *function =
        hl_keyed_table_ensure(dump->functions, HL_ROW_KEY(index), sizeof *function);
    if (type == CODE_LOAD) {
        g_autofree char *name = perf_dup_text(body);
        function->name = g_string_chunk_insert_const(dump->changes->strings, name);
    }
    change.name = function->name;
    if (change.name)
        g_array_append_val(dump->changes->list, change);
    return true;
}

static bool read_header(Dump *dump)
{
    HlCursor header = peek(dump, 0);
    uint32_t magic = hl_cursor_u32(&header);
    dump->big_endian = header.big_endian = magic == GUINT32_SWAP_LE_BE(MAGIC);
    hl_cursor_u32(&header); /* the version */
    dump->offset = hl_cursor_u32(&header);
    hl_cursor_take(&header, 3 * sizeof(uint32_t) + sizeof(uint64_t)); /* machine, pid and time */
    dump->is_timed &= !(hl_cursor_u64(&header) & FLAG_PROCESSOR_CLOCK);
    return !header.failed && (magic == MAGIC || dump->big_endian) && dump->offset >= HEADER_BYTES;
}

static Trouble read_records(Dump *dump, bool is_last)
{
    if (dump->offset == 0 && !is_last && dump->size < HEADER_BYTES)
        return TROUBLE_NONE;
    if (dump->offset == 0 && !read_header(dump))
        return TROUBLE_DAMAGED;
    for (HlCursor record; (record = peek(dump, dump->offset)).left > 0;) {
        uint32_t type = hl_cursor_u32(&record);
        uint32_t size = hl_cursor_u32(&record);
        uint64_t time_ns = hl_cursor_u64(&record);
        if (!is_last && (record.failed || size > dump->size - dump->offset))
            break;
        if (record.failed || size < RECORD_HEADER_BYTES ||
            dump->changes->list->len >= PERF_MAX_CHANGES)
            return TROUBLE_DAMAGED;
        HlCursor body = hl_cursor_slice(&record, MIN(size, HEAD_BYTES) - RECORD_HEADER_BYTES);
        if ((type == CODE_LOAD || type == CODE_MOVE) && !add_code(dump, type, time_ns, body))
            return TROUBLE_DAMAGED;
        dump->offset += size;
    }
    return dump->is_timed ? TROUBLE_NONE : TROUBLE_CLOCK;
}

/* A file that ends with a whole record, and not with a full buffer, has been flushed. */
static void read_dump(PerfJitDumps *dumps, Dump *dump, bool is_last)
{
    bool is_stale = false;
    g_autoptr(HlSource) source =
        perf_side_file_open(&dump->mapping, dumps->survey, dumps->builder, &is_stale);
    if (source) {
        dump->source = source;
        dump->size = (uint64_t)MAX(hl_source_measure(source, NULL), 0);
        dump->window_size = 0;
        dump->trouble = read_records(dump, is_last);
    } else if (dump->offset == 0) {
        dump->trouble = is_stale ? TROUBLE_STALE : TROUBLE_MISSING;
    }
    dump->is_done = is_last || !source || dump->trouble == TROUBLE_DAMAGED;
    bool is_flushed = dump->offset == dump->size && dump->size % BUFFER_UNIT != 0;
    dump->known_ns = dump->is_done || (is_flushed && dump->is_timed) ? HL_TIME_MAX : dump->last_ns;
}

static void explain(Trouble trouble, const char *path, HlBuilder *builder)
{
    HlNote note = {.size = sizeof note, .kind = "jitdump"};
    g_autofree char *cause = NULL;
    if (trouble == TROUBLE_MISSING || trouble == TROUBLE_STALE) {
        note.title = _("A list of JIT code is missing");
        cause = perf_side_file_explain(path, trouble == TROUBLE_STALE, &note.remedy);
    } else if (trouble == TROUBLE_DAMAGED) {
        note.title = _("A list of JIT code is damaged");
        cause = g_strdup_printf(
            _("%s could not be read to its end, so some functions may have no name."), path);
        note.remedy = _("Let the program exit by itself, or copy the file again.");
    } else {
        note.title = _("JIT code may have wrong names");
        cause =
            g_strdup_printf(_("%s is not on the recording’s clock. Where an address was reused, "
                              "it has the name of its last function."),
                            path);
        note.remedy = _("Record with -k mono.");
    }
    note.cause = cause;
    hl_builder_add_note(builder, &note);
}

static void dump_free(void *data)
{
    g_hash_table_unref(((Dump *)data)->functions);
    g_free(data);
}

PerfJitDumps *perf_jit_dumps_new(const PerfRecording *recording, PerfSurvey *survey,
                                 HlBuilder *builder)
{
    PerfJitDumps *dumps = g_new(PerfJitDumps, 1);
    dumps->survey = survey;
    dumps->builder = builder;
    dumps->is_timed = perf_events_get(recording->events, 0)->has_monotonic_times;
    dumps->all = g_ptr_array_new_with_free_func(dump_free);
    dumps->seen = g_hash_table_new(NULL, NULL);
    dumps->writing = g_hash_table_new(NULL, NULL);
    return dumps;
}

void perf_jit_dumps_free(PerfJitDumps *dumps)
{
    g_ptr_array_unref(dumps->all);
    g_hash_table_unref(dumps->seen);
    g_hash_table_unref(dumps->writing);
    g_free(dumps);
}

void perf_jit_dumps_read(PerfJitDumps *dumps, bool is_last)
{
    PerfChanges *changes = &dumps->survey->changes;
    guint n_recorded = changes->list->len;
    for (guint i = changes->n_applied; i < n_recorded; i++) {
        const PerfChange *change = &g_array_index(changes->list, PerfChange, i);
        if (!perf_side_file_is_announced(change, "jit-[0-9]+", ".dump") ||
            !g_hash_table_add(dumps->seen, (void *)change->name))
            continue;
        Dump *dump = g_new(Dump, 1);
        *dump = (Dump){*change,
                       changes,
                       .is_timed = dumps->is_timed,
                       .functions = hl_keyed_table_new(NULL),
                       .last_ns = change->time_ns,
                       .window = dumps->window};
        g_ptr_array_add(dumps->all, dump);
        g_hash_table_insert(dumps->writing, GINT_TO_POINTER(change->pid), dump);
    }
    for (guint i = 0; i < dumps->all->len; i++) {
        Dump *dump = dumps->all->pdata[i];
        if (!dump->is_done)
            read_dump(dumps, dump, is_last);
    }
    if (changes->list->len > n_recorded)
        perf_changes_sort(changes);
}

int64_t perf_jit_dumps_get_known_time(const PerfJitDumps *dumps, int32_t pid)
{
    const Dump *dump = g_hash_table_lookup(dumps->writing, GINT_TO_POINTER(pid));
    return dump ? dump->known_ns : HL_TIME_MAX;
}

void perf_jit_dumps_end(PerfJitDumps *dumps, int32_t pid, int64_t time_ns)
{
    const Dump *dump = g_hash_table_lookup(dumps->writing, GINT_TO_POINTER(pid));
    if (dump && dump->mapping.time_ns < time_ns)
        g_hash_table_remove(dumps->writing, GINT_TO_POINTER(pid));
}

void perf_jit_dumps_explain(const PerfJitDumps *dumps)
{
    const char *examples[N_TROUBLES] = {NULL};
    for (guint i = 0; i < dumps->all->len; i++) {
        const Dump *dump = dumps->all->pdata[i];
        examples[dump->trouble] = dump->mapping.name;
    }
    for (Trouble trouble = TROUBLE_NONE + 1; trouble < N_TROUBLES; trouble++) {
        if (examples[trouble])
            explain(trouble, examples[trouble], dumps->builder);
    }
}
