/* Keeps the blocks of the last frames, and writes them to a file when that is wanted. */
#include "internal.h"

enum {
    HISTORY_BYTES = 64 << 20,
    MOST_KEPT_FRAMES = 1 << 16,
    MOST_FILES = 100,
    FRAMES_AFTER_A_SLOW_ONE = 3, /* in which its GPU scopes come in */
};

/* It stands before each block. */
typedef struct {
    uint64_t ticks;
    uint64_t size;
} Heading;

typedef struct {
    uint8_t bytes[HISTORY_BYTES]; /* a ring */
    uint64_t starts[MOST_KEPT_FRAMES];
    char prefix[HLP_PATH_BYTES];
    uint64_t first; /* byte, as is the next */
    uint64_t end;
    uint64_t forgotten_ticks;
    uint64_t n_frames;
    uint32_t n_wanted;
    double budget_ns;
    uint64_t slow_frame; /* that is still to be written, or 0 */
    uint64_t next_frame; /* that may count as slow */
    uint32_t n_files;
} History;

enum {
    NOT_KEPT,
    NOT_ASKED,
    BEING_ASKED,
    ASKED,
};

static History *history;
static uint32_t request; /* atomic */
static char requested_path[HLP_PATH_BYTES];

bool hlp_history_open(uint32_t count, double budget_ms, const char *prefix)
{
    if (count == 0 || count >= MOST_KEPT_FRAMES || (prefix && strlen(prefix) >= HLP_PATH_BYTES))
        return false;
    if (!history)
        history = (History *)hlp_allocate(sizeof *history);
    if (!history)
        return false;
    history->n_wanted = count;
    history->budget_ns = budget_ms * 1e6;
    history->next_frame = history->n_frames + 2; /* the first has the program's start in it */
    hlp_copy_text(history->prefix, sizeof history->prefix, prefix);
    (void)HLP_SWAP_IF(&request, NOT_KEPT, NOT_ASKED);
    return true;
}

void hlp_history_close(void)
{
    HLP_STORE(&request, NOT_KEPT);
    if (history)
        hlp_release(history, sizeof *history);
    history = NULL;
}

bool hlp_history_is_open(void)
{
    return history != NULL;
}

/* --- The ring --- */

static size_t measure_first_part(uint64_t place, size_t size)
{
    size_t room = HISTORY_BYTES - (size_t)(place % HISTORY_BYTES);
    return size < room ? size : room;
}

static void keep_bytes(const void *bytes, size_t size)
{
    size_t part = measure_first_part(history->end, size);
    memcpy(history->bytes + history->end % HISTORY_BYTES, bytes, part);
    memcpy(history->bytes, (const uint8_t *)bytes + part, size - part);
    history->end += size;
}

static Heading get_heading(uint64_t place)
{
    Heading heading;
    size_t part = measure_first_part(place, sizeof heading);
    memcpy(&heading, history->bytes + place % HISTORY_BYTES, part);
    memcpy((uint8_t *)&heading + part, history->bytes, sizeof heading - part);
    return heading;
}

void hlp_history_take_block(const HlpBlock *block)
{
    if (!history)
        return;
    while (history->end - history->first + sizeof(Heading) + block->size > HISTORY_BYTES) {
        Heading oldest = get_heading(history->first);
        history->first += sizeof oldest + oldest.size;
        history->forgotten_ticks = oldest.ticks;
    }
    keep_bytes(&(Heading){block->ticks, block->size}, sizeof(Heading));
    keep_bytes(block->bytes, block->size);
}

void hlp_history_take_frame(const HlpRecord *frame)
{
    if (!history)
        return;
    history->starts[history->n_frames++ % MOST_KEPT_FRAMES] = frame->value;
    if (*history->prefix && !history->slow_frame && history->n_frames >= history->next_frame &&
        history->n_files < MOST_FILES &&
        (double)(frame->end - frame->value) * hlp_measure_tick() > history->budget_ns)
        history->slow_frame = history->n_frames;
}

/* --- Writing --- */

/* The frames up to `last_frame`, and whatever has come since. */
static void write_history(const char *path, uint64_t last_frame)
{
    bool is_busy = false;
    HlpChannel file = hlp_create_file(path, &is_busy);
    uint64_t since = last_frame > history->n_wanted
                         ? history->starts[(last_frame - history->n_wanted) % MOST_KEPT_FRAMES]
                         : 0;
    since = since > history->forgotten_ticks ? since : history->forgotten_ticks;
    bool is_well = file.kind && hlp_write_magic(hlp_write_file, &file) &&
                   hlp_write_tables(hlp_write_file, &file) &&
                   hlp_write_fact(hlp_write_file, &file, HLP_KIND_SINCE, since);
    for (uint64_t place = history->first; is_well && place < history->end;) {
        Heading heading = get_heading(place);
        place += sizeof heading;
        size_t part = measure_first_part(place, (size_t)heading.size);
        is_well = heading.ticks < since ||
                  (hlp_write_file(&file, history->bytes + place % HISTORY_BYTES, part) &&
                   hlp_write_file(&file, history->bytes, (size_t)heading.size - part));
        place += heading.size;
    }
    if (is_well)
        hlp_write_fact(hlp_write_file, &file, HLP_KIND_END, 0);
    hlp_close(&file);
}

bool hlp_write_frames(const char *path)
{
    if (!path || strlen(path) >= sizeof requested_path ||
        !HLP_SWAP_IF(&request, NOT_ASKED, BEING_ASKED))
        return false;
    hlp_copy_text(requested_path, sizeof requested_path, path);
    return HLP_SWAP_IF(&request, BEING_ASKED, ASKED);
}

bool hlp_history_is_asked(void)
{
    return HLP_LOAD(&request) == ASKED;
}

void hlp_history_serve(bool was_asked)
{
    if (was_asked) {
        write_history(requested_path, history->n_frames);
        HLP_STORE(&request, NOT_ASKED);
    }
    if (!history || !history->slow_frame ||
        (history->n_frames < history->slow_frame + FRAMES_AFTER_A_SLOW_ONE && HLP_IS_CAPTURING()))
        return;
    char path[HLP_PATH_BYTES + 32];
    if (snprintf(path, sizeof path, "%s-%.0f.hlprobe", history->prefix,
                 (double)history->slow_frame) > 0)
        write_history(path, history->slow_frame);
    history->n_files++;
    history->next_frame = history->slow_frame + history->n_wanted;
    history->slow_frame = 0;
}
