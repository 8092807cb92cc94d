/* See syntax.h. Names can hold spaces, digits and parentheses, so a header is read outwards from
 * its time or its event. Where the words are ambiguous, the widths that perf pads them to decide.
 */
#include "syntax.h"

#include <hotloupe/profile.h>

#define INLINED_SUFFIX " (inlined)"
#define RECORD_PREFIX "PERF_RECORD_"
#define MAX_SECONDS (INT64_C(1) << 32)
#define DUMMY_SECONDS INT64_C(18446744069) /* of the nanoseconds 2^64 - 2^32 */
#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_PERIOD (INT64_C(1) << 53)

enum {
    NS_DIGITS = 9,
    MIN_FRACTION_DIGITS = 3,
    MAX_NAME_BYTES = 64,    /* Linux allows 15, but Android's tools print whole package names */
    MAX_FIELDS_BYTES = 192, /* before the time or the event */

    /* With the spaces before them. */
    PERIOD_WIDTH = 10,
    ADDRESS_WIDTH = 17,
};

typedef struct {
    Text text;
    size_t width; /* with the spaces before it */
} Word;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *end_of(Text text)
{
    return text.at + text.length;
}

static Text between(const char *start, const char *end)
{
    return (Text){start, (size_t)(end - start)};
}

static Text trim(Text text)
{
    while (text.length > 0 && is_blank(text.at[0]))
        text = between(text.at + 1, end_of(text));
    while (text.length > 0 && is_blank(end_of(text)[-1]))
        text.length--;
    return text;
}

static bool strip_suffix(Text *text, const char *suffix)
{
    size_t length = strlen(suffix);
    if (text->length < length || memcmp(end_of(*text) - length, suffix, length) != 0)
        return false;
    text->length -= length;
    return true;
}

static Word first_word(Text text)
{
    const char *start = text.at;
    while (start < end_of(text) && is_blank(*start))
        start++;
    const char *end = start;
    while (end < end_of(text) && !is_blank(*end))
        end++;
    return (Word){between(start, end), (size_t)(end - text.at)};
}

static Word last_word(Text text)
{
    const char *end = end_of(text);
    while (end > text.at && is_blank(end[-1]))
        end--;
    const char *start = end;
    while (start > text.at && !is_blank(start[-1]))
        start--;
    const char *padding = start;
    while (padding > text.at && is_blank(padding[-1]))
        padding--;
    return (Word){between(start, end), (size_t)(end - padding)};
}

static Text after(Text text, Word word)
{
    return between(end_of(word.text), end_of(text));
}

static Text before(Text text, Word word)
{
    return between(text.at, word.text.at);
}

static bool parse_decimal(Text text, int64_t limit, int64_t *number)
{
    int64_t value = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!g_ascii_isdigit(text.at[i]) || (value = value * 10 + (text.at[i] - '0')) > limit)
            return false;
    }
    if (text.length > 0)
        *number = value;
    return text.length > 0;
}

static bool parse_address(Text text, uint64_t *address)
{
    *address = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!g_ascii_isxdigit(text.at[i]))
            return false;
        *address = *address << 4 | (uint64_t)g_ascii_xdigit_value(text.at[i]);
    }
    return text.length > 0 && text.length <= SCRIPT_ADDRESS_DIGITS;
}

/* "12.345678:", or with a comma */
static bool parse_time(Text text, int64_t *time_ns)
{
    if (!strip_suffix(&text, ":"))
        return false;
    const char *point = text.at;
    while (point < end_of(text) && g_ascii_isdigit(*point))
        point++;
    if (point == end_of(text) || (*point != '.' && *point != ','))
        return false;
    Text digits = between(point + 1, end_of(text));
    int64_t seconds = 0;
    int64_t fraction = 0;
    if (digits.length < MIN_FRACTION_DIGITS || digits.length > NS_DIGITS ||
        !parse_decimal(between(text.at, point), DUMMY_SECONDS, &seconds) ||
        (seconds > MAX_SECONDS && seconds < DUMMY_SECONDS) ||
        !parse_decimal(digits, G_MAXINT32, &fraction))
        return false;
    for (size_t i = digits.length; i < NS_DIGITS; i++)
        fraction *= 10;
    *time_ns = seconds == DUMMY_SECONDS ? SCRIPT_DUMMY_TIME : seconds * 1000000000 + fraction;
    return true;
}

static bool parse_id(Text text, int64_t *id)
{
    *id = -1;
    return text_equals(text, "-1") || parse_decimal(text, G_MAXUINT32, id);
}

/* "34" or "12/34" */
static bool parse_ids(Text text, ScriptHeader *header)
{
    const char *slash = text.length > 0 ? memchr(text.at, '/', text.length) : NULL;
    int64_t pid = -1;
    int64_t tid = -1;
    if ((slash && !parse_id(between(text.at, slash), &pid)) ||
        !parse_id(slash ? between(slash + 1, end_of(text)) : text, &tid))
        return false;
    header->pid = pid;
    header->tid = tid;
    return true;
}

/* "[003]" */
static bool parse_cpu(Text text, uint32_t *cpu)
{
    int64_t number = -1;
    if (!strip_suffix(&text, "]") || text.length == 0 || text.at[0] != '[')
        return false;
    text = between(text.at + 1, end_of(text));
    if (!text_equals(text, "-01") && !parse_id(text, &number))
        return false;
    *cpu = number < 0 ? HL_CPU_UNKNOWN : (uint32_t)number;
    return true;
}

static bool consists_of(Text text, const char *characters)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!text.at[i] || !strchr(characters, text.at[i]))
            return false;
    }
    return text.length > 0;
}

static bool is_event(Text text)
{
    return text.length > 1 && end_of(text)[-1] == ':';
}

/* "2024-05-06 07:08:09.101112" */
static Text strip_time_of_day(Text text)
{
    Word time = last_word(text);
    Word date = last_word(before(text, time));
    bool fits = date.text.length == strlen("2024-05-06") && date.text.at[4] == '-' &&
                consists_of(date.text, "0123456789-") && consists_of(time.text, "0123456789:.,");
    return fits ? before(text, date) : text;
}

/* Reads "name pid/tid [cpu] mode date" from its end. */
static bool parse_task(Text text, ScriptHeader *header)
{
    text = strip_time_of_day(text);
    Word word = last_word(text);
    bool is_padded = end_of(text) - end_of(word.text) > 2;
    if (is_padded && word.text.length == 1 && consists_of(word.text, "KUHGg"))
        word = last_word(text = before(text, word));
    if (parse_cpu(word.text, &header->cpu))
        word = last_word(text = before(text, word));
    header->has_tid = parse_ids(word.text, header);
    header->name = trim(header->has_tid ? before(text, word) : text);
    return header->name.length <= MAX_NAME_BYTES;
}

/* The last address in `text` and what follows it. One before it is that of the data accessed. */
static Text find_frame(Text text)
{
    Text found = {0};
    bool is_first = true;
    for (Word word; (word = first_word(text)).text.length > 0; text = after(text, word)) {
        /* A payload can hold such numbers too, but it does not end in a module. */
        bool has_module = end_of(text)[-1] == ')';
        uint64_t address = 0;
        if ((word.width > ADDRESS_WIDTH || (word.width == ADDRESS_WIDTH && has_module) ||
             (is_first && (has_module || word.width == ADDRESS_WIDTH))) &&
            parse_address(word.text, &address))
            found = text;
        is_first = false;
    }
    return found;
}

static void parse_after_time(Text text, ScriptHeader *header)
{
    Word word = first_word(text);
    Word next = first_word(after(text, word));
    header->has_period = (is_event(next.text) || word.width < ADDRESS_WIDTH) &&
                         parse_decimal(word.text, MAX_PERIOD, &header->period);
    if (header->has_period) {
        text = after(text, word);
        word = next;
    }
    if (is_event(word.text)) {
        header->event = (Text){word.text.at, word.text.length - 1};
        text = after(text, word);
    }
    header->frame = find_frame(text);
}

/* With no time between them, a lone number is a period if it is padded like one. */
static bool parse_without_time(Text line, Word event, ScriptHeader *header)
{
    Text fields;
    if (event.text.length > 0) {
        header->event = (Text){event.text.at, event.text.length - 1};
        header->frame = find_frame(after(line, event));
        fields = before(line, event);
    } else {
        header->frame = find_frame(line);
        fields = header->frame.length > 0 ? between(line.at, header->frame.at) : line;
    }
    Word word = last_word(fields);
    header->has_period =
        word.width >= PERIOD_WIDTH && parse_decimal(word.text, MAX_PERIOD, &header->period);
    return parse_task(header->has_period ? before(fields, word) : fields, header);
}

bool script_parse_header(Text line, ScriptHeader *header)
{
    *header = (ScriptHeader){.pid = -1, .tid = -1, .cpu = HL_CPU_UNKNOWN};
    Word event = {{0}};
    Text rest = {line.at, MIN(line.length, MAX_FIELDS_BYTES)};
    for (Word word; (word = first_word(rest)).text.length > 0; rest = after(rest, word)) {
        if (parse_time(word.text, &header->time_ns)) {
            header->has_time = true;
            parse_after_time(after(line, word), header);
            return parse_task(before(line, word), header);
        }
        if (event.text.length == 0 && is_event(word.text))
            event = word;
    }
    return parse_without_time(line, event, header);
}

/* The parenthesis that closes the one at `open`, or NULL. */
static const char *find_closing(const char *open, const char *end)
{
    for (size_t depth = 0; open < end; open++) {
        depth += *open == '(';
        if (*open == ')' && --depth == 0)
            return open;
    }
    return NULL;
}

/* Cuts " (module)" off `text`, along with any later fields. Both a symbol and a path can hold
 * parentheses, but a module nearly always starts with a slash or a bracket. */
static Text strip_module(Text *text)
{
    const char *end = end_of(*text);
    const char *open = NULL;
    for (const char *at = text->at + 1; at + 1 < end; at++) {
        if (*at == '(' && is_blank(at[-1]) &&
            (at[1] == '/' || at[1] == '[' || !open || (open[1] != '/' && open[1] != '[')))
            open = at;
    }
    if (!open)
        return (Text){0};
    bool is_usual = open[1] == '/' || open[1] == '[';
    const char *close = find_closing(open, end);
    if (is_usual && end[-1] == ')' && (!close || (close + 1 < end && !is_blank(close[1]))))
        close = end - 1;
    if (!close || (!is_usual && close != end - 1))
        return (Text){0};
    *text = between(text->at, open);
    return between(open + 1, close);
}

static Text strip_offset(Text text)
{
    Text stem = text;
    while (stem.length > 0 && g_ascii_isxdigit(end_of(stem)[-1]))
        stem.length--;
    return strip_suffix(&stem, "+0x") ? stem : text;
}

bool script_parse_frame(Text line, ScriptFrame *frame)
{
    line = trim(line);
    Word address = first_word(line);
    *frame = (ScriptFrame){0};
    ScriptHeader header;
    if (!parse_address(address.text, &frame->address) ||
        (script_parse_header(line, &header) &&
         (script_is_sure_header(&header) ||
          (header.has_tid && header.name.length == address.text.length))))
        return false;
    Text rest = after(line, address);
    frame->is_inlined = strip_suffix(&rest, INLINED_SUFFIX);
    if (!frame->is_inlined && rest.length > 0)
        frame->module = strip_offset(strip_module(&rest));
    rest = trim(rest);
    frame->symbol = strip_offset(rest);
    uint64_t offset = 0;
    if (frame->symbol.length < rest.length &&
        parse_address(between(end_of(frame->symbol) + strlen("+0x"), end_of(rest)), &offset) &&
        offset < frame->address)
        frame->start = frame->address - offset;
    if (text_equals(frame->symbol, "[unknown]"))
        frame->symbol.length = 0;
    return true;
}

bool script_parse_source(Text line, ScriptSource *source)
{
    *source = (ScriptSource){0};
    line = trim(line);
    source->is_inlined = strip_suffix(&line, INLINED_SUFFIX);

    Text file = line;
    while (file.length > 0 && g_ascii_isdigit(end_of(file)[-1]))
        file.length--;
    int64_t number = 0;
    if (parse_decimal(between(end_of(file), end_of(line)), G_MAXUINT32, &number) &&
        strip_suffix(&file, ":")) {
        source->file = number > 0 && !text_equals(file, "??") ? file : (Text){0};
        source->line = (uint32_t)number;
        return true;
    }
    /* Without debug information it is "module[address]" or "symbol+offset". */
    return strip_suffix(&line, "]") || (file.length < line.length && strip_suffix(&file, "+"));
}

size_t script_measure_indentation(Text line)
{
    size_t count = 0;
    while (count < line.length && is_blank(line.at[count]))
        count++;
    return count;
}

bool script_is_comment(Text line)
{
    ScriptHeader header;
    line = trim(line);
    return line.length > 0 && line.at[0] == '#' &&
           !(script_parse_header(line, &header) && header.has_time && header.event.length > 0);
}

Text script_unquote(char *line, size_t length)
{
    char *to = strstr(line, NO_BREAK_SPACE);
    if (to) {
        for (const char *from = to; from < line + length; from++) {
            bool is_space = g_str_has_prefix(from, NO_BREAK_SPACE);
            *to++ = (char)(is_space ? ' ' : *from);
            from += is_space;
        }
        *to = '\0';
        length = (size_t)(to - line);
    }
    const char *start = line;
    for (const char *mark; *(mark = start + strspn(start, " \t")) == '>';)
        start = mark + 1 + (mark[1] == ' ');
    return between(start, line + length);
}

const char *script_find_record(Text line)
{
    const char *found =
        g_strstr_len(line.at, (gssize)MIN(line.length, MAX_FIELDS_BYTES), RECORD_PREFIX);
    return found && (found == line.at || is_blank(found[-1])) ? found + strlen(RECORD_PREFIX)
                                                              : NULL;
}
