/* Reads folded stacks. The weight is the last word of a line, so names may hold spaces. */
#include "failure-comment.h"
#include "folded.h"
#include "perfview.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/texts.h>
#include <math.h>

typedef struct {
    char *stack;
    double weight;
    int64_t whole_weight; /* which a double may not hold; -1 if the weight is of another kind */
} Entry;

typedef struct {
    HlBuilder *builder;
    HlTexts *texts;    /* of frames, with any space around them */
    GArray *frame_ids; /* for each of those; HL_NONE if it is blank */
    GArray *frames;
    uint64_t n_entries;
    uint64_t n_doubled; /* entries with another number before their weight */
    uint64_t n_skipped;
    uint64_t first_skipped;
    bool has_failure;
} Reader;

/* A comma before three digits may also mark thousands, so it makes no number. */
static bool parse_weight(const char *word, Entry *entry)
{
    guint64 whole = 0;
    bool is_whole = g_ascii_string_to_unsigned(word, 10, 0, INT64_MAX, &whole, NULL);
    entry->whole_weight = is_whole ? (int64_t)whole : -1;
    if (is_whole)
        return true;
    const char *comma = strchr(word, ',');
    bool may_mark_thousands = comma && strspn(comma + 1, G_CSET_DIGITS) == 3 &&
                              !g_str_has_prefix(word + (*word == '-'), "0,");
    if (may_mark_thousands || word[strspn(word, G_CSET_DIGITS "+-.,eE")] || *word == ',')
        return false;
    g_autofree char *number = g_strdelimit(g_strdup(word), ",", '.');
    char *end = NULL;
    entry->weight = g_ascii_strtod(number, &end);
    return end > number && !*end && fabs(entry->weight) < 0x1p62;
}

static char *find_last_word(char *text)
{
    char *word = text + strlen(text);
    while (word > text && !g_ascii_isspace(word[-1]))
        word--;
    return word;
}

static bool ends_in_number(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && strchr(G_CSET_DIGITS "+-.,eE", text[length - 1]))
        length--;
    if (length == 0 || !g_ascii_isspace(text[length - 1])) /* which spares a walk through a stack */
        return false;
    return parse_weight(text + length, &(Entry){0});
}

/* Takes a stripped line. A name may start with '#' too, as JavaScript's private methods do. */
static bool is_blank_or_comment(char *line)
{
    if (line[0] != '#')
        return !*line;
    return g_ascii_isspace(line[strspn(line, "#")]) || !ends_in_number(line);
}

/* Cuts a stripped line into its stack and its weight. */
static bool parse_line(char *line, Entry *entry)
{
    char *word = find_last_word(line);
    *entry = (Entry){.stack = line};
    if (word == line || strchr(line, '\r') || !parse_weight(word, entry))
        return false;
    word[-1] = '\0';
    g_strchomp(line);
    return true;
}

HlProbeScore folded_probe(const uint8_t *head, size_t length)
{
    if (strlen((const char *)head) < length)
        return HL_PROBE_NO;
    g_auto(GStrv) lines = g_strsplit_set((const char *)head, "\r\n", -1);
    size_t n_good = 0;
    size_t n_bad = 0;
    bool has_callers = false;
    for (char **line = lines; *line; line++) {
        Entry entry;
        bool is_partial = !line[1] && length == HL_PROBE_BYTES;
        /* One stack can be longer than all that a probe sees. So can a line of JSON or XML, but
         * there a quotation mark comes before any semicolon. */
        if (is_partial && line == lines)
            return (*line)[strcspn(*line, ";\"")] == ';' ? HL_PROBE_POSSIBLE : HL_PROBE_NO;
        if (is_partial || is_blank_or_comment(g_strstrip(*line)))
            continue;
        bool is_good = parse_line(*line, &entry);
        n_good += is_good;
        n_bad += !is_good;
        has_callers |= is_good && strchr(*line, ';');
    }
    if (n_good == 0 || n_bad > (has_callers ? n_good : 0))
        return HL_PROBE_NO;
    return has_callers && n_bad == 0 ? HL_PROBE_LIKELY : HL_PROBE_POSSIBLE;
}

static HlFrameId add_frame(HlBuilder *builder, const char *spaced)
{
    g_autofree char *text = g_strstrip(g_strdup(spaced));
    if (!*text)
        return HL_NONE;
    HlFrame frame = {.size = sizeof frame, .module = HL_NONE, .name = text};
    /* stackcollapse-perf.pl marks kernel, JIT and inlined frames with "_[k]", "_[j]" and "_[i]". */
    size_t length = strlen(text);
    char *mark = length > 4 ? text + length - 4 : NULL;
    if (mark && g_str_has_prefix(mark, "_[") && mark[3] == ']' && strchr("kji", mark[2])) {
        frame.category = mark[2] == 'k'   ? HL_CATEGORY_KERNEL
                         : mark[2] == 'j' ? HL_CATEGORY_MANAGED
                                          : HL_CATEGORY_DEFAULT;
        frame.flags = mark[2] == 'i' ? HL_FRAME_INLINED : 0;
        *mark = '\0';
    }
    if (g_str_equal(text, "[unknown]"))
        frame.name = NULL;
    return hl_builder_add_frame(builder, &frame);
}

static inline HlFrameId get_frame(Reader *reader, const char *text, size_t length)
{
    uint32_t number = hl_texts_add(reader->texts, text, length);
    if (G_UNLIKELY(number == reader->frame_ids->len)) {
        HlFrameId id = add_frame(reader->builder, hl_texts_get(reader->texts, number));
        g_array_append_val(reader->frame_ids, id);
    }
    return g_array_index(reader->frame_ids, HlFrameId, number);
}

/* Stacks that were converted from PerfView's end in what the thread was doing. */
static void drop_state(char *stack)
{
    char *last = strrchr(stack, ';');
    if (!last || perfview_get_role(last + 1) != PERFVIEW_STATE)
        return;
    *last = '\0';
    const char *caller = strrchr(stack, ';');
    if (!perfview_is_qualified(caller ? caller + 1 : stack))
        *last = ';';
}

static HlStackHandle add_stack(Reader *reader, char *text)
{
    drop_state(text);
    GArray *frames = reader->frames;
    guint count = 0;
    for (const char *end = text + strlen(text), *next; text < end; text += next - text + 1) {
        next = memchr(text, ';', (size_t)(end - text));
        next = next ? next : end;
        if (count == frames->len)
            g_array_set_size(frames, 2 * count + 1);
        g_array_index(frames, HlFrameId, count) = get_frame(reader, text, (size_t)(next - text));
        count += g_array_index(frames, HlFrameId, count) != HL_NONE;
    }
    return hl_builder_add_stack(reader->builder, HL_NONE, (const void *)frames->data, count,
                                HL_ROOT_FIRST);
}

static void add_notes(const Reader *reader)
{
    if (reader->n_skipped > 0) {
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%s line does not end in a weight, and was left out: line %s.",
                        "%s lines do not end in a weight, and were left out. The first is line %s.",
                        reader->n_skipped),
            hl_format_count((int64_t)reader->n_skipped).text,
            hl_format_count((int64_t)reader->first_skipped).text);
        hl_builder_add_note(
            reader->builder,
            &(HlNote){sizeof(HlNote), "skipped-lines", _("Lines that are not stacks"), cause,
                      _("Each line needs frames joined by “;”, a space and a number."),
                      (double)reader->n_skipped / (double)(reader->n_skipped + reader->n_entries)});
    }
    if (reader->n_doubled > 1 && reader->n_doubled == reader->n_entries)
        hl_builder_add_note(
            reader->builder,
            &(HlNote){sizeof(HlNote), "two-weights", _("Each line ends in two numbers"),
                      _("The last was taken as the weight, and the other as part of a name."),
                      _("If this file compares two profiles, open those instead."), 1});
}

bool folded_read(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(HlTexts) texts = hl_texts_new();
    g_autoptr(GArray) frame_ids = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    g_autoptr(HlLineReader) lines = hl_line_reader_new(source);
    g_autoptr(GError) cause = NULL;
    Reader reader = {builder, texts, frame_ids, frames};
    HlMetricId metric = hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    HlThreadId thread = hl_builder_add_thread(
        builder, hl_builder_add_process(builder, -1, HL_TIME_MIN), -1, HL_TIME_MIN);
    hl_builder_set_timeless(builder);

    for (char *line;
         (line = hl_line_reader_next(lines, NULL, &cause)) && hl_builder_check(builder, &cause);) {
        Entry entry;
        if (reader.n_entries == 0 && hl_line_reader_is_unterminated(lines) &&
            strchr(g_strstrip(line), '\r')) {
            g_set_error_literal(
                &cause, HL_ERROR, HL_ERROR_UNSUPPORTED,
                _("Its lines end in a carriage return alone; save it with LF or CRLF."));
            break;
        }
        if (is_blank_or_comment(g_strstrip(line))) {
            if (!reader.has_failure)
                reader.has_failure = failure_comment_read(builder, line + strspn(line, "# "));
            continue;
        }
        if (parse_line(line, &entry)) {
            reader.n_doubled += ends_in_number(entry.stack);
            HlStackHandle stack = add_stack(&reader, entry.stack);
            if (entry.whole_weight >= 0)
                hl_builder_add_sample(builder, metric, 0, thread, HL_CPU_UNKNOWN, stack,
                                      entry.whole_weight);
            else
                hl_builder_add_real_sample(builder, metric, 0, thread, HL_CPU_UNKNOWN, stack,
                                           entry.weight);
            reader.n_entries++;
        } else if (reader.n_skipped++ == 0) {
            reader.first_skipped = hl_line_reader_get_number(lines);
        }
    }
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    add_notes(&reader);
    return true;
}
