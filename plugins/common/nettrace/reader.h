/* Reads a .nettrace file of version 4, 5 or 6, which .NET's EventPipe and record-trace write, and
 * calls back with each event. It knows nothing of what they mean.
 *
 * The events that one thread wrote come in order of time, but those of different threads do not. */
#pragma once

#include "types.h"

#include <hotloupe/builder.h>
#include <hotloupe/source.h>

typedef struct {
    uint32_t version;
    uint8_t pointer_size;
    int64_t pid;         /* -1 in a trace of a whole machine */
    int64_t interval_ns; /* between samples, as it was asked for; or 0 */
    uint64_t start_ticks;
    int64_t start_ns;
    double ns_per_tick;
    int64_t start_unix_ns; /* or 0 */
    uint32_t n_processors; /* or 0 */
} NettraceHeader;

typedef struct {
    uint32_t number; /* counts the threads of one reading, from 0 */
    int64_t pid;     /* -1 if unknown */
    int64_t tid;     /* likewise */
    char *name;      /* or NULL */
} NettraceThread;

/* Many events share one. */
typedef struct {
    HlCursor addresses; /* leaf first */

    /* For the caller to remember what it made of the stack. These start as zeros. */
    HlTimeRange resolved_for;
    HlProcessId resolved_in;
    bool was_resolved_from_leaf;
    HlStackHandle handle;
} NettraceStack;

/* What it points to lasts until the callback returns. */
typedef struct {
    const NettraceType *type;
    const NettraceThread *thread; /* that it is about */
    NettraceStack *stack;         /* or NULL */
    int64_t time_ns;              /* on the recording machine's own clock */
    uint32_t cpu;                 /* or HL_CPU_UNKNOWN */
    uint8_t version;
    uint64_t activity; /* or 0 */
    uint32_t n_losses; /* how often its writer has had to drop events so far */
    HlCursor payload;
} NettraceEvent;

typedef struct {
    /* Says whether the events of a type are wanted. It is asked once, before the first of them. */
    bool (*wants)(void *data, const NettraceType *type);

    /* May use up the payload. If that fails, the event counts as damaged. */
    void (*visit)(void *data, NettraceEvent *event);
    void *data;
    bool wants_stacks;
    double progress_from;
    double progress_to;

    /* The results. The header is there before the first callback. */
    NettraceHeader header;
    uint64_t n_lost_events; /* that the recorder dropped */
    uint64_t n_damaged_events;
    uint64_t n_damaged_bytes;
    bool is_cut;
} NettracePass;

bool nettrace_detect(const uint8_t *head, size_t length);

/* Fails only if the header is unusable or the source cannot be read. */
bool nettrace_read(HlSource *source, NettracePass *pass, GError **error);

/* The reading of a file that may still grow. Each step goes on where the last one stopped. */
typedef struct {
    NettracePass pass;
    uint64_t offset; /* of the next block; all before it has been read */
    bool has_ended;  /* at the file's last block, or at damage */
    struct NettraceBlocks *blocks;
} NettraceFollower;

/* Reads whole blocks, up to the first that has an event after `until_ns`. Returns whether it has
 * read all that there is so far. */
bool nettrace_follow(NettraceFollower *follower, HlSource *source, int64_t until_ns);

void nettrace_follower_clear(NettraceFollower *follower);
