/* Reads what heaptrack's interpreter writes. Each line is a letter and numbers in hexadecimal:
 *
 *     v release format                          X command line
 *     s length text                             a string; before format 3 it has no length
 *     i address module [function [file line]]…  a place in code, its innermost function first
 *     t place caller                            a stack
 *     a bytes stack                             a kind of block
 *     + kind                - kind              one such block is allocated, or freed
 *     c milliseconds        R resident pages    I page size, pages of the machine
 *
 * Rows are numbered as they come: kinds from 0, and the others from 1, so that 0 means none. A row
 * comes before its first use. There are no threads, and no block has an identity.
 *
 * One thread unpacks the file and cuts it into batches of lines, while another feeds the builder.
 */
#include "failure-comment.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

#define NS_PER_MS INT64_C(1000000)
#define MAX_MILLISECONDS (UINT64_C(1) << 40)
#define MAX_PAGES (UINT64_C(1) << 36)
#define MAX_PAGE_BYTES (UINT64_C(1) << 26)

enum {
    FIRST_WITH_SIZED_STRINGS = 3,
    NEWEST_FORMAT = 3,
    FORMAT_1_RELEASE = 0x010200, /* which a file of format 1 may give in place of both numbers */
    MAX_DIGITS = 16,
    MAX_INLINED = 1024,
    N_BATCHES = 4,
    BATCH_LINES = 1 << 16,
    BATCH_TEXT_BYTES = 1 << 20,
};

/* Nearly all lines allocate or free. Those are a number: twice their kind, plus 1 for a free. */
#define OTHER_LINE UINT32_MAX

typedef struct {
    uint32_t *lines;
    uint32_t count;
    GString *text; /* of the other lines, each ending in a NUL */
} Batch;

typedef struct {
    guint first; /* in `frames` */
    guint count;
} Place;

typedef struct {
    int64_t bytes;
    HlStackHandle stack;
    uint32_t newest; /* its Block that was allocated last, or HL_NONE */
} Kind;

typedef struct {
    HlBlockId id;
    uint32_t next; /* the one of its kind before it; or for a spare row, the next spare */
} Block;

typedef struct {
    HlBuilder *builder;
    HlProcessId process;
    HlThreadId thread;
    uint64_t format;
    int64_t time_ns;
    uint64_t page_bytes;
    HlCounterId resident;

    GPtrArray *strings;
    GArray *frames; /* HlFrameId */
    GArray *places;
    GArray *stacks; /* HlStackHandle */
    GArray *kinds;
    GArray *blocks; /* those that are not freed yet */
    uint32_t spare;

    Batch batches[N_BATCHES];
    uint64_t n_lines; /* that have reached the builder */
    bool is_damaged;  /* in the last of those */
    int should_stop;  /* atomic */

    uint64_t n_stray_frees;
    bool is_raw;
    bool has_status;
    bool has_end;
} Reader;

/* Takes a space and a number, or nothing. */
static inline bool take_number(const char **text, uint64_t *number)
{
    const char *at = *text;
    if (*at++ != ' ')
        return false;
    uint64_t value = 0;
    for (;; at++) {
        unsigned digit = (unsigned)(*at - '0');
        unsigned letter = (unsigned)(*at - 'a');
        if (digit > 9 && letter > 5)
            break;
        value = value << 4 | (digit <= 9 ? digit : letter + 10);
    }
    if (at == *text + 1 || at > *text + 1 + MAX_DIGITS || (*at && *at != ' '))
        return false;
    *text = at;
    *number = value;
    return true;
}

static inline bool take_below(const char **text, uint64_t limit, uint64_t *number)
{
    return take_number(text, number) && *number < limit;
}

static bool take_string(const Reader *self, const char **text, const char **string)
{
    uint64_t index = 0;
    bool is_valid = take_below(text, self->strings->len, &index);
    *string = is_valid ? self->strings->pdata[index] : NULL;
    return is_valid;
}

/* --- Tables --- */

static bool read_string(Reader *self, const char *text)
{
    uint64_t length = 0;
    bool is_sized = self->format >= FIRST_WITH_SIZED_STRINGS;
    if ((is_sized && !take_number(&text, &length)) || *text++ != ' ')
        return false;
    g_ptr_array_add(self->strings, g_strdup(text));
    return !is_sized || strlen(text) == length;
}

/* The address is left out, since the file does not say where its module was loaded. */
static bool read_place(Reader *self, const char *text)
{
    HlModule module = {.size = sizeof module};
    if (!take_number(&text, &(uint64_t){0}) || !take_string(self, &text, &module.path))
        return false;
    HlModuleId id = module.path ? hl_builder_add_module(self->builder, &module) : HL_NONE;
    Place place = {self->frames->len};
    do {
        HlFrame frame = {.size = sizeof frame, .module = id};
        uint64_t line = 0;
        if ((*text && !take_string(self, &text, &frame.name)) ||
            (*text && !(take_string(self, &text, &frame.file) && take_number(&text, &line))))
            return false;
        frame.line = line <= INT32_MAX ? (uint32_t)line : 0;
        frame.flags = *text ? HL_FRAME_INLINED : 0;
        g_array_append_vals(self->frames, &(HlFrameId){hl_builder_add_frame(self->builder, &frame)},
                            1);
    } while (++place.count < MAX_INLINED && *text);
    g_array_append_val(self->places, place);
    return !*text;
}

static bool read_stack(Reader *self, const char *text)
{
    uint64_t index = 0;
    uint64_t caller = 0;
    if (!take_below(&text, self->places->len, &index) ||
        !take_below(&text, self->stacks->len, &caller))
        return false;
    Place place = g_array_index(self->places, Place, index);
    HlStackHandle stack = hl_builder_add_stack(
        self->builder, g_array_index(self->stacks, HlStackHandle, caller),
        &g_array_index(self->frames, HlFrameId, place.first), place.count, HL_LEAF_FIRST);
    g_array_append_val(self->stacks, stack);
    return true;
}

static bool read_kind(Reader *self, const char *text)
{
    uint64_t bytes = 0;
    uint64_t stack = 0;
    if (!take_below(&text, INT64_MAX, &bytes) || !take_below(&text, self->stacks->len, &stack))
        return false;
    Kind kind = {(int64_t)bytes, g_array_index(self->stacks, HlStackHandle, stack), HL_NONE};
    g_array_append_val(self->kinds, kind);
    return true;
}

/* --- Events --- */

static void allocate(Reader *self, Kind *kind)
{
    if (self->spare == HL_NONE) {
        self->spare = self->blocks->len;
        g_array_append_vals(self->blocks, &(Block){HL_NONE, HL_NONE}, 1);
    }
    uint32_t row = self->spare;
    Block *block = &g_array_index(self->blocks, Block, row);
    self->spare = block->next;
    block->id =
        hl_builder_allocate(self->builder, self->time_ns, self->thread, kind->stack, kind->bytes);
    block->next = kind->newest;
    kind->newest = row;
}

/* Of equal blocks the newest is freed, which makes the same ones temporary as heaptrack does. */
static void release(Reader *self, Kind *kind)
{
    uint32_t row = kind->newest;
    if (row == HL_NONE) {
        self->n_stray_frees++;
        return;
    }
    Block *block = &g_array_index(self->blocks, Block, row);
    hl_builder_free_block(self->builder, self->time_ns, block->id);
    kind->newest = block->next;
    block->next = self->spare;
    self->spare = row;
}

static inline bool add_event(Reader *self, uint32_t event)
{
    if (event / 2 >= self->kinds->len)
        return false;
    Kind *kind = &g_array_index(self->kinds, Kind, event / 2);
    if (event % 2)
        release(self, kind);
    else
        allocate(self, kind);
    return true;
}

static bool read_time(Reader *self, const char *text)
{
    uint64_t ms = 0;
    if (!take_below(&text, MAX_MILLISECONDS, &ms))
        return false;
    self->time_ns = MAX(self->time_ns, (int64_t)ms * NS_PER_MS);
    hl_builder_include_time(self->builder, self->time_ns);
    return true;
}

static bool read_resident(Reader *self, const char *text)
{
    uint64_t pages = 0;
    if (!take_below(&text, MAX_PAGES, &pages))
        return false;
    if (self->page_bytes == 0)
        return true;
    if (self->resident == HL_NONE)
        self->resident =
            hl_builder_add_counter(self->builder, self->process, "Resident memory", HL_UNIT_BYTES);
    hl_builder_add_counter_value(self->builder, self->resident, self->time_ns,
                                 (int64_t)(pages * self->page_bytes));
    return true;
}

/* --- The file --- */

static void read_command(const Reader *self, const char *text)
{
    g_autofree char *line = g_strstrip(g_strdup(text));
    g_autofree char *program = g_strndup(line, strcspn(line, " "));
    hl_builder_set_command_line(self->builder, self->process, line);
    hl_builder_name_process(self->builder, self->process, hl_path_get_last_part(program));
}

static void read_comment(Reader *self, const char *text)
{
    self->has_end |= g_str_has_prefix(text, " strings: ");
    if (!self->has_status)
        self->has_status = failure_comment_read(self->builder, text + strspn(text, " "));
}

/* False if it makes no sense. */
static bool read_line(Reader *self, const char *line)
{
    const char *text = line + 1;
    switch (*line) {
    case '+': /* with no valid kind */
    case '-':
        return false;
    case 's':
        return read_string(self, text);
    case 'i':
        return read_place(self, text);
    case 't':
        return read_stack(self, text);
    case 'a':
        return read_kind(self, text);
    case 'c':
        return read_time(self, text);
    case 'R':
        return read_resident(self, text);
    case 'I':
        return take_below(&text, MAX_PAGE_BYTES, &self->page_bytes);
    case 'X':
        read_command(self, text);
        return true;
    case '#':
        read_comment(self, text);
        return true;
    case 'x': /* the program and its modules, which the interpreter takes out */
    case 'm':
        self->is_raw = self->kinds->len == 0;
        return false;
    case 'A': /* heaptrack attached to a running process */
    case 'S': /* a leak that the program wants suppressed */
    case '\0':
        return true;
    default:
        /* An argument of the command may hold line feeds. */
        return self->strings->len == 1;
    }
}

static bool read_version(const char *line, uint64_t *format)
{
    uint64_t release = 0;
    if (*line++ != 'v' || !take_number(&line, &release))
        return false;
    *format = release == FORMAT_1_RELEASE;
    return !*line || (take_number(&line, format) && !*line);
}

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    const char *text = (const char *)head;
    g_autofree char *first = g_strndup(text, strcspn(text, "\r\n"));
    const char *second = text + strlen(first) + strspn(text + strlen(first), "\r\n");
    bool goes_on = *second && strchr("xXIAs", *second) && g_ascii_isspace(second[1]);
    return goes_on && read_version(first, &(uint64_t){0}) ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

static void add_notes(const Reader *self)
{
    if (self->is_damaged) {
        g_autofree char *cause = g_strdup_printf(
            _("Line %s is damaged, so the rest was left out. Memory that was freed later counts as "
              "live."),
            hl_format_count((int64_t)self->n_lines).text);
        hl_builder_add_note(self->builder,
                            &(HlNote){sizeof(HlNote), "damaged", _("The file is damaged"), cause,
                                      _("Copy the file again, or record again.")});
    } else if (!self->has_end) {
        hl_builder_add_note(
            self->builder,
            &(HlNote){sizeof(HlNote), "cut-short", _("The file is cut short"),
                      _("It ends before the program did. Memory that was freed later counts as "
                        "live."),
                      _("Copy the file again, or record again.")});
    }
    if (self->n_stray_frees > 0) {
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "%s free has no allocation in the file, and was left out.",
                        "%s frees have no allocation in the file, and were left out.",
                        self->n_stray_frees),
            hl_format_count((int64_t)self->n_stray_frees).text);
        hl_builder_add_note(self->builder, &(HlNote){sizeof(HlNote), "stray-frees",
                                                     _("Frees without an allocation"), cause});
    }
}

static void run_batch(void *data, guint index, guint thread)
{
    Reader *self = data;
    const Batch *batch = &self->batches[index];
    const char *text = batch->text->str;
    bool is_sound = !self->is_damaged;
    uint32_t i = 0;
    for (; i < batch->count && is_sound; i++) {
        if (batch->lines[i] == OTHER_LINE) {
            is_sound = read_line(self, text);
            text += strlen(text) + 1;
        } else {
            is_sound = add_event(self, batch->lines[i]);
        }
    }
    self->n_lines += i;
    self->is_damaged = !is_sound;
    if (!is_sound || !hl_builder_check(self->builder, NULL))
        g_atomic_int_set(&self->should_stop, true);
}

/* Returns whether there are more lines. */
static bool fill_batch(Batch *batch, HlLineReader *reader, GError **error)
{
    uint32_t *lines = batch->lines;
    GString *others = g_string_truncate(batch->text, 0);
    uint32_t count = 0;
    bool has_more = true;
    while (count < BATCH_LINES && others->len < BATCH_TEXT_BYTES) {
        const char *line = hl_line_reader_next(reader, NULL, error);
        has_more = line && !hl_line_reader_is_unterminated(reader);
        if (!has_more)
            break;
        const char *text = line + 1;
        uint64_t kind = 0;
        if ((*line == '+' || *line == '-') && take_below(&text, OTHER_LINE / 2, &kind) && !*text) {
            lines[count++] = 2 * (uint32_t)kind + (*line == '-');
        } else {
            lines[count++] = OTHER_LINE;
            g_string_append_len(others, line, (gssize)strlen(line) + 1);
        }
    }
    batch->count = count;
    return has_more;
}

static void run_batches(Reader *self, HlLineReader *lines, GError **error)
{
    for (int i = 0; i < N_BATCHES; i++)
        self->batches[i] = (Batch){g_new(uint32_t, BATCH_LINES), 0, g_string_new(NULL)};
    HlRing *ring =
        hl_ring_new(&(HlRingPlan){sizeof(HlRingPlan), N_BATCHES, 1, run_batch, NULL, self});
    bool has_more = true;
    for (guint i = 0; has_more && !g_atomic_int_get(&self->should_stop); i = hl_ring_turn(ring))
        has_more = fill_batch(&self->batches[i], lines, error);
    hl_ring_free(ring);
    for (int i = 0; i < N_BATCHES; i++) {
        g_free(self->batches[i].lines);
        g_string_free(self->batches[i].text, TRUE);
    }
}

static bool read_body(Reader *self, HlLineReader *lines, GError **error)
{
    g_autoptr(GError) cause = NULL;
    run_batches(self, lines, &cause);
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (self->is_raw) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                            _("It is heaptrack’s raw data, which has no names yet; unpack it and "
                              "pass it through heaptrack_interpret, or record without --raw."));
        return false;
    }
    if (self->is_damaged && self->blocks->len == 0) {
        g_set_error(error, HL_ERROR, HL_ERROR_DAMAGED, _("Its line %s is damaged."),
                    hl_format_count((int64_t)self->n_lines).text);
        return false;
    }
    add_notes(self);
    return true;
}

static bool read_trace(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(HlLineReader) lines = hl_line_reader_new(source);
    g_autoptr(GError) cause = NULL;
    const char *first = hl_line_reader_next(lines, NULL, &cause);
    uint64_t format = 0;
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (!first || !read_version(first, &format) || format == 0 || format > NEWEST_FORMAT) {
        g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                    _("It has version %s of heaptrack’s format, and Hotloupe reads 1 to %d."),
                    hl_format_count((int64_t)MIN(format, INT64_MAX)).text, NEWEST_FORMAT);
        return false;
    }

    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(HlStackHandle));
    g_autoptr(GArray) kinds = g_array_new(FALSE, FALSE, sizeof(Kind));
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    HlFrame unknown = {.size = sizeof unknown, .module = HL_NONE};
    g_ptr_array_add(strings, NULL);
    g_array_append_vals(frames, &(HlFrameId){hl_builder_add_frame(builder, &unknown)}, 1);
    g_array_append_vals(places, &(Place){0, 1}, 1);
    g_array_append_vals(stacks, &(HlStackHandle){HL_NONE}, 1);

    HlProcessId process = hl_builder_add_process(builder, -1, HL_TIME_MIN);
    Reader self = {.builder = builder,
                   .process = process,
                   .thread = hl_builder_add_thread(builder, process, -1, HL_TIME_MIN),
                   .format = format,
                   .resident = HL_NONE,
                   .strings = strings,
                   .frames = frames,
                   .places = places,
                   .stacks = stacks,
                   .kinds = kinds,
                   .blocks = blocks,
                   .spare = HL_NONE,
                   .n_lines = 1};
    hl_builder_include_time(builder, 0);
    return read_body(&self, lines, error);
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "heaptrack",
    .name = "heaptrack",
    .patterns = (const char *const[]){"heaptrack.*.zst", "heaptrack.*.gz", "*.heaptrack.gz", NULL},
    .probe = probe,
    .read = read_trace,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "heaptrack",
    .name = "heaptrack",
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
