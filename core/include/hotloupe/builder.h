/* How an importer makes a profile. Call it from one thread at a time.
 *
 * The builder copies all text and makes it valid UTF-8, checks every id, merges equal modules,
 * frames and stacks, and sorts by time. Times are on the trace's own clock, within ±2^62.
 *
 * A wrong id, an overflow or a lack of memory puts the builder into a failed state: later calls do
 * no harm, and the import ends with that error. So an importer need not check each call. */
#pragma once

#include <hotloupe/binary.h>
#include <hotloupe/profile.h>

G_BEGIN_DECLS

typedef struct HlBuilder HlBuilder;

/* Whether all is well so far. Lets a long import stop early. */
HL_API bool hl_builder_check(HlBuilder *builder, GError **error);

/* Says that the trace has no time axis: its samples' times are ignored. */
HL_API void hl_builder_set_timeless(HlBuilder *builder);

/* The trace spans its samples, markers and counters. This stretches it to include `time_ns`. */
HL_API void hl_builder_include_time(HlBuilder *builder, int64_t time_ns);

HL_API void hl_builder_add_note(HlBuilder *builder, const HlNote *note);

/* One of the trace's own categories. Equal names give the same id. */
HL_API HlCategoryId hl_builder_add_category(HlBuilder *builder, const char *name);

/* --- Processes and threads --- */

/* A new row that owns the id from `start_ns` on, which may be HL_TIME_MIN. */
HL_API HlProcessId hl_builder_add_process(HlBuilder *builder, int64_t pid, int64_t start_ns);
HL_API HlThreadId hl_builder_add_thread(HlBuilder *builder, HlProcessId process, int64_t tid,
                                        int64_t start_ns);

/* The row that last took the id at or before `time_ns`; for an earlier time, the first to take
 * it; HL_NONE if none did. A row keeps its id past its end, since samples can follow an exit. */
HL_API HlProcessId hl_builder_find_process(HlBuilder *builder, int64_t pid, int64_t time_ns);
HL_API HlThreadId hl_builder_find_thread(HlBuilder *builder, int64_t tid, int64_t time_ns);

/* The row so far, valid until the next one is added; NULL for a wrong id. */
HL_API const HlProcess *hl_builder_get_process(HlBuilder *builder, HlProcessId process);
HL_API const HlThread *hl_builder_get_thread(HlBuilder *builder, HlThreadId thread);

HL_API void hl_builder_name_process(HlBuilder *builder, HlProcessId process, const char *name);
HL_API void hl_builder_set_command_line(HlBuilder *builder, HlProcessId process, const char *line);
HL_API void hl_builder_end_process(HlBuilder *builder, HlProcessId process, int64_t end_ns);
HL_API void hl_builder_name_thread(HlBuilder *builder, HlThreadId thread, const char *name);
HL_API void hl_builder_end_thread(HlBuilder *builder, HlThreadId thread, int64_t end_ns);

/* --- Modules and address spaces ---
 *
 * Each process has an address space, and the kernel has HL_KERNEL_SPACE. A change to a space holds
 * from its time on and replaces what it overlaps; of two at one time, the later call wins. Changes
 * may come in any order of time, but make them all before the first hl_builder_resolve(): each
 * later one makes the builder index its space again. */

#define HL_KERNEL_SPACE (HL_NONE - 1)

/* Modules with the same path, build id and debug id are one row, which keeps the first call's
 * other members. */
HL_API HlModuleId hl_builder_add_module(HlBuilder *builder, const HlModule *module);

/* The row, valid until the next one is added; NULL for a wrong id. */
HL_API const HlModule *hl_builder_get_module(HlBuilder *builder, HlModuleId module);

typedef struct {
    size_t size;
    HlProcessId space;
    int64_t time_ns;
    uint64_t start;
    uint64_t length;       /* cut off at the top of the address space */
    HlModuleId module;     /* HL_NONE unmaps the range */
    uint64_t offset;       /* the module's address for `start` */
    const char *function;  /* names the whole range, as a JIT does; or NULL */
    HlCategoryId category; /* of the frames in the range */
} HlMapping;

HL_API void hl_builder_map(HlBuilder *builder, const HlMapping *mapping);

/* A fork: `child` starts with what `parent`, an earlier row, had mapped at that time. */
HL_API void hl_builder_inherit_space(HlBuilder *builder, HlProcessId child, HlProcessId parent,
                                     int64_t time_ns);

/* An exec: everything mapped before is gone. */
HL_API void hl_builder_clear_space(HlBuilder *builder, HlProcessId process, int64_t time_ns);

/* Turns `count` addresses, leaf first, into `frames`, by the mappings of `time_ns`. The first is
 * the sampled instruction if `starts_at_leaf`; all others are return addresses. Unmapped addresses
 * share one frame with no module. */
HL_API void hl_builder_resolve(HlBuilder *builder, HlProcessId space, int64_t time_ns,
                               const uint64_t *addresses, size_t count, bool starts_at_leaf,
                               HlFrameId *frames);

/* The module that lies at `address` at `time_ns`, or HL_NONE. `module_address` gets the module's
 * own address for it. `steady` gets a range of time around `time_ns` in which both answers hold,
 * until the next change to a space, so that they can be cached. */
HL_API HlModuleId hl_builder_find_module(HlBuilder *builder, HlProcessId space, int64_t time_ns,
                                         uint64_t address, uint64_t *module_address,
                                         HlTimeRange *steady);

/* --- Files outside the trace --- */

/* Opens a module's files through the same search as its names, but never asks a server. NULL if no
 * file of the right build is found, or if the user wants none opened. Each call searches anew. */
HL_API HlBinary *hl_builder_open_binary(HlBuilder *builder, HlModuleId module);

/* The folders of that search, ending in NULL: the user's, then the trace's own. Any may be the root
 * of the recording machine's files, so look for a recorded path under each, and then for its last
 * part in each, before trying the path itself. */
HL_API const char *const *hl_builder_get_folders(HlBuilder *builder);

/* --- Frames, stacks and samples --- */

HL_API HlFrameId hl_builder_add_frame(HlBuilder *builder, const HlFrame *frame);

/* The frame to put at the root of a stack that lost its own. */
HL_API HlFrameId hl_builder_add_cut_frame(HlBuilder *builder);

/* A stack under construction. Stacks are merged on another thread, so this is no HlStackId, and
 * equal stacks have different handles. HL_NONE is the empty stack. */
typedef uint32_t HlStackHandle;

typedef enum {
    HL_ROOT_FIRST,
    HL_LEAF_FIRST,
} HlStackOrder;

/* The stack made of `frames` called from `parent`. Passing whole stacks is fast: an importer gains
 * nothing by merging them itself. */
HL_API HlStackHandle hl_builder_add_stack(HlBuilder *builder, HlStackHandle parent,
                                          const HlFrameId *frames, size_t count,
                                          HlStackOrder order);

/* A name that is taken gets a number appended. */
HL_API HlMetricId hl_builder_add_metric(HlBuilder *builder, const char *name, HlUnit unit,
                                        bool is_cpu_time);

/* Samples may come in any order. `cpu` may be HL_CPU_UNKNOWN. */
HL_API void hl_builder_add_sample(HlBuilder *builder, HlMetricId metric, int64_t time_ns,
                                  HlThreadId thread, uint32_t cpu, HlStackHandle stack,
                                  int64_t weight);

/* Says that some stacks of user code were found by following frame pointers. */
HL_API void hl_builder_set_frame_pointers(HlBuilder *builder);

typedef struct {
    uint64_t address; /* of the module's HlAddressKind */
    uint64_t length;
} HlExtent;

/* The whole profile of a program that is opened without a trace. Each function weighs its size. */
HL_API void hl_builder_add_program(HlBuilder *builder, const HlModule *module,
                                   const HlExtent *functions, size_t count);

/* --- Markers and counters, in any order of time --- */

HL_API void hl_builder_add_marker(HlBuilder *builder, const HlMarker *marker);

HL_API HlCounterId hl_builder_add_counter(HlBuilder *builder, HlProcessId process, const char *name,
                                          HlUnit unit);
HL_API void hl_builder_add_counter_value(HlBuilder *builder, HlCounterId counter, int64_t time_ns,
                                         int64_t value);

G_END_DECLS
