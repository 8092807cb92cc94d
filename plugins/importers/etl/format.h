/* The layout of an ETL file: a chain of buffers, each holding the records that one CPU wrote.
 *
 * Integers are little-endian, and nothing inside a record is aligned. A name that ends in _AT is an
 * offset in bytes. Payloads have fields of varying width, so each is spelled out by its parser. */
#pragma once

#include <hotloupe/types.h>

/* A FILETIME counts these from 1601. */
#define ETL_FILETIME_NS 100
#define ETL_FILETIME_PER_SECOND INT64_C(10000000)

/* No process has more addresses than this. */
#define ETL_MAX_MEMORY_BYTES (UINT64_C(1) << 47)

enum {
    ETL_GUID_BYTES = 16,
    ETL_SID_AUTHORITY_BYTES = 6,
    ETL_IDLE_THREAD = 0,    /* one id for the idle threads of all CPUs */
    ETL_KERNEL_PROCESS = 0, /* owns the images that all processes share */
    ETL_TIMER_SOURCE = 0,   /* other sources of samples are hardware counters */
    ETL_MAX_STACK_DEPTH = 192,
};

/* --- Buffers --- */

enum {
    ETL_BUFFER_SIZE_AT = 0,    /* u32: bytes in the file, with this header */
    ETL_BUFFER_CPU_AT = 40,    /* u8, or u16 with ETL_BUFFER_WIDE_CPU */
    ETL_BUFFER_STATE_AT = 44,  /* u32: in the first buffer, the method of compression */
    ETL_BUFFER_FILLED_AT = 48, /* u32: where the records end, once expanded */
    ETL_BUFFER_FLAGS_AT = 52,  /* u16 */
    ETL_BUFFER_TYPE_AT = 54,   /* u16 */
    ETL_BUFFER_HEADER_BYTES = 72,
    ETL_MAX_BUFFER_BYTES = 16 << 20,

    ETL_BUFFER_WIDE_CPU = 0x20,
    ETL_BUFFER_COMPRESSED = 0x40,
    ETL_N_BUFFER_TYPES = 8,

    ETL_COMPRESSION_LZNT1 = 2,
    ETL_COMPRESSION_XPRESS_HUFFMAN = 4,
};

/* --- Records --- */

enum {
    ETL_RECORD_ALIGNMENT = 8,
    ETL_RECORD_KIND_AT = 2,
    ETL_RECORD_MARKER_AT = 3,
    ETL_MAX_RECORD_BYTES = 65535,

    ETL_MARKER_HEADER = 0xc0,
    ETL_MARKER_MESSAGE = 0x90, /* WPP: a u16 size at 0 */
    ETL_MARKER_FILLER = 0xff,
};

/* Each kind of header has a form for writers with 32-bit pointers, and one for 64-bit. */
enum {
    ETL_KIND_SYSTEM_32 = 0x01,
    ETL_KIND_SYSTEM_64 = 0x02,
    ETL_KIND_COMPACT_32 = 0x03,
    ETL_KIND_COMPACT_64 = 0x04,
    ETL_KIND_CLASSIC_32 = 0x0a,
    ETL_KIND_INSTANCE_32 = 0x0b,
    ETL_KIND_PERFINFO_32 = 0x10,
    ETL_KIND_PERFINFO_64 = 0x11,
    ETL_KIND_EVENT_32 = 0x12,
    ETL_KIND_EVENT_64 = 0x13,
    ETL_KIND_CLASSIC_64 = 0x14,
    ETL_KIND_INSTANCE_64 = 0x15,
};

enum {
    ETL_PERFINFO_HEADER_BYTES = 16,
    ETL_COMPACT_HEADER_BYTES = 24,
    ETL_SYSTEM_HEADER_BYTES = 32,
    ETL_CLASSIC_HEADER_BYTES = 48,
    ETL_INSTANCE_HEADER_BYTES = 72,
    ETL_EVENT_HEADER_BYTES = 80,

    /* All headers but perfinfo. */
    ETL_THREAD_AT = 8,   /* u32 */
    ETL_PROCESS_AT = 12, /* u32 */
    ETL_TICKS_AT = 16,   /* i64 */

    /* The kernel's headers: system, compact and perfinfo. */
    ETL_KERNEL_VERSION_AT = 0, /* u8 */
    ETL_KERNEL_SIZE_AT = 4,    /* u16 */
    ETL_KERNEL_OPCODE_AT = 6,  /* u8 */
    ETL_KERNEL_GROUP_AT = 7,   /* u8 */

    ETL_PERFINFO_EXTRAS_AT = 1, /* u8: announces u64 values before the payload */
    ETL_PERFINFO_TICKS_AT = 8,  /* i64 */
    ETL_EXTRAS_COUNTERS = 0x07, /* how many */
    ETL_EXTRAS_PEBS = 0x80,     /* one more */

    /* Other providers' headers: classic, instance and event. */
    ETL_PROVIDER_SIZE_AT = 0, /* u16 */
    ETL_PROVIDER_GUID_AT = 24,

    ETL_CLASSIC_OPCODE_AT = 4,  /* u8 */
    ETL_CLASSIC_VERSION_AT = 6, /* u16 */

    ETL_EVENT_FLAGS_AT = 4,    /* u16 */
    ETL_EVENT_ID_AT = 40,      /* u16 */
    ETL_EVENT_VERSION_AT = 42, /* u8 */
    ETL_EVENT_OPCODE_AT = 45,  /* u8 */
    ETL_EVENT_TASK_AT = 46,    /* u16 */
    ETL_EVENT_ACTIVITY_AT = 64,
    ETL_EVENT_HAS_ITEMS = 0x01,
    ETL_ID_MANIFEST = 65534,
};

/* A WPP message's flags say which parts follow its header, in this order. */
enum {
    ETL_MESSAGE_NUMBER_AT = 4, /* u16 */
    ETL_MESSAGE_FLAGS_AT = 6,  /* u16 */
    ETL_MESSAGE_HEADER_BYTES = 8,
    ETL_MESSAGE_HAS_SEQUENCE = 0x01,  /* u32 */
    ETL_MESSAGE_HAS_COMPONENT = 0x04, /* u32, in place of a GUID */
    ETL_MESSAGE_HAS_GUID = 0x02,
    ETL_MESSAGE_HAS_TICKS = 0x08 | 0x10, /* i64 */
    ETL_MESSAGE_HAS_WRITER = 0x20,       /* u32 thread, u32 process */
};

static inline size_t etl_measure_message_source(uint16_t flags)
{
    return flags & ETL_MESSAGE_HAS_COMPONENT ? sizeof(uint32_t)
           : flags & ETL_MESSAGE_HAS_GUID    ? ETL_GUID_BYTES
                                             : 0;
}

/* Extended items lie between an event header and its payload. */
enum {
    ETL_ITEM_SIZE_AT = 0,      /* u16: with this header and padding */
    ETL_ITEM_TYPE_AT = 2,      /* u16 */
    ETL_ITEM_FLAGS_AT = 4,     /* u16 */
    ETL_ITEM_DATA_SIZE_AT = 6, /* u16 */
    ETL_ITEM_HEADER_BYTES = 8,
    ETL_ITEM_HAS_NEXT = 0x01,

    ETL_ITEM_STACK_32 = 5,
    ETL_ITEM_STACK_64 = 6,
    ETL_ITEM_SCHEMA = 11,
    ETL_ITEM_PROVIDER_NAME = 12,
};

/* --- The logfile header: the payload of a file's first record --- */

enum {
    ETL_LOGFILE_AT = ETL_BUFFER_HEADER_BYTES + ETL_SYSTEM_HEADER_BYTES,

    ETL_LOGFILE_BUFFER_SIZE_AT = 0,   /* u32: the most that a buffer expands to */
    ETL_LOGFILE_VERSION_AT = 4,       /* u8, u8: of Windows */
    ETL_LOGFILE_BUILD_AT = 8,         /* u32: of Windows */
    ETL_LOGFILE_N_PROCESSORS_AT = 12, /* u32 */
    ETL_LOGFILE_END_AT = 16,          /* FILETIME; 0 if the file was never closed */
    ETL_LOGFILE_MODE_AT = 32,         /* u32 */
    ETL_LOGFILE_N_BUFFERS_AT = 36,    /* u32 */
    ETL_LOGFILE_POINTER_SIZE_AT = 44, /* u32 */
    ETL_LOGFILE_LOST_EVENTS_AT = 48,  /* u32 */
    ETL_LOGFILE_CPU_MHZ_AT = 52,      /* u32 */

    /* Two pointers come before these, which are 8 bytes earlier in a 32-bit header. */
    ETL_LOGFILE_FREQUENCY_AT = 256,    /* i64 */
    ETL_LOGFILE_START_AT = 264,        /* FILETIME */
    ETL_LOGFILE_CLOCK_AT = 272,        /* u32 */
    ETL_LOGFILE_LOST_BUFFERS_AT = 276, /* u32 */
    ETL_LOGFILE_BYTES = 280,

    ETL_MODE_CIRCULAR = 0x2,
    ETL_MODE_IN_MEMORY = 0x400, /* also a ring */
    ETL_MODE_RELOGGED = 0x10000,
    ETL_MODE_COMPRESSED = 0x4000000,

    ETL_CLOCK_SYSTEM_TIME = 2,
    ETL_CLOCK_CPU_CYCLES = 3,
};

/* --- The kernel's groups of events, and their opcodes --- */

enum {
    ETL_GROUP_TRACE = 0x00,
    ETL_GROUP_DISK = 0x01,
    ETL_GROUP_MEMORY = 0x02,
    ETL_GROUP_PROCESS = 0x03,
    ETL_GROUP_FILE = 0x04,
    ETL_GROUP_THREAD = 0x05,
    ETL_GROUP_TCP = 0x06,
    ETL_GROUP_UDP = 0x08,
    ETL_GROUP_HARDWARE = 0x0b,
    ETL_GROUP_PERFINFO = 0x0f,
    ETL_GROUP_HEAP = 0x10,
    ETL_GROUP_IMAGE = 0x14,
    ETL_GROUP_STACK = 0x18,
    ETL_N_GROUPS,
    ETL_NO_GROUP = 0xff,
};

enum {
    /* Processes, threads and images. A rundown lists what exists as recording opens or closes. */
    ETL_OP_START = 1,
    ETL_OP_END = 2,
    ETL_OP_OPENING_RUNDOWN = 3,
    ETL_OP_CLOSING_RUNDOWN = 4,
    ETL_OP_IMAGE_LOAD = 10, /* usually in the process group */
    ETL_OP_TERMINATE = 11,
    ETL_OP_COUNTERS_RUNDOWN = 33,
    ETL_OP_HYPERCALL_PAGE = 34,
    ETL_OP_DEFUNCT_PROCESS = 39,
    ETL_OP_THREAD_NAME = 72,

    /* Scheduling, in the group of threads. */
    ETL_OP_SWITCH = 36,
    ETL_OP_COMPACT_SWITCHES = 37,
    ETL_OP_READY_THREAD = 50,

    /* Memory. */
    ETL_OP_VIRTUAL_ALLOC = 98,
    ETL_OP_VIRTUAL_FREE = 99,

    /* Heaps. */
    ETL_OP_HEAP_ALLOCATE = 33,
    ETL_OP_HEAP_REALLOCATE = 34,
    ETL_OP_HEAP_DESTROY = 35,
    ETL_OP_HEAP_FREE = 36,

    /* Perfinfo. */
    ETL_OP_TIMER_SAMPLE = 46,
    ETL_OP_COUNTER_SAMPLE = 47,
    ETL_OP_COUNTER_NAMES = 48, /* of those in a perfinfo header */
    ETL_OP_INTERVAL_CHANGE = 72,
    ETL_OP_SAMPLING_START = 73,
    ETL_OP_SAMPLING_END = 74,

    /* Stacks. */
    ETL_OP_STACK = 32,
    ETL_OP_KEY_EVICTED = 35,
    ETL_OP_KEY_RUNDOWN = 36,
    ETL_OP_KERNEL_KEY = 37,
    ETL_OP_USER_KEY = 38,

    /* What a merge adds about images. */
    ETL_OP_IMAGE_ID = 0,
    ETL_OP_PDB_ID = 36,
    ETL_OP_IL_PDB_ID = 37,

    /* What a merge adds about the system. */
    ETL_OP_BUILD = 32,
    ETL_OP_SYSTEM_FOLDERS = 33,
    ETL_OP_VOLUME = 35,

    /* What a merge adds about events. */
    ETL_OP_EVENT_INFO = 32,
    ETL_OP_VALUE_MAP = 33,

    /* The list of hardware. */
    ETL_OP_COMPUTER = 10,
    ETL_OP_PROCESSOR = 20,
    ETL_OP_DEVICE = 22,
};

/* The flags of a timer sample. */
enum {
    ETL_SAMPLE_IN_DPC = 0x01,
    ETL_SAMPLE_IN_INTERRUPT = 0x02,
};

enum {
    ETL_SWITCH_BYTES_BEFORE_REASON = 4, /* after the two threads */

    /* Of the thread that is switched out. In the others it waits. */
    ETL_STATE_READY = 1,
    ETL_STATE_RUNNING = 2,
    ETL_STATE_STANDBY = 3,
    ETL_STATE_TERMINATED = 4,
    ETL_STATE_DEFERRED_READY = 7,

    ETL_READY_FROM_DPC = 0x01,
    ETL_MEMORY_COMMIT = 0x1000,
    ETL_MEMORY_RESERVE = 0x2000,
};

/* --- TraceLogging: a field's type byte --- */

enum {
    ETL_FIELD_TYPE_MASK = 0x1f,
    ETL_FIELD_SHAPE_MASK = 0x60,
    ETL_FIELD_FIXED_ARRAY = 0x20,
    ETL_FIELD_COUNTED_ARRAY = 0x40,
    ETL_FIELD_CUSTOM = 0x60,
    ETL_FIELD_CONTINUES = 0x80, /* a format byte follows; after that, a tag byte */
};

enum {
    ETL_FIELD_WIDE_STRING = 1,
    ETL_FIELD_STRING,
    ETL_FIELD_I8,
    ETL_FIELD_U8,
    ETL_FIELD_I16,
    ETL_FIELD_U16,
    ETL_FIELD_I32,
    ETL_FIELD_U32,
    ETL_FIELD_I64,
    ETL_FIELD_U64,
    ETL_FIELD_FLOAT,
    ETL_FIELD_DOUBLE,
    ETL_FIELD_BOOL32,
    ETL_FIELD_BINARY,
    ETL_FIELD_GUID,
    ETL_FIELD_POINTER,
    ETL_FIELD_FILETIME,
    ETL_FIELD_SYSTEMTIME,
    ETL_FIELD_SID,
    ETL_FIELD_HEX32,
    ETL_FIELD_HEX64,
    ETL_FIELD_COUNTED_WIDE_STRING,
    ETL_FIELD_COUNTED_STRING,
    ETL_FIELD_STRUCT,
    ETL_FIELD_COUNTED_BINARY,
};
