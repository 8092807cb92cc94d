/* See reader.h. A sample is open from its header to the next blank line or header. */
#include "reader.h"

#include "frames.h"
#include "samples.h"

#include <glib/gi18n-lib.h>

#define LOST_PREFIX "LOST lost "

enum {
    LINES_BETWEEN_CHECKS = 65536
};

typedef struct {
    HlBuilder *builder;
    ScriptFrames *frames;
    ScriptSamples *samples;
    ScriptLayout layout;

    bool is_open;
    bool has_chain;       /* lines of frames have followed the header */
    ScriptHeader header;  /* points into... */
    GString *header_text; /* ...this copy */
    uint64_t header_number;
    bool is_in_record; /* after a line from --show-*-events, which may go on over more */

    /* How samples have looked so far, to tell whether the last is whole. */
    bool had_chain;
    bool had_blank_line;
    char last_character; /* of the last header or frame */

    uint64_t n_samples;
    uint64_t n_at_limit;
    uint64_t n_strange;
    uint64_t first_strange;
    double n_lost;
    bool is_cut;
} Reader;

static void count_strange(Reader *reader, uint64_t number)
{
    if (reader->n_strange++ == 0)
        reader->first_strange = number;
}

static void close_sample(Reader *reader, bool is_cut)
{
    if (!reader->is_open)
        return;
    reader->is_open = false;
    const ScriptHeader *header = &reader->header;
    /* With no time to go by, a line such as "Warning:" can look like a header. */
    if (!script_is_sure_header(header) && script_frames_count(reader->frames) == 0) {
        count_strange(reader, reader->header_number);
        return;
    }
    bool is_at_limit = script_frames_are_at_limit(reader->frames);
    script_samples_add(reader->samples, header,
                       script_frames_take_stack(reader->frames, header, is_cut || is_at_limit));
    reader->n_samples++;
    reader->n_at_limit += is_at_limit;
    reader->had_chain |= reader->has_chain;
}

static Text move_text(Text text, Text line, const GString *copy)
{
    return (Text){text.length > 0 ? copy->str + (text.at - line.at) : "", text.length};
}

static void open_sample(Reader *reader, const ScriptHeader *header, Text line, uint64_t number)
{
    close_sample(reader, false);
    GString *copy = g_string_truncate(reader->header_text, 0);
    g_string_append_len(copy, line.at, (gssize)line.length);
    reader->header = *header;
    reader->header.name = move_text(header->name, line, copy);
    reader->header.event = move_text(header->event, line, copy);
    reader->header_number = number;
    reader->is_open = true;
    reader->has_chain = false;
    reader->is_in_record = false;
    if (header->frame.length > 0)
        script_frames_push(reader->frames, header->frame);
}

static bool read_frame(Reader *reader, Text line, uint64_t number)
{
    if (!reader->is_open) {
        /* With -F ip,sym the header is an empty line. */
        ScriptFrame first;
        if (reader->layout.has_times || reader->layout.has_headers || reader->is_in_record ||
            !script_parse_frame(line, &first))
            return false;
        ScriptHeader nothing = {.pid = -1, .tid = -1, .cpu = HL_CPU_UNKNOWN};
        open_sample(reader, &nothing, (Text){"", 0}, number);
    }
    /* Beside a chain, what looked like a frame in the header is the address of some data. */
    ScriptFrame frame;
    if (!reader->has_chain && reader->header.frame.length > 0 && script_parse_frame(line, &frame))
        script_frames_drop(reader->frames);
    bool is_frame = script_frames_push(reader->frames, line);
    reader->has_chain |= is_frame;
    return is_frame;
}

static void read_record(Reader *reader, const char *record)
{
    close_sample(reader, false);
    reader->is_in_record = true;
    if (g_str_has_prefix(record, LOST_PREFIX))
        reader->n_lost += (double)g_ascii_strtoull(record + strlen(LOST_PREFIX), NULL, 10);
}

/* Registers, instruction bytes and branches follow a chain in place of its blank line. Lines of
 * source code start with a bar. */
static bool is_extra(const Reader *reader, const char *content)
{
    static const char *const prefixes[] = {"ABI:", "ilen:", "insn:", "0x", "|"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(content, prefixes[i]))
            return reader->is_open || reader->n_samples > 0;
    }
    return false;
}

/* perf pads an address to its full length, so only a long one can be flush among the indented. */
static bool may_be_frame(const Reader *reader, Text line)
{
    return reader->layout.has_chains &&
           (line.at[0] == '\t' || line.at[0] == ' ' || reader->layout.is_flush ||
            strspn(line.at, G_CSET_DIGITS "abcdef") == SCRIPT_ADDRESS_DIGITS);
}

static bool read_source(Reader *reader, Text line)
{
    ScriptSource source;
    return script_parse_source(line, &source) && script_frames_set_source(reader->frames, &source);
}

/* perf puts two spaces before it. Its file's name may start like an address. */
static bool is_plain_source(Text line)
{
    ScriptSource source;
    return line.at[0] == ' ' && line.at[1] == ' ' && line.at[2] != ' ' &&
           script_parse_source(line, &source) && source.file.length > 0;
}

/* Whether the line was understood. It ends in a NUL. */
static bool read_line(Reader *reader, Text line, uint64_t number)
{
    const ScriptLayout *layout = &reader->layout;
    if ((is_plain_source(line) && read_source(reader, line)) ||
        (may_be_frame(reader, line) && read_frame(reader, line, number)))
        return true;
    size_t indentation = script_measure_indentation(line);
    if (indentation == line.length) {
        if (layout->is_double_spaced)
            return true;
        reader->had_blank_line |= reader->is_open;
        reader->is_in_record = false;
        close_sample(reader, false);
        return true;
    }
    const char *record = script_find_record(line);
    if (record) {
        read_record(reader, record);
        return true;
    }

    if (script_is_comment(line))
        return true;

    ScriptHeader header;
    bool is_header = script_parse_header(line, &header);
    if (is_header && header.has_time) {
        open_sample(reader, &header, line, number);
        return true;
    }
    bool is_sure = is_header && !layout->has_times && script_is_sure_header(&header);
    if (!is_sure && is_extra(reader, line.at + indentation))
        return true;
    bool may_be_sample = is_sure || (!layout->has_chains && header.frame.length > 0);
    bool may_belong = indentation > 0 || layout->is_flush; /* to the line before */
    if (!may_be_sample && ((may_belong && reader->is_in_record) ||
                           ((may_belong || !layout->has_chains) && read_source(reader, line))))
        return true;
    bool interrupts_chain = reader->is_open && reader->has_chain;
    if (layout->has_times || !is_header || (interrupts_chain && !header.has_tid))
        return false;
    open_sample(reader, &header, line, number);
    return true;
}

/* A last line with no line end is whole if it ends in a module, or if the line before did not. */
static bool is_torn(const Reader *reader, Text line)
{
    if (script_measure_indentation(line) == line.length && !reader->had_chain &&
        !reader->has_chain && reader->header.frame.length > 0)
        return false; /* indented along with samples of one line each */
    return line.at[line.length - 1] != ')' && line.at[0] != '#' &&
           (reader->last_character == ')' ||
            (reader->is_open && !reader->has_chain && line.at[0] == '\t'));
}

/* perf ends each chain with a blank line, but editors strip the last one. So the last chain counts
 * as whole if it ends where an earlier one did. */
static void close_last_sample(Reader *reader, bool ends_in_torn_frame)
{
    if (!reader->is_open)
        return;
    if (!reader->has_chain) {
        bool lacks_chain =
            ends_in_torn_frame || (reader->had_chain && !reader->header.frame.length);
        reader->is_cut |= lacks_chain;
        reader->is_open = !lacks_chain;
        close_sample(reader, false);
        return;
    }
    bool is_cut = ends_in_torn_frame ||
                  (reader->had_blank_line && !script_frames_end_at_known_root(reader->frames));
    reader->is_cut |= is_cut;
    close_sample(reader, is_cut);
}

static bool read_lines(Reader *reader, HlLineReader *lines, GError **error)
{
    GError *failure = NULL;
    bool ends_in_torn_frame = false;
    size_t length = 0;
    char *text = NULL;
    for (uint64_t number = 1; (text = hl_line_reader_next(lines, &length, &failure)); number++) {
        Text line = reader->layout.is_quoted ? script_unquote(text, length) : (Text){text, length};
        if (line.length > 0 && hl_line_reader_is_unterminated(lines) && is_torn(reader, line)) {
            reader->is_cut = true;
            ends_in_torn_frame = line.at[0] == '\t' || (line.at[0] == ' ' && reader->has_chain);
            break;
        }
        if (!read_line(reader, line, number))
            count_strange(reader, number);
        else if (line.length > 0)
            reader->last_character = line.at[line.length - 1];
        if (number % LINES_BETWEEN_CHECKS == 0 && !hl_builder_check(reader->builder, error))
            return false;
    }
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    close_last_sample(reader, ends_in_torn_frame);
    return true;
}

static void add_note(HlBuilder *builder, const char *kind, double share, const char *title,
                     const char *cause, const char *remedy)
{
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), kind, title, cause, remedy, share});
}

static void add_notes(const Reader *reader)
{
    HlBuilder *builder = reader->builder;
    double n_samples = (double)reader->n_samples;
    if (reader->is_cut)
        add_note(builder, "cut-short", 0, _("The file is cut short"),
                 _("It seems to end in the middle of a sample, so later ones may be missing."),
                 _("Run “perf script” again, and let it finish."));
    if (reader->n_strange > 0) {
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%.0f line is neither a sample nor a frame, and is left out: line %.0f.",
                        "%.0f lines are neither samples nor frames, and are left out. The first "
                        "is line %.0f.",
                        (gulong)MIN(reader->n_strange, G_MAXUINT32)),
            (double)reader->n_strange, (double)reader->first_strange);
        add_note(builder, "skipped-lines", 0, _("Some lines were not understood"), cause,
                 _("Save only the standard output of “perf script”, or open perf.data itself."));
    }
    if (reader->n_lost > 0)
        add_note(builder, "lost-samples", reader->n_lost / (reader->n_lost + n_samples),
                 _("Samples were lost"), _("They were dropped before perf could write them."),
                 _("Record with a larger buffer (-m 16M) or at a lower frequency (-F)."));
    if (reader->n_at_limit > 0)
        add_note(builder, "cut-stacks", (double)reader->n_at_limit / n_samples,
                 _("Deep stacks lost their roots"),
                 _("perf stopped at its limit on the depth of a stack, so the outermost callers "
                   "are missing."),
                 _("Raise kernel.perf_event_max_stack and record again."));
}

bool script_read(HlSource *source, ScriptLayout layout, HlBuilder *builder, GError **error)
{
    g_autoptr(HlLineReader) lines = hl_line_reader_new(source);
    g_autoptr(ScriptFrames) frames = script_frames_new(builder);
    g_autoptr(ScriptSamples) samples = script_samples_new(builder);
    g_autoptr(GString) header_text = g_string_new(NULL);
    Reader reader = {builder, frames, samples, layout, .header_text = header_text};
    if (!read_lines(&reader, lines, error))
        return false;
    if (reader.n_samples == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It looks like the output of “perf script”, but holds no sample."));
        return false;
    }
    script_samples_finish(samples);
    add_notes(&reader);
    return true;
}
