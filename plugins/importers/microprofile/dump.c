/* See dump.h. Each frame has a log for each thread, in which scopes are entered and left. */
#include "dump.h"

#include "script.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The places of arguments. */
enum {
    NAME = 1, /* of a group or a timer */
    TIMER_GROUP = 2,

    FRAME_START = 1,
    FRAME_END = 2,
    N_FRAME_ARRAYS = 4, /* its last: times, types, timers and labels */
    FRAME_ARGUMENTS = 9,
    EARLY_FRAME_ARGUMENTS = 7, /* without the GPU's times */

    COUNTER_PARENT = 1,
    COUNTER_FIRST_CHILD = 3,
    COUNTER_NAME = 5,
    COUNTER_VALUE = 6,
    COUNTER_LEAST = 7,
    COUNTER_FORMAT = 12,
    COUNTER_HISTORY = 15,
};

/* The types of a log's entries. A meta count is added to the last. */
enum {
    LEAVE = 0,
    ENTER = 1,
    LABEL = 3,
    EARLY_META = 4,
    META = 8,
};

enum {
    FORMAT_BYTES = 1,
    MAX_FIELDS = 32,
    MAX_HELD_MEGABYTES = 256, /* of variables. A frame's are dropped once it is read. */
    MAX_COUNTERS = 10000,
    MAX_COUNTER_DEPTH = 16,
    SEARCHED_SCOPES = 64, /* for the one that is left */
};

typedef struct {
    char *name;
    HlCategoryId category;
} Timer;

typedef struct {
    Value value;
    int64_t bytes;
    int64_t *room; /* which gets those back */
} Variable;

typedef struct {
    const char *key;
    const char *label; /* or NULL for a count */
    int64_t count;
} Note;

typedef struct {
    uint32_t timer;
    HlThreadId thread;
    HlTimeRange time;
    GArray *notes; /* or NULL */
} Scope;

typedef struct {
    HlBuilder *builder;
    GHashTable *variables; /* name -> Variable */
    GArray *groups;        /* HlCategoryId */
    GArray *timers;
    GArray *scopes;  /* as they were entered, which of two with equal times tells the outer */
    GPtrArray *open; /* for each thread, by its row in the builder: guint, indices of scopes */
    HlThreadId frame_thread;
    GArray *frame_starts; /* int64_t */
    uint64_t n_unreadable;
    GStringChunk *texts; /* of notes, which repeat */
    int64_t *room;       /* bytes */
} Dump;

static const Value *get_variable(const Dump *dump, const char *name)
{
    static const Value nothing = {NAN};
    const Variable *variable = g_hash_table_lookup(dump->variables, name);
    return variable ? &variable->value : &nothing;
}

/* HL_NONE unless it is below `count`. */
static uint32_t as_index(const Value *value, guint count)
{
    return value->number >= 0 && value->number < count ? (uint32_t)value->number : HL_NONE;
}

static int64_t as_integer(double number)
{
    return fabs(number) < 0x1p62 ? llround(number) : 0;
}

/* Ticks before the dump's start are written as unsigned, and so are huge. */
static int64_t as_time(double milliseconds)
{
    return fabs(milliseconds) < 1e9 ? llround(milliseconds * 1e6) : 0;
}

/* --- Scopes --- */

static Scope *get_open(const Dump *dump, const GArray *open, guint depth)
{
    return &g_array_index(dump->scopes, Scope, g_array_index(open, guint, depth));
}

/* Counts with one name are added up. */
static void add_note(Dump *dump, Scope *scope, const char *key, const char *label, int64_t count)
{
    if (scope && !scope->notes)
        scope->notes = g_array_new(FALSE, FALSE, sizeof(Note));
    for (guint i = 0; scope && !label && i < scope->notes->len; i++) {
        Note *note = &g_array_index(scope->notes, Note, i);
        if (g_str_equal(note->key, key)) {
            note->count = as_integer((double)note->count + (double)count);
            return;
        }
    }
    if (scope && scope->notes->len < MAX_FIELDS) {
        Note note = {g_string_chunk_insert_const(dump->texts, key),
                     label ? g_string_chunk_insert_const(dump->texts, label) : NULL, count};
        g_array_append_val(scope->notes, note);
    }
}

static void add_scope(Dump *dump, Scope scope)
{
    Timer timer = g_array_index(dump->timers, Timer, scope.timer);
    g_autoptr(GArray) notes = scope.notes;
    HlField fields[MAX_FIELDS];
    char counts[MAX_FIELDS][24];
    HlMarker marker = {sizeof marker,          timer.name, scope.time, scope.thread, timer.category,
                       notes ? notes->len : 0, fields};
    for (guint i = 0; i < marker.n_fields; i++) {
        Note note = g_array_index(notes, Note, i);
        g_snprintf(counts[i], sizeof counts[i], "%" G_GINT64_FORMAT, note.count);
        fields[i] = (HlField){note.key, note.label ? note.label : counts[i]};
    }
    hl_builder_add_scope(dump->builder, &marker);
}

static void leave(Dump *dump, HlThreadId thread, uint32_t timer, int64_t time_ns)
{
    GArray *open = dump->open->pdata[thread];
    for (guint i = open->len; i-- > 0 && open->len - i <= SEARCHED_SCOPES;) {
        if (get_open(dump, open, i)->timer == timer) {
            get_open(dump, open, i)->time.end_ns = time_ns;
            g_array_remove_index(open, i);
            return;
        }
    }
    g_array_append_vals(dump->scopes, &(Scope){timer, thread, {HL_TIME_MIN, time_ns}}, 1);
}

static void enter(Dump *dump, HlThreadId thread, uint32_t timer, int64_t time_ns)
{
    g_array_append_vals(dump->open->pdata[thread], &dump->scopes->len, 1);
    g_array_append_vals(dump->scopes, &(Scope){timer, thread, {time_ns, HL_TIME_MAX}}, 1);
}

/* Of those that were never entered, the last to be left is the outermost. */
static void add_scopes(Dump *dump)
{
    const Scope *scopes = (void *)dump->scopes->data;
    for (guint i = dump->scopes->len; i-- > 0;) {
        if (scopes[i].time.start_ns == HL_TIME_MIN)
            add_scope(dump, scopes[i]);
    }
    for (guint i = 0; i < dump->scopes->len; i++) {
        if (scopes[i].time.start_ns != HL_TIME_MIN)
            add_scope(dump, scopes[i]);
    }
}

/* `log` has the thread's row of each of the frame's arrays. */
static void read_log(Dump *dump, HlThreadId thread, const Value *const *log, int first_meta)
{
    const Value *ticks = value_at(log[0], value_count(log[0]) - 1);
    const Value *meta_names = get_variable(dump, "MetaNames");
    GArray *open = dump->open->pdata[thread];
    for (guint i = 0; i < value_count(log[1]); i++) {
        double type = value_at(log[1], i)->number;
        const Value *index = value_at(log[2], i);
        uint32_t timer = as_index(index, dump->timers->len);
        double time_ms = value_at(ticks, i)->number * value_at(log[0], 0)->number;
        Scope *scope = open->len ? get_open(dump, open, open->len - 1) : NULL;
        if (type >= first_meta)
            add_note(dump, scope, value_get_text(value_at(meta_names, as_index(index, G_MAXINT))),
                     NULL, as_integer(type - first_meta));
        else if (type == LABEL)
            add_note(dump, scope, "label",
                     value_get_text(value_at(log[3], as_index(index, G_MAXINT))), 0);
        else if (type != ENTER && type != LEAVE)
            continue;
        else if (timer == HL_NONE || isnan(time_ms))
            dump->n_unreadable++;
        else if (type == ENTER)
            enter(dump, thread, timer, as_time(time_ms));
        else
            leave(dump, thread, timer, as_time(time_ms));
    }
}

static void add_threads(Dump *dump)
{
    const Value *names = get_variable(dump, "ThreadNames");
    HlProcessId process = hl_builder_add_process(dump->builder, -1, HL_TIME_MIN);
    hl_builder_name_process(dump->builder, process, value_get_text(get_variable(dump, "DumpHost")));
    for (guint i = 0; i < value_count(names); i++) {
        int64_t tid = as_integer(value_at(get_variable(dump, "ThreadIds"), i)->number);
        HlThreadId thread =
            hl_builder_add_thread(dump->builder, process, tid > 0 ? tid : -1, HL_TIME_MIN);
        hl_builder_name_thread(dump->builder, thread, value_get_text(value_at(names, i)));
        g_ptr_array_add(dump->open, g_array_new(FALSE, FALSE, sizeof(guint)));
    }
    dump->frame_thread = hl_builder_add_thread(dump->builder, process, -1, HL_TIME_MIN);
    hl_builder_name_thread(dump->builder, dump->frame_thread, "Frames");
}

/* Returns false if it is not a frame as this format has them. */
static bool read_frame(Dump *dump, const Value *call)
{
    guint count = value_count(call);
    if (count != FRAME_ARGUMENTS && count != EARLY_FRAME_ARGUMENTS)
        return false;
    const Value *arrays[N_FRAME_ARRAYS];
    for (guint i = 0; i < N_FRAME_ARRAYS; i++) {
        arrays[i] = get_variable(dump, value_get_text(value_at(call, count - N_FRAME_ARRAYS + i)));
        if (!arrays[i]->items)
            return false;
    }
    if (dump->frame_starts->len == 0)
        add_threads(dump);
    for (HlThreadId thread = 0; thread < MIN(dump->open->len, value_count(arrays[1])); thread++) {
        const Value *log[] = {value_at(arrays[0], thread), value_at(arrays[1], thread),
                              value_at(arrays[2], thread), value_at(arrays[3], thread)};
        read_log(dump, thread, log, count == FRAME_ARGUMENTS ? META : EARLY_META);
    }
    for (guint i = count - N_FRAME_ARRAYS; i < count; i++)
        g_hash_table_remove(dump->variables, value_get_text(value_at(call, i)));
    HlTimeRange time = {as_time(value_at(call, FRAME_START)->number),
                        as_time(value_at(call, FRAME_END)->number)};
    g_array_append_val(dump->frame_starts, time.start_ns);
    hl_builder_add_marker(dump->builder,
                          &(HlMarker){sizeof(HlMarker), "Frame", time, dump->frame_thread});
    return true;
}

/* --- Counters and context switches --- */

static char *name_counter(const Value *counters, const Value *counter)
{
    GString *name = g_string_new(NULL);
    for (int depth = 0; counter->items && depth < MAX_COUNTER_DEPTH; depth++) {
        g_string_prepend(name, depth ? "/" : "");
        g_string_prepend(name, value_get_text(value_at(counter, COUNTER_NAME)));
        counter = value_at(counters, as_index(value_at(counter, COUNTER_PARENT), G_MAXINT));
    }
    return g_string_free(name, FALSE);
}

/* A history ends with the last frame, and so does a counter that has only its present value. */
static void add_counter(Dump *dump, const Value *counters, const Value *counter)
{
    const Value *history = value_at(counter, COUNTER_HISTORY);
    double value = value_at(counter, COUNTER_VALUE)->number;
    if (value_count(history) == 0 && value == 0 &&
        value_at(counter, COUNTER_FIRST_CHILD)->number >= 0)
        return; /* it only holds others */
    g_autofree char *name = name_counter(counters, counter);
    HlCounterId id = hl_builder_add_counter(
        dump->builder, 0, name,
        value_at(counter, COUNTER_FORMAT)->number == FORMAT_BYTES ? HL_UNIT_BYTES : HL_UNIT_COUNT);
    for (guint back = MIN(MAX(value_count(history), 1), dump->frame_starts->len); back > 0;
         back--) {
        if (value_count(history) > 0)
            value = value_at(history, value_count(history) - back)->number +
                    value_at(counter, COUNTER_LEAST)->number;
        hl_builder_add_real_counter_value(
            dump->builder, id,
            g_array_index(dump->frame_starts, int64_t, dump->frame_starts->len - back),
            fabs(value) < 0x1p62 ? value : 0);
    }
}

/* Each is the thread that comes in, the one that goes out, and the CPU. */
static void add_switches(Dump *dump)
{
    const Value *switches = get_variable(dump, "CSwitchThreadInOutCpu");
    const Value *times = get_variable(dump, "CSwitchTime");
    for (guint i = 0; i < MIN(value_count(times), value_count(switches) / 3); i++) {
        for (guint is_out = 2; is_out-- > 0;) {
            int64_t tid = as_integer(value_at(switches, 3 * i + is_out)->number);
            HlSwitch event = {sizeof event,
                              is_out ? HL_SWITCH_BLOCK : HL_SWITCH_IN,
                              MAX(as_time(value_at(times, i)->number), 0),
                              tid > 0 ? hl_builder_find_thread(dump->builder, tid, 0) : HL_NONE,
                              as_index(value_at(switches, 3 * i + 2), HL_CPU_UNKNOWN),
                              HL_NONE,
                              HL_NONE};
            if (event.thread != HL_NONE)
                hl_builder_add_switch(dump->builder, &event);
        }
    }
}

/* --- Statements --- */

static void variable_free(void *data)
{
    Variable *variable = data;
    *variable->room += variable->bytes;
    value_clear(&variable->value);
    g_free(variable);
}

static void timer_clear(void *data)
{
    g_free(((Timer *)data)->name);
}

/* Timers and groups never give their `bytes` back. */
static bool take_statement(Dump *dump, const char *name, Value *value, int64_t bytes)
{
    const char *function = value->items ? value_get_text(value) : "";
    if (g_str_equal(function, "MakeFrame")) {
        *dump->room += bytes;
        return read_frame(dump, value);
    }
    if (g_str_equal(function, "MakeGroup")) {
        HlCategoryId category =
            hl_builder_add_category(dump->builder, value_get_text(value_at(value, NAME)));
        g_array_append_val(dump->groups, category);
    } else if (g_str_equal(function, "MakeTimer")) {
        uint32_t group = as_index(value_at(value, TIMER_GROUP), dump->groups->len);
        Timer timer = {g_strdup(value_get_text(value_at(value, NAME))),
                       group == HL_NONE ? HL_CATEGORY_DEFAULT
                                        : g_array_index(dump->groups, HlCategoryId, group)};
        g_array_append_val(dump->timers, timer);
    } else {
        Variable variable = {*value, bytes, dump->room};
        g_hash_table_insert(dump->variables, g_strdup(name), g_memdup2(&variable, sizeof variable));
        *value = (Value){NAN};
    }
    return true;
}

/* Returns whether it came to the last statement, after which the viewer's code goes on. */
static bool read_statements(Dump *dump, const char *text)
{
    for (bool is_well = true; is_well;) {
        Value value;
        int64_t room = *dump->room;
        g_autofree char *name = script_read_statement(&text, &value, dump->room);
        is_well = name && take_statement(dump, name, &value, room - *dump->room) &&
                  hl_builder_check(dump->builder, NULL);
        value_clear(&value);
        if (is_well && g_str_equal(name, "CSwitchTime"))
            return true;
    }
    return false;
}

static void finish(Dump *dump, bool is_whole)
{
    const Value *counters = get_variable(dump, "CounterInfo");
    for (guint i = 0; i < value_count(counters); i++)
        add_counter(dump, counters, value_at(counters, i));
    add_switches(dump);
    add_scopes(dump);
    if (!is_whole || dump->n_unreadable > 0)
        hl_builder_add_note(
            dump->builder,
            &(HlNote){sizeof(HlNote), is_whole ? "damaged" : "cut-short",
                      is_whole ? _("The file is damaged") : _("Later events are missing"),
                      is_whole ? _("Some scopes have no timer or no time, and are left out.")
                               : _("It is cut short, or is damaged."),
                      _("Copy the file again, or record again.")});
}

bool dump_read(const char *text, HlBuilder *builder, GError **error)
{
    int64_t room = (int64_t)MAX_HELD_MEGABYTES << 20;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GHashTable) variables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, variable_free);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(HlCategoryId));
    g_autoptr(GArray) timers = g_array_new(FALSE, FALSE, sizeof(Timer));
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) frame_starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_set_clear_func(timers, timer_clear);
    Dump dump = {builder, variables, groups,       timers,         scopes,
                 open,    HL_NONE,   frame_starts, .texts = texts, .room = &room};
    bool is_whole = read_statements(&dump, text);
    if (room < 0 || value_count(get_variable(&dump, "CounterInfo")) > MAX_COUNTERS) {
        for (guint i = 0; i < scopes->len; i++)
            g_clear_pointer(&g_array_index(scopes, Scope, i).notes, g_array_unref);
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It has a frame that takes more than %d MB, or more than %d counters, which "
                      "are the limits."),
                    MAX_HELD_MEGABYTES, MAX_COUNTERS);
        return false;
    }
    if (frame_starts->len > 0)
        finish(&dump, is_whole);
    else
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It holds no frame: it is cut short or damaged, or from a version of "
                              "microprofile that is not read."));
    return frame_starts->len > 0;
}
