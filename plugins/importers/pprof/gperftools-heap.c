/* Reads the heap profiles of gperftools, which are text:
 *
 *     heap profile: TOTALS @ KIND[/PERIOD]
 *     live objects: bytes [allocated objects: bytes] @ return address...     leaf first
 *
 * A heading and the process's mappings follow. */
#include "pprof.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define HEADER_START "heap profile:"
#define NUMBERS_PATTERN " *(-?\\d{1,18}): *(-?\\d{1,18}) *\\[ *(\\d{1,18}): *(\\d{1,18}) *\\] *@"
#define HEADER_PATTERN "^" HEADER_START NUMBERS_PATTERN " *(\\w+)/?(\\d{0,18})"

/* The numbers of a line. The groups of the patterns count from 1. */
enum {
    LIVE_OBJECTS,
    LIVE_BYTES,
    ALLOCATED_OBJECTS,
    ALLOCATED_BYTES,
    N_NUMBERS,
    KIND_GROUP,
    PERIOD_GROUP,
};

typedef struct {
    HlBuilder *builder;
    HlProcessId process;
    HlThreadId thread;
    int64_t period; /* the mean bytes between samples; up to 1 if all allocations were recorded */
    int n_metrics;
    HlMetricId metrics[N_NUMBERS];
} Heap;

bool gperftools_is_heap(const uint8_t *head, size_t length)
{
    return length >= strlen(HEADER_START) && memcmp(head, HEADER_START, strlen(HEADER_START)) == 0;
}

static int64_t fetch_number(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static bool read_header(Heap *self, const char *line, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new(HEADER_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *kind =
        g_regex_match(pattern, line, 0, &match) ? g_match_info_fetch(match, KIND_GROUP) : NULL;
    const char *const kinds[] = {"heapprofile", "heap", "heap_v2", "heapz_v2", NULL};
    if (!kind || !g_strv_contains(kinds, kind)) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                            _("Its first line names no kind of heap profile that Hotloupe reads."));
        return false;
    }
    bool is_exact = g_str_equal(kind, "heapprofile");
    self->period = is_exact ? 1 : fetch_number(match, PERIOD_GROUP);
    self->period /= g_str_equal(kind, "heap") ? 2 : 1; /* which states twice the mean */

    /* A sampler that forgets what is freed repeats the live numbers, or writes zeros. */
    bool has_allocated = is_exact;
    for (int i = ALLOCATED_OBJECTS; i < N_NUMBERS; i++) {
        int64_t total = fetch_number(match, 1 + i);
        has_allocated |= total != 0 && total != fetch_number(match, 1 + i - ALLOCATED_OBJECTS);
    }
    self->n_metrics = has_allocated ? N_NUMBERS : ALLOCATED_OBJECTS;
    static const char *const names[] = {"live-objects", HL_METRIC_LIVE, "allocated-objects",
                                        HL_METRIC_ALLOCATED};
    for (int i = 0; i < self->n_metrics; i += 2) {
        self->metrics[i + 1] =
            hl_builder_add_metric(self->builder, names[i + 1], HL_UNIT_BYTES, false);
        self->metrics[i] = hl_builder_add_metric(self->builder, names[i], HL_UNIT_COUNT, false);
    }
    return true;
}

/* HL_NONE is a stack too, so the result says whether the text holds only addresses. */
static bool add_stack(const Heap *self, const char *text, HlStackHandle *stack)
{
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (char *end = NULL; *text; text = end) {
        uint64_t address = g_ascii_strtoull(text, &end, 16);
        if (end == text)
            return false;
        g_array_append_val(addresses, address);
    }
    g_autofree HlFrameId *frames = g_new(HlFrameId, addresses->len + 1);
    hl_builder_resolve(self->builder, self->process, 0, (const void *)addresses->data,
                       addresses->len, false, frames);
    *stack = hl_builder_add_stack(self->builder, HL_NONE, frames, addresses->len, HL_LEAF_FIRST);
    return true;
}

/* An object is sampled with the chance 1 - e^(-size / period). pprof rounds each row down. */
static bool add_row(const Heap *self, const GRegex *pattern, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    HlStackHandle stack = HL_NONE;
    if (!g_regex_match(pattern, line, 0, &match) || !add_stack(self, strchr(line, '@') + 1, &stack))
        return false;
    for (int i = 0; i < self->n_metrics; i += 2) {
        double numbers[] = {(double)fetch_number(match, 1 + i), (double)fetch_number(match, 2 + i)};
        double chance = self->period > 1 && numbers[0] * numbers[1] > 0
                            ? 1 - exp(-numbers[1] / numbers[0] / (double)self->period)
                            : 1;
        for (int j = 0; j < 2 && numbers[0] != 0 && chance > 0; j++)
            hl_builder_add_real_sample(self->builder, self->metrics[i + j], 0, self->thread,
                                       HL_CPU_UNKNOWN, stack, trunc(numbers[j] * (1 / chance)));
    }
    return true;
}

/* Leaves the cursor at the mappings, and returns what lies before them. */
static HlCursor take_rows(HlCursor *text)
{
    HlCursor rows = *text;
    while (text->left > 0) {
        size_t left = text->left;
        g_autofree char *line = gperftools_take_line(text);
        if (g_str_equal(line, "MAPPED_LIBRARIES:") || g_str_equal(line, "--- Memory map: ---"))
            return hl_cursor(rows.at, rows.left - left);
    }
    return rows;
}

bool gperftools_read_heap(HlCursor text, HlBuilder *builder, GError **error)
{
    Heap self = {builder, hl_builder_add_process(builder, -1, HL_TIME_MIN)};
    self.thread = hl_builder_add_thread(builder, self.process, -1, HL_TIME_MIN);
    hl_builder_set_timeless(builder);
    g_autofree char *header = gperftools_take_line(&text);
    if (!read_header(&self, header, error))
        return false;
    size_t length = text.left;
    HlCursor rows = take_rows(&text);
    bool is_whole = rows.left < length;
    gperftools_add_mappings(builder, self.process, is_whole ? &text : NULL);
    while (!is_whole && rows.left > 0 && rows.at[rows.left - 1] != '\n')
        rows.left--;

    g_autoptr(GRegex) pattern = g_regex_new("^" NUMBERS_PATTERN, G_REGEX_RAW, 0, NULL);
    for (int64_t number = 2; rows.left > 0 && hl_builder_check(builder, NULL); number++) {
        g_autofree char *line = gperftools_take_line(&rows);
        if (*line && *line != '#' && !add_row(&self, pattern, line)) {
            g_set_error(error, HL_ERROR, HL_ERROR_DAMAGED, _("Its line %s is damaged."),
                        hl_format_count(number).text);
            return false;
        }
    }
    return true;
}
