/* See jitdump.h. The format is in tools/perf/Documentation/jitdump-specification.txt of the Linux
 * tree.
 *
 * A process's perf-PID.map lists the same functions as text, without times, code or lines. It is
 * read for a process that has no jitdump, or whose jitdump lacks its end. Names that tell of no
 * script or assembly, such as Java's, are left to the symbol reader of such maps.
 *
 * .NET 10 gives up a jitdump that was started on request, often before perf has seen it mapped. So
 * when our recorder has attached, the jitdump is looked for anyway, and the map continues it.
 * The machine code is then read from the process itself. */
#include "jitdump.h"

#include "format.h"
#include "mappings.h"
#include "side-files.h"
#include "this-machine.h"
#include <hotloupe/keyed-table.h>

#include <glib/gi18n-lib.h>

/* By this time after a process has ended, all that it wrote has been read. */
#define LINGER_NS INT64_C(3000000000)

enum {
    MAGIC = 0x4a695444,
    HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    FLAG_PROCESSOR_CLOCK = 1,
    V8_PADDING = (int)0xdeadbeef, /* in the header */

    CODE_LOAD = 0,
    CODE_MOVE = 1,
    CODE_DEBUG_INFO = 2,

    HEAD_BYTES = 4096, /* of a record, which hold the name of its function */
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
    TROUBLE_UNFLUSHED,
    N_TROUBLES,
} Trouble;

typedef struct {
    PerfChange mapping; /* the one that announced it */
    PerfChanges *changes;
    bool big_endian;
    bool is_timed;         /* on the recording's clock */
    PerfJitReader *reader; /* once the header has been read */
    GHashTable *functions;
    GHashTable *starts; /* HlRowKey: of the functions that it has listed */
    uint64_t offset;    /* of the next record; 0 before the header has been read */
    uint64_t size;
    int64_t last_ns;  /* of the records so far */
    int64_t known_ns; /* see perf_jit_dumps_get_known_time() */
    Trouble trouble;
    bool is_done;
    PerfDotnetEvents *events; /* or NULL */
    bool awaits_events;       /* for its next record */
    bool is_attached;
    bool is_running; /* now, on this machine */

    /* While it is being read. */
    HlSource *source;
    uint8_t *window;
    uint64_t window_start;
    size_t window_size;
} Dump;

typedef struct {
    HlRowKey pid;
    PerfChange mapping; /* the process's first of anonymous memory, named after the map */
    uint64_t offset;    /* of the next line */

    /* Lines have no times. While they wait for .NET's events, these tell how old they can be. */
    int64_t read_ns; /* all that was written by then has been read */
    int64_t seen_ns; /* when the file had `seen_size` */
    uint64_t seen_size;
} Map;

struct PerfJitDumps {
    PerfSurvey *survey;
    PerfDotnet *dotnet;
    HlBuilder *builder;
    bool is_timed;
    bool is_live;
    GPtrArray *all;        /* Dump */
    GHashTable *seen;      /* their names, which are interned */
    GHashTable *writing;   /* a pid -> its Dump, while that may grow */
    GHashTable *maps;      /* Map */
    GPtrArray *all_maps;   /* the same, in order */
    GHashTable *of_dotnet; /* the pids that have loaded .NET */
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
    dump->last_ns = MAX(dump->last_ns, change.time_ns - 1);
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
        HlCursor head = body;
        head.left = MIN(head.left, HEAD_BYTES);
        g_autofree char *name = perf_dup_text(head);
        function->name = g_string_chunk_insert_const(dump->changes->strings, name);
        hl_cursor_take(&body, strlen(name) + 1);
        change.code =
            perf_jit_reader_take_function(dump->reader, name, change.start, change.length,
                                          strlen(name) < HEAD_BYTES ? body : (HlCursor){0});
        change.name = function->name;
        dump->awaits_events =
            dump->events && !perf_dotnet_events_describe(dump->events, &change, change.time_ns);
    }
    if (dump->awaits_events) {
        perf_change_drop_code(&change);
        return true;
    }
    dump->last_ns = MAX(dump->last_ns, change.time_ns);
    hl_keyed_table_ensure(dump->starts, HL_ROW_KEY(change.start), sizeof(HlRowKey));
    change.name = function->name;
    if (change.name)
        g_array_append_val(dump->changes->list, change);
    return true;
}

/* A record that is too long to keep, or is cut short, still names its function. */
static bool take_record(Dump *dump, uint32_t type, uint64_t time_ns, uint32_t size)
{
    HlCursor body = peek(dump, dump->offset);
    g_autofree uint8_t *whole = NULL;
    if (size > body.left && size <= MIN(HL_MAX_BODY_BYTES, dump->size - dump->offset)) {
        whole = g_malloc(size);
        int64_t got = hl_source_read(dump->source, dump->offset, whole, size, NULL);
        body.at = whole;
        body.left = (size_t)MAX(got, 0);
    }
    if (body.left < MIN(size, HEAD_BYTES))
        return type == CODE_DEBUG_INFO;
    body.left = MIN(body.left, size);
    hl_cursor_take(&body, RECORD_HEADER_BYTES);
    if (type != CODE_DEBUG_INFO)
        return add_code(dump, type, time_ns, body);
    perf_jit_reader_take_lines(dump->reader, body);
    return true;
}

static bool read_header(Dump *dump)
{
    HlCursor header = peek(dump, 0);
    uint32_t magic = hl_cursor_u32(&header);
    dump->big_endian = header.big_endian = magic == GUINT32_SWAP_LE_BE(MAGIC);
    hl_cursor_u32(&header); /* the version */
    dump->offset = hl_cursor_u32(&header);
    hl_cursor_u32(&header); /* the machine */
    dump->reader =
        perf_jit_reader_new(hl_cursor_u32(&header) == (uint32_t)V8_PADDING, dump->changes->strings);
    hl_cursor_take(&header, sizeof(uint32_t) + sizeof(uint64_t)); /* the pid and the time */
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
        if (type <= CODE_DEBUG_INFO && !take_record(dump, type, time_ns, size))
            return TROUBLE_DAMAGED;
        if (dump->awaits_events)
            break;
        dump->offset += size;
    }
    return dump->is_timed ? TROUBLE_NONE : TROUBLE_CLOCK;
}

/* A file that ends with a whole record, and not with a full buffer, has been flushed. .NET has
 * no buffer. */
static bool is_flushed(const Dump *dump)
{
    return dump->events ? !dump->awaits_events
                        : dump->offset == dump->size && dump->size % BUFFER_UNIT != 0;
}

static void read_dump(PerfJitDumps *dumps, Dump *dump, bool is_last)
{
    bool is_stale = false;
    g_autoptr(HlSource) source =
        perf_side_file_open(&dump->mapping, dumps->survey, dumps->builder, &is_stale);
    if (source) {
        dump->source = source;
        dump->size = (uint64_t)MAX(hl_source_measure(source, NULL), 0);
        dump->window_size = 0;
        dump->awaits_events = false;
        if (dump->events)
            perf_dotnet_events_read_code(dump->events, is_last);
        dump->trouble = read_records(dump, is_last);
    } else if (dump->offset == 0) {
        dump->trouble = is_stale ? TROUBLE_STALE : TROUBLE_MISSING;
    }
    dump->is_done = is_last || !source || dump->trouble == TROUBLE_DAMAGED;
    dump->known_ns =
        dump->is_done || (is_flushed(dump) && dump->is_timed) ? HL_TIME_MAX : dump->last_ns;
}

/* --- perf-PID.map --- */

/* `dump` is the process's jitdump, or NULL. Returns false if the line must wait. */
static bool add_line(PerfChanges *changes, const Map *map, Dump *dump, char *line)
{
    PerfChange change = {dump ? dump->last_ns : map->mapping.time_ns, PERF_CHANGE_JIT_CODE,
                         .pid = map->mapping.pid};
    const char *text = perf_map_parse_line(line, &change.start, &change.length);
    g_autofree HlJitName *name = text ? hl_jit_name_parse(text) : NULL;
    if (name && dump && !dump->is_attached)
        dump->trouble = TROUBLE_UNFLUSHED;
    if (!name || changes->list->len >= PERF_MAX_CHANGES ||
        (dump && hl_keyed_table_find(dump->starts, HL_ROW_KEY(change.start))))
        return true;
    change.name = g_string_chunk_insert_const(changes->strings, text);
    if (dump && dump->events && !perf_dotnet_events_describe(dump->events, &change, map->read_ns)) {
        dump->known_ns = MIN(dump->known_ns, map->read_ns);
        return false;
    }
    if (change.code && dump && dump->is_running && change.length <= HL_MAX_BODY_BYTES)
        change.code->bytes = process_read_memory(change.pid, change.start, change.length);
    g_array_append_val(changes->list, change);
    return true;
}

static void add_lines(PerfJitDumps *dumps, Map *map, Dump *dump, HlSource *source)
{
    char *window = (char *)dumps->window;
    for (char *line = NULL; line != window;) {
        int64_t got = hl_source_read(source, map->offset, window, WINDOW_BYTES, NULL);
        line = window;
        for (char *end; got > 0 && (end = memchr(line, '\n', (size_t)(window + got - line)));
             line = end + 1) {
            *end = '\0';
            if (!add_line(&dumps->survey->changes, map, dump, line))
                return;
            map->offset += (uint64_t)(end + 1 - line);
        }
    }
}

static void read_map(PerfJitDumps *dumps, Map *map)
{
    Dump *dump = g_hash_table_lookup(dumps->writing, GINT_TO_POINTER(map->mapping.pid));
    if (dump && (dump->is_attached ? dump->awaits_events : !dump->is_done || is_flushed(dump)))
        return;
    g_autoptr(HlSource) source =
        perf_side_file_open(&map->mapping, dumps->survey, dumps->builder, &(bool){false});
    if (!source)
        return;
    if (dump && dump->is_attached && map->offset >= map->seen_size) {
        int64_t now_ns = g_get_monotonic_time() * 1000;
        map->read_ns = map->seen_ns ? map->seen_ns : now_ns;
        map->seen_ns = now_ns;
        map->seen_size = (uint64_t)MAX(hl_source_measure(source, NULL), 0);
    }
    add_lines(dumps, map, dump, source);
}

static void expect_map(PerfJitDumps *dumps, const PerfChange *mapping)
{
    Map *map = hl_keyed_table_ensure(dumps->maps, HL_ROW_KEY(mapping->pid), sizeof *map);
    if (map->mapping.name)
        return;
    g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", mapping->pid);
    map->mapping = *mapping;
    map->mapping.name = g_string_chunk_insert_const(dumps->survey->changes.strings, path);
    g_ptr_array_add(dumps->all_maps, map);
}

/* --- Both --- */

static void explain(Trouble trouble, const char *path, HlBuilder *builder)
{
    HlNote note = {.size = sizeof note, .kind = "jitdump"};
    g_autofree char *cause = NULL;
    if (trouble == TROUBLE_MISSING || trouble == TROUBLE_STALE) {
        note.title = _("A list of JIT code is missing");
        cause = perf_side_file_explain(path, trouble == TROUBLE_STALE, &note.remedy);
    } else if (trouble == TROUBLE_UNFLUSHED) {
        note.title = _("Some JIT code has no lines");
        cause = g_strdup_printf(
            _("The program was ended before it had written all of %s. The functions that it "
              "compiled last have names, but no lines or instructions."),
            path);
        note.remedy =
            _("Let the program exit by itself, or have it call process.exit() on SIGTERM.");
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
    Dump *dump = data;
    g_hash_table_unref(dump->functions);
    g_hash_table_unref(dump->starts);
    g_clear_pointer(&dump->reader, perf_jit_reader_free);
    g_clear_pointer(&dump->events, perf_dotnet_events_free);
    g_free(dump);
}

PerfJitDumps *perf_jit_dumps_new(const PerfRecording *recording, PerfSurvey *survey,
                                 PerfDotnet *dotnet, HlBuilder *builder)
{
    PerfJitDumps *dumps = g_new(PerfJitDumps, 1);
    dumps->survey = survey;
    dumps->dotnet = dotnet;
    dumps->builder = builder;
    dumps->is_timed = perf_events_get(recording->events, 0)->has_monotonic_times;
    dumps->is_live = recording->is_live;
    dumps->all = g_ptr_array_new_with_free_func(dump_free);
    dumps->seen = g_hash_table_new(NULL, NULL);
    dumps->writing = g_hash_table_new(NULL, NULL);
    dumps->maps = hl_keyed_table_new(NULL);
    dumps->all_maps = g_ptr_array_new();
    dumps->of_dotnet = g_hash_table_new(NULL, NULL);
    return dumps;
}

void perf_jit_dumps_free(PerfJitDumps *dumps)
{
    g_ptr_array_unref(dumps->all);
    g_hash_table_unref(dumps->seen);
    g_hash_table_unref(dumps->writing);
    g_hash_table_unref(dumps->maps);
    g_ptr_array_unref(dumps->all_maps);
    g_hash_table_unref(dumps->of_dotnet);
    g_free(dumps);
}

/* Unless the mapping is a guess, the dump is expected even without events. */
static void expect_dump(PerfJitDumps *dumps, PerfChange mapping, bool is_guess)
{
    if (g_hash_table_contains(dumps->seen, mapping.name))
        return;
    PerfDotnetEvents *events =
        dumps->is_timed ? perf_dotnet_events_new(dumps->dotnet, &mapping) : NULL;
    if (is_guess && !events)
        return;
    Dump *dump = g_new(Dump, 1);
    *dump = (Dump){mapping,
                   &dumps->survey->changes,
                   .is_timed = dumps->is_timed,
                   .functions = hl_keyed_table_new(NULL),
                   .starts = hl_keyed_table_new(NULL),
                   .last_ns = mapping.time_ns,
                   .events = events,
                   .is_attached = events && mapping.time_ns <= 0,
                   .is_running = dumps->is_live,
                   .window = dumps->window};
    g_ptr_array_add(dumps->all, dump);
    g_hash_table_add(dumps->seen, (void *)mapping.name);
    g_hash_table_insert(dumps->writing, GINT_TO_POINTER(mapping.pid), dump);
}

/* perf gives no time to what a process had mapped before the recording. */
static void expect_dump_of_attached(PerfJitDumps *dumps, PerfChange library)
{
    g_autofree char *path = g_strdup_printf("/tmp/jit-%d.dump", library.pid);
    library.name = g_string_chunk_insert_const(dumps->survey->changes.strings, path);
    expect_dump(dumps, library, true);
}

void perf_jit_dumps_read(PerfJitDumps *dumps, bool is_last)
{
    PerfChanges *changes = &dumps->survey->changes;
    guint n_recorded = changes->list->len;
    for (guint i = changes->n_applied; i < n_recorded; i++) {
        const PerfChange *change = &g_array_index(changes->list, PerfChange, i);
        if (change->type == PERF_RECORD_MMAP && perf_change_is_anonymous(change) &&
            !(change->misc & PERF_MISC_MMAP_DATA))
            expect_map(dumps, change);
        bool is_dotnet =
            change->type == PERF_RECORD_MMAP && hl_runtime_find(change->name) == HL_RUNTIME_DOTNET;
        if (is_dotnet)
            g_hash_table_add(dumps->of_dotnet, GINT_TO_POINTER(change->pid));
        if (perf_side_file_is_announced(change, "jit-[0-9]+", ".dump"))
            expect_dump(dumps, *change, false);
        else if (is_dotnet && change->time_ns <= 0)
            expect_dump_of_attached(dumps, *change);
    }
    for (guint i = 0; i < dumps->all->len; i++) {
        Dump *dump = dumps->all->pdata[i];
        if (!dump->is_done)
            read_dump(dumps, dump, is_last);
    }
    for (guint i = 0; i < dumps->all_maps->len; i++)
        read_map(dumps, dumps->all_maps->pdata[i]);
    if (changes->list->len > n_recorded)
        perf_changes_sort(changes);
}

const char *perf_jit_dumps_name_rest(const PerfJitDumps *dumps, const PerfChange *mapping)
{
    if (!g_hash_table_contains(dumps->of_dotnet, GINT_TO_POINTER(mapping->pid)))
        return NULL;
    const Dump *dump = g_hash_table_lookup(dumps->writing, GINT_TO_POINTER(mapping->pid));
    if (perf_change_is_anonymous(mapping))
        return dump && dump->events && !dump->is_attached ? "[unlisted code]" : NULL;
    return g_str_has_suffix(mapping->name, ".dll") ? PERF_PRECOMPILED_CODE : NULL;
}

int64_t perf_jit_dumps_get_known_time(const PerfJitDumps *dumps, int32_t pid)
{
    const Dump *dump = g_hash_table_lookup(dumps->writing, GINT_TO_POINTER(pid));
    return dump ? dump->known_ns : HL_TIME_MAX;
}

int64_t perf_jit_dumps_get_ready_time(const PerfJitDumps *dumps, int32_t pid)
{
    const Dump *dump = g_hash_table_lookup(dumps->writing, GINT_TO_POINTER(pid));
    if (!dump)
        return HL_TIME_MAX;
    return MIN(dump->known_ns,
               dump->events ? perf_dotnet_events_get_known_time(dump->events) : HL_TIME_MAX);
}

static bool has_long_ended(const PerfJitDumps *dumps, const Dump *dump, int64_t time_ns)
{
    const HlProcess *process = hl_builder_get_process(
        dumps->builder,
        hl_builder_find_process(dumps->builder, dump->mapping.pid, dump->mapping.time_ns));
    return process && time_ns > LINGER_NS && process->lifetime.end_ns < time_ns - LINGER_NS;
}

void perf_jit_dumps_read_activity(PerfJitDumps *dumps, int64_t until_ns)
{
    for (guint i = 0; i < dumps->all->len; i++) {
        Dump *dump = dumps->all->pdata[i];
        if (!dump->events)
            continue;
        /* A build starts hundreds of processes, and each is let go when it has ended. */
        bool is_last = until_ns == HL_TIME_MAX || has_long_ended(dumps, dump, until_ns);
        perf_dotnet_events_read_activity(dump->events,
                                         is_last ? HL_TIME_MAX : MIN(until_ns, dump->known_ns));
        if (is_last)
            g_clear_pointer(&dump->events, perf_dotnet_events_free);
    }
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
