/* The file in which our JVMTI agent lists a JVM's code for the perf importer. Numbers have the
 * machine's byte order, and texts end with a NUL.
 *
 * After the magic come records. Each starts with a u32 type, the u32 size of the whole record, and
 * a u64 time in nanoseconds of CLOCK_MONOTONIC. */
#pragma once

#define JAVA_AGENT_NAME "hotloupe-java.agent"       /* beside the perf recorder */
#define JAVA_LIST_PATH "/tmp/hotloupe-java-%d.code" /* with the process id */
#define JAVA_LIST_MAGIC "HLjava1"                   /* 8 bytes with its NUL */

enum {
    JAVA_LIST_HEADER_BYTES = 16, /* of a record */

    /* Three texts: the class's signature, the name of its source file, and the URL of its jar,
     * folder or module. The last two may be empty. The methods that follow are its own. */
    JAVA_LIST_CLASS = 1,

    /* u64 id, u64 address of HotSpot's Method, u64 address and u32 length of its bytecode, two
     * texts with its name and descriptor, and then pairs of u32: a place in the bytecode, and the
     * line that starts there. An id comes again when its class has been redefined. */
    JAVA_LIST_METHOD = 2,

    /* u64 id of the method, u64 address, u32 length, a text, and the machine code. What the JVM
     * makes for itself has the id 0, and its name as the text. Then come stretches of the code, in
     * order. Each has the u32 offset of its end and a u32 count of methods, which are listed from
     * the innermost inlined one outwards, each with its u64 id and a u32 place in its bytecode. */
    JAVA_LIST_CODE = 3,

    /* Empty. All that the JVM had when the agent came has been listed. */
    JAVA_LIST_CAUGHT_UP = 4,
};
