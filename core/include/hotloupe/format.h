/* Numbers and names as a person reads them, in the user's locale. Any thread. */
#pragma once

#include <hotloupe/profile.h>

G_BEGIN_DECLS

/* Returned by value, so `hl_format_count(n).text` can be an argument and needs no freeing. */
typedef struct {
    char text[80];
} HlLabel;

/* "88,760" */
HL_API HlLabel hl_format_count(int64_t count);

/* A weight that stands alone, in the scale that suits it: "7.93 s", "285 ms", "1.20 MB". */
HL_API HlLabel hl_format_weight(HlUnit unit, int64_t weight);

/* A weight in a column that has one scale, chosen for its `largest` value: "2,728 ms", or
 * "<1 ms" for one that is too small for it. */
HL_API HlLabel hl_format_weight_in_column(HlUnit unit, int64_t weight, int64_t largest);

/* "19.8%", or "<0.1%" for a part that would seem to be nothing. */
HL_API HlLabel hl_format_share(int64_t part, int64_t whole);

/* "+1,582 ms", in the scale for `largest`, or with 0 in the one that suits it. */
HL_API HlLabel hl_format_change(HlUnit unit, int64_t change, int64_t largest);

/* "+81.5%", from tenfold on "×12", or "new" for what was nothing before. */
HL_API HlLabel hl_format_growth(int64_t before, int64_t after);

/* A moment, with the decimals that tell apart moments `step_ns` from each other: "12.42 s". */
HL_API HlLabel hl_format_time(int64_t time_ns, int64_t step_ns);

/* "13.20 – 15.40 s" */
HL_API HlLabel hl_format_range(HlTimeRange range);

/* Reads a unit as files spell it, such as "milliseconds" or "bytes". `scale` takes a value into
 * `unit`. For any other name it gives a count and returns false. */
HL_API bool hl_unit_parse(const char *name, HlUnit *unit, double *scale);

/* A process's or thread's name, or a stand-in where the trace has none. */
HL_API const char *hl_process_get_label(const HlProcess *process);
HL_API const char *hl_thread_get_label(const HlThread *thread);

/* The same, but a thread without a name borrows its process's. */
HL_API const char *hl_profile_get_thread_title(const HlProfile *profile, HlThreadId id);

/* The name at the end of a path of any system. */
HL_API const char *hl_path_get_last_part(const char *path);

/* One spelling for the paths that name the same file, as far as their text shows. */
HL_API char *hl_path_dup_plain(const char *path);

/* A long function name without its return type, template arguments and parameters. A function of a
 * profile has a `label`, which is better: no other function has it. */
HL_API char *hl_name_shorten(const char *name);

/* The length of the namespaces and classes before a function's own name. */
HL_API size_t hl_name_measure_qualifier(const char *name);

G_END_DECLS
