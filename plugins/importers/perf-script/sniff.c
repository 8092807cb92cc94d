/* See sniff.h. */
#include "sniff.h"

#define BANNER "# captured on"

enum {
    ENOUGH_LINES = 1000
};

static void sniff_content(ScriptSniff *sniff, Text line)
{
    ScriptHeader header;
    ScriptFrame frame;
    ScriptSource source;
    bool is_indented = line.at[0] == '\t' || line.at[0] == ' ';
    bool is_header = line.at[0] != '\t' && script_parse_header(line, &header) &&
                     !memchr(header.name.at, '"', header.name.length);
    sniff->n_lines++;
    if (is_header && header.has_time) {
        sniff->n_timed_headers++;
        sniff->n_full_headers += header.has_tid && header.event.length > 0;
        sniff->n_frames += header.frame.length > 0;
        sniff->n_understood++;
    } else if ((is_header && header.frame.length > 0) ||
               (is_indented && script_parse_frame(line, &frame) &&
                (frame.symbol.length > 0 || frame.module.length > 0))) {
        sniff->n_frames++;
        sniff->n_understood++;
    } else {
        sniff->n_understood += script_parse_source(line, &source);
    }
}

bool script_sniff_line(ScriptSniff *sniff, Text line)
{
    if ((line.length >= strlen(BANNER) && memcmp(line.at, BANNER, strlen(BANNER)) == 0) ||
        script_find_record(line))
        sniff->has_preamble = true;
    else if (line.length > 0 && line.at[0] != '#')
        sniff_content(sniff, line);
    return sniff->n_lines < ENOUGH_LINES;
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
