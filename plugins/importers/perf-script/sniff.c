/* See sniff.h. */
#include "sniff.h"

#define BANNER "# captured on"

enum {
    ENOUGH_LINES = 1000
};

/* Many a line starts with a word such as "add" or "12", so a frame needs more evidence. */
static bool is_frame(const ScriptSniff *sniff, Text line, ScriptFrame *frame)
{
    if (!script_parse_frame(line, frame) || frame->symbol.length + frame->module.length == 0)
        return false;
    return script_measure_indentation(line) > 0 || frame->module.length > 0 ||
           sniff->last == SCRIPT_SURE_HEADER || sniff->last == SCRIPT_FRAME;
}

/* Starts the count anew at the first line that only perf would print. */
static void begin(ScriptSniff *sniff)
{
    if (!sniff->has_begun)
        sniff->n_lines = sniff->n_understood;
    sniff->has_begun = true;
}

static ScriptLineKind sniff_header(ScriptSniff *sniff, const ScriptHeader *header)
{
    bool is_full = header->has_time && header->has_tid && header->event.length > 0;
    if (is_full || (header->frame.length > 0 && header->event.length > 0))
        begin(sniff);
    sniff->n_timed_headers += header->has_time;
    sniff->n_full_headers += is_full;
    sniff->n_frames += header->frame.length > 0;
    sniff->n_understood++;
    return header->frame.length > 0 ? SCRIPT_WHOLE_SAMPLE : SCRIPT_SURE_HEADER;
}

static ScriptLineKind sniff_content(ScriptSniff *sniff, Text line)
{
    ScriptHeader header;
    ScriptFrame frame;
    ScriptSource source;
    bool is_header =
        script_parse_header(line, &header) && !memchr(header.name.at, '"', header.name.length);
    if (is_header && script_is_sure_header(&header))
        return sniff_header(sniff, &header);
    if (is_frame(sniff, line, &frame)) {
        if (frame.module.length > 0 && strchr("/[", frame.module.at[0]))
            begin(sniff);
        sniff->n_frames++;
        sniff->n_understood++;
        sniff->n_flush_frames += script_measure_indentation(line) == 0;
        sniff->has_tabs |= line.at[0] == '\t';
        sniff->n_chains_after[sniff->last]++;
        sniff->n_detached_chains += sniff->last == SCRIPT_BLANK && sniff->follows_header;
        return SCRIPT_FRAME;
    }
    if (is_header && header.frame.length > 0)
        return sniff_header(sniff, &header);
    bool is_source = sniff->n_frames > 0 && script_parse_source(line, &source);
    sniff->n_understood += is_source;
    return is_source ? sniff->last : SCRIPT_OTHER;
}

bool script_sniff_line(ScriptSniff *sniff, char *text, size_t length)
{
    Text line = script_unquote(text, length);
    const char *content = line.at + script_measure_indentation(line);
    if (g_str_has_prefix(content, BANNER) || script_find_record(line)) {
        sniff->has_preamble = true;
    } else if (!*content) {
        sniff->last = SCRIPT_BLANK;
    } else if (!script_is_comment(line)) {
        unsigned n_understood = sniff->n_understood;
        sniff->last = sniff_content(sniff, line);
        sniff->follows_header = sniff->last == SCRIPT_SURE_HEADER;
        sniff->n_quoted += line.length < length && sniff->n_understood > n_understood;
        sniff->n_lines++;
    }
    return sniff->n_understood == 0 || sniff->n_lines < ENOUGH_LINES;
}

ScriptLayout script_sniff_layout(const ScriptSniff *sniff)
{
    const unsigned *after = sniff->n_chains_after;
    unsigned n_sure = after[SCRIPT_SURE_HEADER] + sniff->n_detached_chains;
    return (ScriptLayout){
        .has_times = sniff->n_timed_headers > 0,
        .has_chains = sniff->n_timed_headers + n_sure > 0 ||
                      (sniff->has_tabs && after[SCRIPT_OTHER] + after[SCRIPT_BLANK] > 0) ||
                      after[SCRIPT_OTHER] + after[SCRIPT_BLANK] + after[SCRIPT_NOTHING] > 1,
        .has_headers = n_sure > 0 || after[SCRIPT_OTHER] > after[SCRIPT_BLANK],
        .is_quoted = sniff->n_quoted * 4 > sniff->n_understood,
        .is_flush = sniff->n_flush_frames * 2 > sniff->n_frames,
        .is_double_spaced =
            sniff->n_detached_chains > 0 && after[SCRIPT_SURE_HEADER] + after[SCRIPT_FRAME] == 0,
    };
}

HlProbeScore script_sniff_score(const ScriptSniff *sniff)
{
    /* A preamble can be longer than what is probed, but `perf report` prints one too. */
    if (sniff->n_lines == 0)
        return sniff->has_preamble ? HL_PROBE_POSSIBLE : HL_PROBE_NO;
    if (sniff->n_full_headers > 0 && sniff->n_frames > 0)
        return HL_PROBE_LIKELY;
    if (sniff->n_understood * 2 < sniff->n_lines)
        return HL_PROBE_NO;
    return sniff->n_frames > 0 || sniff->n_full_headers > 0 ? HL_PROBE_LIKELY : HL_PROBE_NO;
}
