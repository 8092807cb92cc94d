/* Formats numbers. See hotloupe/format.h. */
#include "model/format-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/profile.h>
#include <math.h>

G_GNUC_PRINTF(1, 2) static HlLabel label(const char *format, ...)
{
    HlLabel result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

typedef struct {
    double size;
    const char *symbol;
} Scale;

enum {
    N_SCALES = 4
};

static const Scale time_scales[N_SCALES] = {
    {1, N_("ns")}, {1e3, N_("µs")}, {1e6, N_("ms")}, {1e9, N_("s")}};
static const Scale byte_scales[N_SCALES] = {
    {1, N_("B")}, {1e3, N_("kB")}, {1e6, N_("MB")}, {1e9, N_("GB")}};
static const Scale rate_scales[N_SCALES] = {
    {1, N_("B/s")}, {1e3, N_("kB/s")}, {1e6, N_("MB/s")}, {1e9, N_("GB/s")}};

/* The largest scale in which `value` still comes to `least`. */
static const Scale *pick_scale(HlUnit unit, double value, double least)
{
    const Scale *scales = unit == HL_UNIT_BYTES            ? byte_scales
                          : unit == HL_UNIT_BYTES_A_SECOND ? rate_scales
                                                           : time_scales;
    int i = 0;
    while (i + 1 < N_SCALES && fabs(value) >= least * scales[i + 1].size)
        i++;
    return &scales[i];
}

static HlLabel in_scale(double value, const Scale *scale, int decimals)
{
    return label("%'.*f %s", scale->size == 1 ? 0 : decimals, value / scale->size,
                 _(scale->symbol));
}

HlLabel hl_format_count(int64_t count)
{
    return label("%'" G_GINT64_FORMAT, count);
}

/* With the decimals that give `largest` four digits. */
static HlLabel in_millionths(int64_t weight, int64_t largest)
{
    int decimals = 6;
    for (double size = fabs((double)largest); decimals > 0 && size >= 10000; size /= 10)
        decimals--;
    return label("%'.*f", largest == 0 ? 0 : decimals, (double)weight / 1e6);
}

HlLabel hl_format_weight(HlUnit unit, int64_t weight)
{
    if (unit == HL_UNIT_MILLIONTHS)
        return in_millionths(weight, weight);
    if (unit == HL_UNIT_COUNT)
        return hl_format_count(weight);
    if (unit == HL_UNIT_NANOSECONDS && weight == 0)
        return in_scale(0, &time_scales[2], 0);
    const Scale *scale = pick_scale(unit, (double)weight, 0.9995);
    double shown = fabs((double)weight) / scale->size;
    bool is_last = scale->size == 1e9;
    int decimals = shown < 9.995 || (is_last && shown < 99.995) ? 2 : shown < 99.95 || is_last;
    return in_scale((double)weight, scale, decimals);
}

static HlLabel in_column(HlUnit unit, int64_t weight, int64_t largest, bool may_seem_zero)
{
    if (unit == HL_UNIT_MILLIONTHS)
        return in_millionths(weight, largest);
    if (unit == HL_UNIT_COUNT)
        return hl_format_count(weight);
    const Scale *scale = pick_scale(unit, (double)largest, 100);
    int decimals = (double)largest / scale->size < 1000;
    double least = decimals ? scale->size / 10 : scale->size;
    return !may_seem_zero && weight > 0 && (double)weight <= least / 2
               ? label("<%.70s", in_scale(least, scale, decimals).text)
               : in_scale((double)weight, scale, decimals);
}

HlLabel hl_format_weight_in_column(HlUnit unit, int64_t weight, int64_t largest)
{
    return in_column(unit, weight, largest, false);
}

static HlLabel in_percent(int64_t part, int64_t whole, bool has_sign)
{
    double percent = whole > 0 ? 100.0 * (double)part / (double)whole : 0.0;
    bool is_tiny = percent > 0 && percent < 0.05;
    /* Translators: a percentage. */
    HlLabel share = label(has_sign ? _("%.1f%%") : "%.1f", is_tiny ? 0.1 : percent);
    return label("%s%.70s", is_tiny ? "<" : "", share.text);
}

HlLabel hl_format_share(int64_t part, int64_t whole)
{
    return in_percent(part, whole, true);
}

HlLabel hl_format_percent(int64_t part, int64_t whole)
{
    return in_percent(part, whole, false);
}

static const char *get_sign(double value)
{
    return value > 0 ? "+" : value < 0 ? "−" : "";
}

HlLabel hl_format_change(HlUnit unit, int64_t change, int64_t largest)
{
    int64_t size = change < -INT64_MAX ? INT64_MAX : ABS(change);
    return label("%s%.70s", get_sign((double)change),
                 largest ? in_column(unit, size, largest, true).text
                         : hl_format_weight(unit, size).text);
}

HlLabel hl_format_relative(double ratio)
{
    if (isinf(ratio)) /* Translators: in place of a percentage, for what was not there before. */
        return label("%s", _("new"));
    if (ratio >= 9)
        return label("×%'.0f", ratio + 1);
    return label("%s%.70s", get_sign(ratio), label(_("%.1f%%"), 100 * fabs(ratio)).text);
}

HlLabel hl_format_growth(int64_t before, int64_t after)
{
    double change = (double)after - (double)before;
    return hl_format_relative(before > 0 ? change / (double)before : after > 0 ? INFINITY : 0);
}

static int count_decimals(const Scale *scale, int64_t step_ns)
{
    return (int)MAX(0, ceil(log10(scale->size / (double)MAX(step_ns, 1)) - 1e-9));
}

HlLabel hl_format_time(int64_t time_ns, int64_t step_ns)
{
    const Scale *seconds = &time_scales[3];
    return in_scale((double)time_ns, seconds, time_ns ? count_decimals(seconds, step_ns) : 0);
}

HlLabel hl_format_range(HlTimeRange range)
{
    const Scale *scale = pick_scale(HL_UNIT_NANOSECONDS, (double)range.end_ns, 1);
    int decimals = count_decimals(scale, (range.end_ns - range.start_ns) / 100);
    return label("%'.*f – %s", decimals, (double)range.start_ns / scale->size,
                 in_scale((double)range.end_ns, scale, decimals).text);
}

const char *hl_process_get_label(const HlProcess *process)
{
    return *process->name ? process->name : _("Process");
}

const char *hl_thread_get_label(const HlThread *thread)
{
    return *thread->name ? thread->name : _("Thread");
}

const char *hl_profile_get_thread_title(const HlProfile *profile, HlThreadId id)
{
    const HlThread *thread = hl_profile_get_thread(profile, id);
    const char *process = hl_profile_get_process(profile, thread->process)->name;
    return *thread->name || !*process ? hl_thread_get_label(thread) : process;
}

char *hl_marker_describe_fields(const HlMarker *marker, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < marker->n_fields; i++)
        g_string_append_printf(text, "%s%s: %s", i ? separator : "", marker->fields[i].key,
                               marker->fields[i].value);
    return g_string_free(text, FALSE);
}

bool hl_unit_parse(const char *name, HlUnit *unit, double *scale)
{
    /* Each name may have capitals and a plural's "s". The sizes are pprof's. */
    static const struct {
        const char *names[5];
        HlUnit unit;
        double scale;
    } units[] = {
        {{"ns", "nanosecond"}, HL_UNIT_NANOSECONDS, 1},
        {{"us", "\u00b5s", "\u03bcs", "microsecond"}, HL_UNIT_NANOSECONDS, 1e3},
        {{"ms", "millisecond"}, HL_UNIT_NANOSECONDS, 1e6},
        {{"s", "sec", "second"}, HL_UNIT_NANOSECONDS, 1e9},
        {{"min", "minute"}, HL_UNIT_NANOSECONDS, 60e9},
        {{"hr", "hour"}, HL_UNIT_NANOSECONDS, 3600e9},
        {{"day"}, HL_UNIT_NANOSECONDS, 24 * 3600e9},
        {{"wk", "week"}, HL_UNIT_NANOSECONDS, 7 * 24 * 3600e9},
        {{"yr", "year"}, HL_UNIT_NANOSECONDS, 365 * 24 * 3600e9},
        {{"b", "byte"}, HL_UNIT_BYTES, 1},
        {{"kb", "kbyte", "kilobyte"}, HL_UNIT_BYTES, 0x1p10},
        {{"mb", "mbyte", "megabyte"}, HL_UNIT_BYTES, 0x1p20},
        {{"gb", "gbyte", "gigabyte"}, HL_UNIT_BYTES, 0x1p30},
        {{"tb", "tbyte", "terabyte"}, HL_UNIT_BYTES, 0x1p40},
        {{"pb", "pbyte", "petabyte"}, HL_UNIT_BYTES, 0x1p50},
        {{"millionth"}, HL_UNIT_COUNT, 1e-6},
        {{NULL}, HL_UNIT_COUNT, 1},
    };
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *singular = g_strndup(lower, strlen(lower) - g_str_has_suffix(lower, "s"));
    size_t i = 0;
    while (units[i].names[0] && !g_strv_contains(units[i].names, lower) &&
           !g_strv_contains(units[i].names, singular))
        i++;
    *unit = units[i].unit;
    *scale = units[i].scale;
    return units[i].names[0] != NULL;
}
