/* The parts of the probe. Each thread writes records into a ring of its own (rings.c). One thread,
 * the collector, packs them into blocks (stream.c) for a file, the kept frames (history.c) and
 * whoever is attached (peers.c), and sums them for the overlay (timers.c). Only the collector
 * touches those, so control.c stops it before it changes them. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "hotloupe-probe.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A project that compiles the probe itself may set these two. */
#ifndef HLP_RING_RECORDS
#define HLP_RING_RECORDS (1 << 17) /* a power of two */
#endif
#ifndef HLP_MAX_THREADS
#define HLP_MAX_THREADS 256
#endif

enum {
    HLP_MAX_NAMES = 8192,
    HLP_NAME_BYTES = 116,
    HLP_THREAD_NAME_BYTES = 48,
    HLP_LABEL_BYTES = 240,
    HLP_PATH_BYTES = 4096,
    HLP_MAX_DEPTH = 128, /* of hlp_begin() */
    HLP_BLOCK_BYTES = 128 << 10,
    HLP_SHOWN_FRAMES = 128,
    HLP_MAX_TIMERS = 128,
};

/* --- Compilers and processors --- */

#ifdef _MSC_VER
#include <intrin.h>
#ifndef HLP_PRIVATE
#define HLP_PRIVATE
#endif
#define HLP_THREAD_LOCAL __declspec(thread)
#define HLP_RARE __declspec(noinline)
#define HLP_ALIGNED __declspec(align(64))
/* With /volatile:ms, which is the default but on ARM, these two acquire and release. */
#define HLP_LOAD(place) (*(const volatile uint32_t *)(place))
#define HLP_STORE(place, value) (*(volatile uint32_t *)(place) = (value))
#define HLP_ADD(place, value) ((uint32_t)_InterlockedExchangeAdd((volatile long *)(place), value))
#define HLP_SWAP_IF(place, old, value)                                                             \
    ((uint32_t)_InterlockedCompareExchange((volatile long *)(place), value, old) == (old))
#define HLP_LOAD_64(place) (*(const volatile uint64_t *)(place))
#define HLP_ADD_64(place, value) _InterlockedExchangeAdd64((volatile __int64 *)(place), value)
#define HLP_SWAP_64(place, value) _InterlockedExchange64((volatile __int64 *)(place), value)
#else
#ifndef HLP_PRIVATE
#ifdef _WIN32
#define HLP_PRIVATE
#else
#define HLP_PRIVATE __attribute__((visibility("hidden")))
#endif
#endif
#define HLP_THREAD_LOCAL __thread
#define HLP_RARE __attribute__((noinline, cold))
#define HLP_ALIGNED __attribute__((aligned(64)))
#define HLP_LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define HLP_STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define HLP_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_ACQ_REL)
#define HLP_SWAP_IF(place, old, value) __sync_bool_compare_and_swap(place, old, value)
#define HLP_LOAD_64 HLP_LOAD
#define HLP_ADD_64 HLP_ADD
#define HLP_SWAP_64(place, value) __atomic_exchange_n(place, value, __ATOMIC_ACQ_REL)
#endif

/* CLOCK_MONOTONIC, or the performance counter: the clocks of perf and of ETW. */
HLP_PRIVATE uint64_t hlp_read_clock(void);

static inline uint64_t hlp_read_ticks(void)
{
#if defined _MSC_VER && (defined _M_X64 || defined _M_IX86)
    return __rdtsc();
#elif defined __x86_64__ || defined __i386__
    return __builtin_ia32_rdtsc();
#elif defined __aarch64__
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return hlp_read_clock();
#endif
}

/* --- names.c --- */

typedef struct {
    uint32_t color;
    HlpName group;   /* 0 in a group itself */
    uint32_t is_off; /* of a group; atomic */
    char text[HLP_NAME_BYTES];
} HlpEntry;

HLP_PRIVATE const HlpEntry *hlp_get_entry(HlpName id);
HLP_PRIVATE bool hlp_is_recorded(HlpName id);

/* Copies as many whole characters as fit. */
HLP_PRIVATE void hlp_copy_text(char *to, size_t size, const char *text);

/* --- rings.c --- */

/* The numbers are those of the file. */
typedef enum {
    HLP_KIND_SCOPE,
    HLP_KIND_SPAN,
    HLP_KIND_GPU_SCOPE,
    HLP_KIND_FRAME,
    HLP_KIND_WHOLE_COUNT,
    HLP_KIND_REAL_COUNT,
    HLP_KIND_LABEL,
    HLP_KIND_THREAD,
    HLP_KIND_GAP,
    HLP_KIND_NAME,
    HLP_KIND_CLOCK,
    HLP_KIND_PROCESS,
    HLP_KIND_DROPPED,
    HLP_KIND_SINCE,
    HLP_KIND_END,
} HlpKind;

typedef struct {
    uint64_t end;
    uint64_t value; /* a start, the bits of a double, or a thread's id */
    uint32_t tag;   /* a name, times 16, plus a kind */
    uint32_t extra; /* the name of a GPU; or how many records follow, which are text */
} HlpRecord;

typedef struct {
    /* The thread's. */
    HLP_ALIGNED HlpRecord *records;
    uint32_t head; /* atomic */
    uint32_t room; /* that is known to be free */
    bool has_gap;
    bool is_introduced;
    uint32_t capture; /* in which `open` was filled */
    uint32_t depth;
    HlpSpan open[HLP_MAX_DEPTH];
    void *watch; /* for hlp_has_thread_ended() */

    /* The collector's. */
    HLP_ALIGNED uint32_t tail; /* atomic, as is the next */
    uint32_t state;
    uint64_t tid;
    char name[HLP_THREAD_NAME_BYTES];
} HlpRing;

enum {
    HLP_RING_UNUSED,
    HLP_RING_CLAIMED, /* but not yet ready */
    HLP_RING_TAKEN,
    HLP_RING_LEFT,
};

HLP_PRIVATE HlpRing *hlp_get_ring(uint32_t index);
HLP_PRIVATE void hlp_put(HlpKind kind, HlpName name, uint64_t value, uint64_t end, uint32_t extra);
HLP_PRIVATE void hlp_drop(void);
#ifndef _WIN32
HLP_PRIVATE void hlp_leave_ring(void *ring);
HLP_PRIVATE void hlp_reset_rings_in_child(void);
#endif

/* The first frame starts now if `starts_frame`, and else with the next hlp_frame(). */
HLP_PRIVATE void hlp_set_capturing(bool is_on, bool starts_frame);

/* Frames count from 0. Only the last HLP_SHOWN_FRAMES are known. */
HLP_PRIVATE uint32_t hlp_count_frames(void);
HLP_PRIVATE uint64_t hlp_get_frame_end(uint32_t frame);

/* --- stream.c --- */

typedef struct {
    uint8_t bytes[HLP_BLOCK_BYTES + 1024]; /* it ends with the record that makes it full */
    uint32_t size;
    uint32_t n_records;
    uint64_t ticks; /* none of its records was made later */
    uint64_t last;  /* the time that the next one counts from */
} HlpBlock;

/* Takes all of the bytes, or returns false. */
typedef bool (*HlpWrite)(void *data, const void *bytes, size_t size);

HLP_PRIVATE void hlp_set_origin(void);
HLP_PRIVATE double hlp_measure_tick(void); /* in nanoseconds; any thread, while capturing */

/* Empties the rings into blocks, and calls hlp_take_record() and hlp_take_block(). */
HLP_PRIVATE void hlp_drain(void);

HLP_PRIVATE bool hlp_write_magic(HlpWrite write, void *data);

/* All that a reader must know before the next block. */
HLP_PRIVATE bool hlp_write_tables(HlpWrite write, void *data);

/* A block with one record of one number. */
HLP_PRIVATE bool hlp_write_fact(HlpWrite write, void *data, HlpKind kind, uint64_t number);

/* --- control.c --- */

HLP_PRIVATE void hlp_run_collector(void);
HLP_PRIVATE void hlp_take_record(const HlpRecord *record, uint64_t tid);
HLP_PRIVATE void hlp_take_block(const HlpBlock *block);
HLP_PRIVATE void hlp_want_timers(void);
#ifndef _WIN32
HLP_PRIVATE void hlp_reset_in_child(void);
#endif
HLP_PRIVATE void hlp_obey_environment(void);

/* --- history.c --- */

HLP_PRIVATE bool hlp_history_open(uint32_t count, double budget_ms, const char *prefix);
HLP_PRIVATE void hlp_history_close(void);
HLP_PRIVATE bool hlp_history_is_open(void);
HLP_PRIVATE void hlp_history_take_frame(const HlpRecord *frame);
HLP_PRIVATE void hlp_history_take_block(const HlpBlock *block);
HLP_PRIVATE bool hlp_history_is_asked(void);
HLP_PRIVATE void hlp_history_serve(bool was_asked);

/* --- peers.c --- */

HLP_PRIVATE bool hlp_peers_listen(void);
HLP_PRIVATE int hlp_peers_listen_on_port(int port, const char *token);
HLP_PRIVATE bool hlp_peers_are_expected(void);
HLP_PRIVATE bool hlp_peers_serve(void); /* returns whether one is attached */
HLP_PRIVATE void hlp_peers_take_block(const HlpBlock *block);
HLP_PRIVATE void hlp_peers_close(bool says_goodbye);

/* --- timers.c --- */

typedef struct {
    HlpName name;
    HlpKind kind;
    float values[HLP_SHOWN_FRAMES]; /* by frame: ticks, or a counter's last value */
    uint32_t calls[HLP_SHOWN_FRAMES];
} HlpTimer;

typedef struct {
    uint32_t first_frame;
    uint32_t frame; /* that is under way */
    uint32_t count;
    HlpTimer timers[HLP_MAX_TIMERS]; /* the first has the frames themselves */
} HlpTimers;

/* Records are taken between these two. */
HLP_PRIVATE void hlp_timers_lock(void);
HLP_PRIVATE void hlp_timers_unlock(void);
HLP_PRIVATE void hlp_timers_reset(void);
HLP_PRIVATE void hlp_timers_take(const HlpRecord *record, uint64_t tid);

/* Leaves `copy` as it is if the collector is at work. */
HLP_PRIVATE void hlp_timers_copy(HlpTimers *copy);

/* --- linux.c and windows.c --- */

/* A file, a socket or a pipe. All zeroes is none. */
typedef struct {
    intptr_t handle;
    enum {
        HLP_CLOSED,
        HLP_FILE,
        HLP_LOCAL,
        HLP_TCP,
    } kind;
} HlpChannel;

HLP_PRIVATE bool hlp_prepare_system(void); /* once, before anything is started */
HLP_PRIVATE bool hlp_get_variable(const char *name, char value[HLP_PATH_BYTES]);
HLP_PRIVATE void hlp_sleep(unsigned ms);
HLP_PRIVATE void *hlp_allocate(size_t size); /* zeroed; or NULL */
HLP_PRIVATE void hlp_release(void *memory, size_t size);
HLP_PRIVATE uint32_t hlp_describe_process(char name[HLP_NAME_BYTES]); /* returns its id */
HLP_PRIVATE uint32_t hlp_describe_thread(char name[HLP_THREAD_NAME_BYTES]);

/* A thread's end either calls hlp_leave_ring(), or is found by asking. */
HLP_PRIVATE void hlp_watch_thread(HlpRing *ring);
HLP_PRIVATE bool hlp_has_thread_ended(HlpRing *ring);

HLP_PRIVATE bool hlp_start_collector(void);
HLP_PRIVATE void hlp_join_collector(void);

/* `is_busy` says that it failed because another probe has the file. */
HLP_PRIVATE HlpChannel hlp_create_file(const char *path, bool *is_busy);
HLP_PRIVATE bool hlp_write_file(void *file, const void *bytes, size_t size);

HLP_PRIVATE HlpChannel hlp_listen_locally(void);
HLP_PRIVATE HlpChannel hlp_listen_on_loopback(int *port);

/* None of these waits. The last two return the bytes, or -1 once the other side is gone. */
HLP_PRIVATE HlpChannel hlp_accept(HlpChannel *listener);
HLP_PRIVATE int hlp_send(HlpChannel channel, const void *bytes, int size);
HLP_PRIVATE int hlp_receive(HlpChannel channel, void *bytes, int size);

HLP_PRIVATE void hlp_close(HlpChannel *channel);
