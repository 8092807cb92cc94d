/* The kinds of line that `perf script` prints. Its -F option can leave out any field.
 *
 *     name pid/tid [cpu] mode date time: period event: payload  address symbol+0x1f (module)
 *     <tab>address symbol+0x1f (module)
 *       file:line
 *
 * The first starts a sample. It ends in a frame only where no lines of frames follow. */
#pragma once

#include <hotloupe/types.h>
#include <string.h>

/* The time of the off-CPU samples that perf adds up while it records, and writes at the end. */
#define SCRIPT_DUMMY_TIME HL_TIME_MAX

#define SCRIPT_ADDRESS_DIGITS 16 /* at most */

/* A piece of a line, with no NUL after it. */
typedef struct {
    const char *at;
    size_t length;
} Text;

static inline bool text_equals(Text text, const char *string)
{
    return strlen(string) == text.length && (!text.length || !memcmp(text.at, string, text.length));
}

static inline char *text_dup(Text text)
{
    return g_strndup(text.length ? text.at : "", text.length);
}

typedef struct {
    Text name;
    int64_t pid; /* -1 if there is none. A lone number counts as the tid. */
    int64_t tid;
    bool has_tid;
    uint32_t cpu; /* or HL_CPU_UNKNOWN */
    bool has_time;
    int64_t time_ns;
    bool has_period;
    int64_t period;
    Text event;
    Text frame; /* for script_parse_frame(); or empty */
} ScriptHeader;

typedef struct {
    uint64_t address;
    uint64_t start; /* of the symbol, if the line gives an offset; or 0 */
    Text symbol;    /* without its offset; empty if unknown */
    Text module;    /* empty if the line names none */
    bool is_inlined;
} ScriptFrame;

typedef struct {
    Text file; /* empty if unknown */
    uint32_t line;
    bool is_inlined; /* with source lines, perf says it here and not after the frame */
} ScriptSource;

/* Any text can be a thread's name, so this fails only where that would be too long. */
bool script_parse_header(Text line, ScriptHeader *header);

/* Whether it has so many of a header's fields that it can be nothing else. */
static inline bool script_is_sure_header(const ScriptHeader *header)
{
    return header->has_time ||
           (header->event.length > 0 && (header->has_tid || header->has_period));
}

/* Both take any indentation. A header is no frame, even if its thread is named "dd" or "cc1". */
bool script_parse_frame(Text line, ScriptFrame *frame);
bool script_parse_source(Text line, ScriptSource *source);

/* The number of blanks that it starts with. */
size_t script_measure_indentation(Text line);

/* A thread's name may start with '#' too. */
bool script_is_comment(Text line);

/* Takes off the marks by which mail quotes a line, and turns no-break spaces into plain ones. It
 * may change the line, which must end in a NUL. */
Text script_unquote(char *line, size_t length);

/* What follows "PERF_RECORD_" in a line from one of the --show-*-events options, or NULL. */
const char *script_find_record(Text line);
