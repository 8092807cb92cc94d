/* The methods and machine code of one JVM, from the records of java-list.h, and the frames that an
 * address in them stands for. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>

typedef struct PerfJavaCode PerfJavaCode;

/* `architecture` may be NULL. */
PerfJavaCode *perf_java_code_new(HlBuilder *builder, HlProcessId process, const char *architecture);
void perf_java_code_free(PerfJavaCode *self);

/* Takes the body of a record. False if it is damaged. */
bool perf_java_code_add(PerfJavaCode *self, uint32_t type, int64_t time_ns, HlCursor body);

/* What a frame has in the places where HotSpot's interpreter would keep these. Any may be 0. */
typedef struct {
    uint64_t method;
    uint64_t bytecodes[2]; /* the place in its register, and the one that it saved last */
} PerfJavaHints;

/* Writes the frames for an address, innermost first, and returns how many. It writes none if the
 * address is not listed, and leaves out inlined ones that would exceed `room`, which is not 0. */
size_t perf_java_code_resolve(PerfJavaCode *self, int64_t time_ns, uint64_t address, bool is_leaf,
                              const PerfJavaHints *hints, HlFrameId *frames, size_t room);
