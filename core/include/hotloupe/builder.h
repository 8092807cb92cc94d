/* How an importer makes a profile. Call it from one thread at a time.
 *
 * The builder copies all text and makes it valid UTF-8, checks every id, merges equal modules,
 * frames and stacks, and sorts by time. Times are on the trace's own clock, within ±2^62.
 *
 * A wrong id, an overflow or a lack of memory puts the builder into a failed state: later calls do
 * no harm, and the import ends with that error. So an importer need not check each call. */
#pragma once

#include <hotloupe/binary.h>
#include <hotloupe/options.h>
#include <hotloupe/runtimes.h>

G_BEGIN_DECLS

typedef struct HlBuilder HlBuilder;

/* Whether all is well so far. Lets a long import stop early. */
HL_API bool hl_builder_check(HlBuilder *builder, GError **error);

/* The values of the importer's options. */
HL_API const HlOptions *hl_builder_get_options(HlBuilder *builder);

/* Says that the trace has no time axis: its samples' times are ignored. */
HL_API void hl_builder_set_timeless(HlBuilder *builder);

/* The trace spans its samples, markers and counters. This stretches it to include `time_ns`. */
HL_API void hl_builder_include_time(HlBuilder *builder, int64_t time_ns);

HL_API void hl_builder_add_note(HlBuilder *builder, const HlNote *note);

/* How the recorded command ended: its exit code, or minus the signal that killed it. Anything but 0
 * adds a note. */
HL_API void hl_builder_set_exit_status(HlBuilder *builder, int64_t status);

HL_API void hl_builder_set_machine(HlBuilder *builder, const HlMachine *machine);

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
HL_API void hl_builder_set_parent(HlBuilder *builder, HlProcessId process, int64_t parent_pid);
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
 * other members. A file's bytecode is a row apart from its machine code. */
HL_API HlModuleId hl_builder_add_module(HlBuilder *builder, const HlModule *module);

/* The row, valid until the next one is added; NULL for a wrong id. */
HL_API const HlModule *hl_builder_get_module(HlBuilder *builder, HlModuleId module);

/* The runtime that most likely made the code of a JIT module. */
HL_API HlRuntime hl_builder_find_runtime(HlBuilder *builder, HlModuleId module);

/* Where the code from an offset in a body on, up to the next such place, came from. */
typedef struct {
    uint32_t offset;
    uint32_t line;    /* in a body that has a `method`, an offset in its bytecode instead */
    const char *file; /* NULL if the place is unknown, or in bytecode */
} HlBodyPlace;

/* The code that one compilation of a function made at run time. The bodies of one name, module and
 * definition are one function. A profile keeps those that stacks lead to. */
typedef struct {
    size_t size;
    const char *tier;    /* how far it is optimized, in the runtime's words; or NULL */
    const uint8_t *code; /* as many bytes as its mapping has, for its module's processor; or NULL */

    const char *definition_file; /* as in HlFrame */
    uint32_t definition_line;
    uint32_t definition_column;

    uint32_t method; /* its token in a module of HL_ADDRESS_BYTECODE, or 0 */
    uint32_t n_places;
    const HlBodyPlace *places; /* in any order; of two at one offset, the later holds */
} HlBody;

/* A longer body is mapped without its `code`. */
#define HL_MAX_BODY_BYTES (16 << 20)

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
    const HlBody *body;    /* more about `function`, or NULL. It is copied */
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

/* One call with more fails the builder. */
#define HL_MAX_STACK_FRAMES (16 << 20)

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

/* The same for a weight that may have a fraction or be negative. Never round weights one by one.
 * A metric of counts that gets fractions becomes one of HL_UNIT_MILLIONTHS. In other units each
 * stack's sum is right to within 1. A negative weight goes, without its sign, into a second metric
 * named NAME-negative, and a note says so. */
HL_API void hl_builder_add_real_sample(HlBuilder *builder, HlMetricId metric, int64_t time_ns,
                                       HlThreadId thread, uint32_t cpu, HlStackHandle stack,
                                       double weight);

/* A set of labels. Equal sets, in any order, give the same id. The values of a key that is repeated
 * are joined by commas. */
HL_API HlLabelsId hl_builder_add_labels(HlBuilder *builder, const HlField *labels, uint32_t count);

/* Gives these labels to all samples that are added from now on. HL_NO_LABELS ends that. */
HL_API void hl_builder_use_labels(HlBuilder *builder, HlLabelsId labels);

/* A metric whose samples are stretches of time (see HlMetric's `has_spans`), and one such sample.
 * An empty range adds none. */
HL_API HlMetricId hl_builder_add_span_metric(HlBuilder *builder, const char *name);
HL_API void hl_builder_add_span(HlBuilder *builder, HlMetricId metric, HlTimeRange time,
                                HlThreadId thread, uint32_t cpu, HlStackHandle stack);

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

/* A field that is a number may have a NULL `value`, and then gets the number as its text. */
HL_API void hl_builder_add_marker(HlBuilder *builder, const HlMarker *marker);

HL_API HlCounterId hl_builder_add_counter(HlBuilder *builder, HlProcessId process, const char *name,
                                          HlUnit unit);
HL_API void hl_builder_add_counter_value(HlBuilder *builder, HlCounterId counter, int64_t time_ns,
                                         int64_t value);

/* The same for a value that may have a fraction. A counter of counts that gets one becomes a
 * counter of HL_UNIT_MILLIONTHS. */
HL_API void hl_builder_add_real_counter_value(HlBuilder *builder, HlCounterId counter,
                                              int64_t time_ns, double value);

/* --- Events from which the builder derives metrics, in any order of time ---
 *
 * It counts those that do not fit together, and says so in a note. */

/* A marker that also counts towards HL_METRIC_SCOPES, in which the scopes that are open on a thread
 * are its stack. One that lacks a start or an end has HL_TIME_MIN or HL_TIME_MAX there. Of two with
 * equal times, the first is the outer. */
HL_API void hl_builder_add_scope(HlBuilder *builder, const HlMarker *scope);

/* Says that among the scopes so far, the last of two with equal times is the outer, as when each is
 * written at its end. Call it once at most, and not for a live trace. */
HL_API void hl_builder_reverse_scopes(HlBuilder *builder);

typedef enum {
    HL_SWITCH_IN,
    HL_SWITCH_BLOCK, /* the thread leaves its processor, as in the next two */
    HL_SWITCH_PREEMPT,
    HL_SWITCH_EXIT,
    HL_SWITCH_WAKE,  /* it becomes ready */
    HL_SWITCH_STACK, /* only gives the stack of its next wait */
} HlSwitchKind;

typedef struct {
    size_t size;
    HlSwitchKind kind;
    int64_t time_ns;
    HlThreadId thread;
    uint32_t cpu;        /* or HL_CPU_UNKNOWN */
    HlStackHandle stack; /* in which it waits, given at either end of the wait; or HL_NONE */
    HlThreadId waker;    /* for HL_SWITCH_WAKE; or HL_NONE */

    /* For HL_SWITCH_BLOCK or HL_SWITCH_STACK: why it waits, in the system's own word; or NULL. It
     * becomes the label HL_LABEL_WAIT_REASON, which after HL_SWITCH_PREEMPT is "Preempted". */
    const char *reason;

    bool is_stack_of_waker; /* for HL_SWITCH_WAKE, whose `stack` is otherwise ignored */
} HlSwitch;

/* These make each thread's HlSchedule, HL_METRIC_WAIT, HL_METRIC_WALL and HL_METRIC_CRITICAL_PATH.
 * Of a thread's events at one time, the first added comes first. */
HL_API void hl_builder_add_switch(HlBuilder *builder, const HlSwitch *event);

/* Says that the switches of all processors are complete only within `covered`, as in a ring that
 * wrapped. Those outside it are dropped, and no thread is taken to have run or waited there. */
HL_API void hl_builder_limit_switches(HlBuilder *builder, HlTimeRange covered);

/* Says that no thread's switches were left out. So one that has none, and no samples, was blocked
 * throughout, in the stack of its HL_SWITCH_STACK if it has one. */
HL_API void hl_builder_expect_all_switches(HlBuilder *builder);

typedef enum {
    HL_MEMORY_ALLOCATE, /* a block, known by its address alone. It replaces an earlier one there */
    HL_MEMORY_COMMIT,   /* pages, of which those that are committed already do not count again */
    HL_MEMORY_RESERVE,  /* addresses, which weigh nothing but may be freed */
    HL_MEMORY_FREE,     /* any part of those pages, or with 0 bytes a block or a reservation */
} HlMemoryKind;

typedef struct {
    size_t size;
    HlMemoryKind kind;
    int64_t time_ns;
    HlThreadId thread;
    HlProcessId process; /* that owns the memory */
    HlStackHandle stack;
    uint64_t address;
    uint64_t bytes;
} HlMemoryEvent;

/* These make HL_METRIC_ALLOCATED, HL_METRIC_LIVE, HL_METRIC_PEAK, HL_METRIC_TEMPORARY,
 * HL_METRIC_HELD, and a counter for each process. */
HL_API void hl_builder_add_memory_event(HlBuilder *builder, const HlMemoryEvent *event);

/* The same in much less time and memory, for an importer that has its events in order of time, and
 * knows which block each free is of. They are not for a live trace. Once a block is freed, a later
 * one may get its id. */
typedef uint32_t HlBlockId;
HL_API HlBlockId hl_builder_allocate(HlBuilder *builder, int64_t time_ns, HlThreadId thread,
                                     HlStackHandle stack, int64_t bytes);
HL_API void hl_builder_free_block(HlBuilder *builder, int64_t time_ns, HlBlockId block);

/* --- A trace that is still being recorded --- */

/* Whether it is time to publish. It never is for a file. */
HL_API bool hl_builder_wants_to_publish(HlBuilder *builder);

/* Hands over what has been added, to be shown and stored. Every id stays valid, but no
 * HlStackHandle does. The notes take the place of those that were published before, so add all that
 * still hold. The end of `read` publishes the rest. For a file this does nothing. */
HL_API void hl_builder_publish(HlBuilder *builder);

G_END_DECLS
