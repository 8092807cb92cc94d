/* See records.h. */
#include "records.h"

#include "clr/events.h"
#include "event-names.h"
#include "transfer-rows.h"

/* Who defines an opcode or event id. The kernel's groups are the first. */
enum {
    PROVIDER_IMAGE_IDS = ETL_N_GROUPS,
    PROVIDER_SYSTEM,
    PROVIDER_DESCRIPTIONS,
    PROVIDER_RUNTIME,
    PROVIDER_RUNDOWN,
    PROVIDER_JAVASCRIPT,
    N_PROVIDERS,
};

static const struct {
    WinGuid guid;
    unsigned provider;
} guids[] = {
    {{0xe13c0d23, 0xccbc, 0x4e12, {0x93, 0x1b, 0xd9, 0xcc, 0x2e, 0xee, 0x27, 0xe4}},
     PROVIDER_RUNTIME},
    {{0xa669021c, 0xc450, 0x4609, {0xa0, 0x35, 0x5a, 0xf5, 0x9a, 0xf4, 0xdf, 0x18}},
     PROVIDER_RUNDOWN},
    {{0xb3e675d7, 0x2554, 0x4f18, {0x83, 0x0b, 0x27, 0x62, 0x73, 0x25, 0x60, 0xde}},
     PROVIDER_IMAGE_IDS},
    {{0x9b79ee91, 0xb5fd, 0x41c0, {0xa2, 0x43, 0x42, 0x48, 0xe2, 0x66, 0xe9, 0xd0}},
     PROVIDER_SYSTEM},
    {{0x68fdd900, 0x4a3e, 0x11d1, {0x84, 0xf4, 0x00, 0x00, 0xf8, 0x04, 0x64, 0xe3}},
     ETL_GROUP_TRACE},
    {{0x3d6fa8d0, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}},
     ETL_GROUP_PROCESS},
    {{0x3d6fa8d1, 0xfe05, 0x11d0, {0x9d, 0xda, 0x00, 0xc0, 0x4f, 0xd7, 0xba, 0x7c}},
     ETL_GROUP_THREAD},
    {{0xce1dbfb4, 0x137e, 0x4da6, {0x87, 0xb0, 0x3f, 0x59, 0xaa, 0x10, 0x2c, 0xbc}},
     ETL_GROUP_PERFINFO},
    {{0x2cb15d1d, 0x5fc1, 0x11d2, {0xab, 0xe1, 0x00, 0xa0, 0xc9, 0x11, 0xf5, 0x18}},
     ETL_GROUP_IMAGE},
    {{0xdef2fe46, 0x7bd6, 0x4b80, {0xbd, 0x94, 0xf5, 0x7f, 0xe2, 0x0d, 0x0c, 0xe3}},
     ETL_GROUP_STACK},
    {{0x222962ab, 0x6180, 0x4b88, {0xa8, 0x25, 0x34, 0x6b, 0x75, 0xf2, 0xa2, 0x4a}},
     ETL_GROUP_HEAP},
    {{0x57277741, 0x3638, 0x4a4b, {0xbd, 0xba, 0x0a, 0xc6, 0xe4, 0x5d, 0xa5, 0x6c}},
     PROVIDER_JAVASCRIPT},
    {{0xbbccf6c1, 0x6cd1, 0x48c4, {0x80, 0xff, 0x83, 0x94, 0x82, 0xe3, 0x76, 0x71}},
     PROVIDER_DESCRIPTIONS},
};

static const struct {
    uint8_t type;
    uint8_t phase;
} meanings[N_PROVIDERS][UINT8_MAX + 1] = {
    [ETL_GROUP_PROCESS][ETL_OP_START] = {ETL_PROCESS, ETL_BEGINS},
    [ETL_GROUP_PROCESS][ETL_OP_END] = {ETL_PROCESS, ETL_ENDS},
    [ETL_GROUP_PROCESS][ETL_OP_OPENING_RUNDOWN] = {ETL_PROCESS},
    [ETL_GROUP_PROCESS][ETL_OP_CLOSING_RUNDOWN] = {ETL_PROCESS},
    [ETL_GROUP_PROCESS][ETL_OP_DEFUNCT_PROCESS] = {ETL_PROCESS},
    [ETL_GROUP_PROCESS][ETL_OP_IMAGE_LOAD] = {ETL_IMAGE, ETL_BEGINS},

    [ETL_GROUP_THREAD][ETL_OP_START] = {ETL_THREAD, ETL_BEGINS},
    [ETL_GROUP_THREAD][ETL_OP_END] = {ETL_THREAD, ETL_ENDS},
    [ETL_GROUP_THREAD][ETL_OP_OPENING_RUNDOWN] = {ETL_THREAD},
    [ETL_GROUP_THREAD][ETL_OP_CLOSING_RUNDOWN] = {ETL_THREAD},
    [ETL_GROUP_THREAD][ETL_OP_THREAD_NAME] = {ETL_THREAD_NAME},
    [ETL_GROUP_THREAD][ETL_OP_SWITCH] = {ETL_SWITCH},
    [ETL_GROUP_THREAD][ETL_OP_COMPACT_SWITCHES] = {ETL_COMPACT_SWITCHES},
    [ETL_GROUP_THREAD][ETL_OP_READY_THREAD] = {ETL_WAKE_UP},

    [ETL_GROUP_MEMORY][ETL_OP_VIRTUAL_ALLOC] = {ETL_VIRTUAL_MEMORY, ETL_BEGINS},
    [ETL_GROUP_MEMORY][ETL_OP_VIRTUAL_FREE] = {ETL_VIRTUAL_MEMORY, ETL_ENDS},

    [ETL_GROUP_HEAP][ETL_OP_HEAP_ALLOCATE] = {ETL_HEAP_ALLOCATION},
    [ETL_GROUP_HEAP][ETL_OP_HEAP_REALLOCATE] = {ETL_HEAP_REALLOCATION},
    [ETL_GROUP_HEAP][ETL_OP_HEAP_FREE] = {ETL_HEAP_FREE},
    [ETL_GROUP_HEAP][ETL_OP_HEAP_DESTROY] = {ETL_HEAP_DESTRUCTION},

    [ETL_GROUP_IMAGE][ETL_OP_IMAGE_LOAD] = {ETL_IMAGE, ETL_BEGINS},
    [ETL_GROUP_IMAGE][ETL_OP_END] = {ETL_IMAGE, ETL_ENDS},
    [ETL_GROUP_IMAGE][ETL_OP_OPENING_RUNDOWN] = {ETL_IMAGE},
    [ETL_GROUP_IMAGE][ETL_OP_CLOSING_RUNDOWN] = {ETL_IMAGE},
    [ETL_GROUP_IMAGE][ETL_OP_HYPERCALL_PAGE] = {ETL_HYPERCALL_PAGE},

    [ETL_GROUP_PERFINFO][ETL_OP_TIMER_SAMPLE] = {ETL_TIMER_SAMPLE},
    [ETL_GROUP_PERFINFO][ETL_OP_COUNTER_SAMPLE] = {ETL_COUNTER_SAMPLE},
    [ETL_GROUP_PERFINFO][ETL_OP_COUNTER_NAMES] = {ETL_COUNTER_NAMES},
    [ETL_GROUP_PERFINFO][ETL_OP_INTERVAL_CHANGE] = {ETL_INTERVAL_CHANGE},
    [ETL_GROUP_PERFINFO][ETL_OP_SAMPLING_START] = {ETL_SAMPLING_INTERVAL, ETL_BEGINS},
    [ETL_GROUP_PERFINFO][ETL_OP_SAMPLING_END] = {ETL_SAMPLING_INTERVAL, ETL_ENDS},

    [ETL_GROUP_STACK][ETL_OP_STACK] = {ETL_STACK},
    [ETL_GROUP_STACK][ETL_OP_KEY_EVICTED] = {ETL_KEY_DEFINITION},
    [ETL_GROUP_STACK][ETL_OP_KEY_RUNDOWN] = {ETL_KEY_DEFINITION},
    [ETL_GROUP_STACK][ETL_OP_KERNEL_KEY] = {ETL_KERNEL_KEY},
    [ETL_GROUP_STACK][ETL_OP_USER_KEY] = {ETL_USER_KEY},

    [PROVIDER_IMAGE_IDS][ETL_OP_IMAGE_ID] = {ETL_IMAGE_ID},
    [PROVIDER_IMAGE_IDS][ETL_OP_PDB_ID] = {ETL_PDB_ID},
    [PROVIDER_IMAGE_IDS][ETL_OP_IL_PDB_ID] = {ETL_IL_PDB_ID},

    [ETL_GROUP_HARDWARE][ETL_OP_COMPUTER] = {ETL_COMPUTER},
    [ETL_GROUP_HARDWARE][ETL_OP_PROCESSOR] = {ETL_PROCESSOR},
    [ETL_GROUP_HARDWARE][ETL_OP_DEVICE] = {ETL_DEVICE},

    [PROVIDER_DESCRIPTIONS][ETL_OP_EVENT_INFO] = {ETL_EVENT_INFO},
    [PROVIDER_DESCRIPTIONS][ETL_OP_VALUE_MAP] = {ETL_VALUE_MAP},

    [PROVIDER_SYSTEM][ETL_OP_BUILD] = {ETL_BUILD},
    [PROVIDER_SYSTEM][ETL_OP_SYSTEM_FOLDERS] = {ETL_SYSTEM_FOLDERS},
    [PROVIDER_SYSTEM][ETL_OP_VOLUME] = {ETL_VOLUME},

    [PROVIDER_JAVASCRIPT][5] = {ETL_SCRIPT_CODE},             /* MethodDCStart */
    [PROVIDER_JAVASCRIPT][6] = {ETL_SCRIPT_CODE},             /* MethodDCEnd */
    [PROVIDER_JAVASCRIPT][9] = {ETL_SCRIPT_CODE, ETL_BEGINS}, /* MethodLoad */
    [PROVIDER_JAVASCRIPT][10] = {ETL_SCRIPT_CODE, ETL_ENDS},  /* MethodUnload */
    [PROVIDER_JAVASCRIPT][39] = {ETL_SCRIPT},                 /* SourceDCStart */
    [PROVIDER_JAVASCRIPT][40] = {ETL_SCRIPT},                 /* SourceDCEnd */
    [PROVIDER_JAVASCRIPT][41] = {ETL_SCRIPT, ETL_BEGINS},     /* SourceLoad */
    [PROVIDER_JAVASCRIPT][42] = {ETL_SCRIPT, ETL_ENDS},       /* SourceUnload */
};

static const struct {
    uint8_t header_size;
    uint8_t pointer_size;
} kinds[UINT8_MAX + 1] = {
    [ETL_KIND_PERFINFO_32] = {ETL_PERFINFO_HEADER_BYTES, 4},
    [ETL_KIND_PERFINFO_64] = {ETL_PERFINFO_HEADER_BYTES, 8},
    [ETL_KIND_COMPACT_32] = {ETL_COMPACT_HEADER_BYTES, 4},
    [ETL_KIND_COMPACT_64] = {ETL_COMPACT_HEADER_BYTES, 8},
    [ETL_KIND_SYSTEM_32] = {ETL_SYSTEM_HEADER_BYTES, 4},
    [ETL_KIND_SYSTEM_64] = {ETL_SYSTEM_HEADER_BYTES, 8},
    [ETL_KIND_CLASSIC_32] = {ETL_CLASSIC_HEADER_BYTES, 4},
    [ETL_KIND_CLASSIC_64] = {ETL_CLASSIC_HEADER_BYTES, 8},
    [ETL_KIND_INSTANCE_32] = {ETL_INSTANCE_HEADER_BYTES, 4},
    [ETL_KIND_INSTANCE_64] = {ETL_INSTANCE_HEADER_BYTES, 8},
    [ETL_KIND_EVENT_32] = {ETL_EVENT_HEADER_BYTES, 4},
    [ETL_KIND_EVENT_64] = {ETL_EVENT_HEADER_BYTES, 8},
};

static void classify(EtlRecord *record, unsigned provider, unsigned id)
{
    if (provider < ETL_N_GROUPS)
        record->group = (uint8_t)provider;
    if (provider == ETL_GROUP_TRACE) {
        record->type = id == 0 ? ETL_FILE_HEADER : ETL_ABOUT_TRACE;
    } else if (etl_is_transfer(provider, id)) {
        record->type = ETL_TRANSFER;
    } else if (provider < N_PROVIDERS && id <= UINT8_MAX) {
        record->type = meanings[provider][id].type;
        record->phase = meanings[provider][id].phase;
        record->is_from_opening_rundown =
            provider == ETL_GROUP_THREAD && id == ETL_OP_OPENING_RUNDOWN;
    }
}

static void classify_managed(EtlRecord *record, ClrMeaning meaning)
{
    static const uint8_t types[] = {
        [CLR_MODULE] = ETL_MANAGED_MODULE,
        [CLR_METHOD] = ETL_MANAGED_CODE,
        [CLR_IL_MAP] = ETL_MANAGED_CODE,
        [CLR_IL_MAP_AHEAD] = ETL_MANAGED_CODE,
        [CLR_STACK] = ETL_MANAGED_STACK,
        [CLR_JIT_START] = ETL_ACTIVITY,
        [CLR_COLLECTION] = ETL_ACTIVITY,
        [CLR_PAUSE] = ETL_ACTIVITY,
        [CLR_HEAP_STATISTICS] = ETL_ACTIVITY,
        [CLR_HEAP_HISTORY] = ETL_ACTIVITY,
        [CLR_ALLOCATION_TICK] = ETL_STACKED_ACTIVITY,
        [CLR_ALLOCATION_SAMPLE] = ETL_STACKED_ACTIVITY,
        [CLR_EXCEPTION] = ETL_STACKED_ACTIVITY,
        [CLR_CONTENTION] = ETL_STACKED_ACTIVITY,
    };
    record->type = meaning.kind < G_N_ELEMENTS(types) ? types[meaning.kind] : ETL_UNREAD;
    record->clr_kind = (uint8_t)meaning.kind;
    record->phase = (uint8_t)meaning.phase;
}

/* N_PROVIDERS if it is unknown. */
static unsigned find_provider(const uint8_t *header)
{
    HlCursor bytes = hl_cursor(header + ETL_PROVIDER_GUID_AT, ETL_GUID_BYTES);
    uint32_t first = etl_u32_at(bytes.at, 0); /* which tells them apart, and is quick to read */
    for (size_t i = 0; i < G_N_ELEMENTS(guids); i++) {
        if (first != guids[i].guid.first)
            continue;
        WinGuid guid = win_read_guid(&(HlCursor){bytes.at, bytes.left});
        if (memcmp(&guid, &guids[i].guid, sizeof guid) == 0)
            return guids[i].provider;
    }
    return N_PROVIDERS;
}

static void parse_kernel_header(EtlRecord *record, const uint8_t *header)
{
    uint8_t group = header[ETL_KERNEL_GROUP_AT];
    record->version = header[ETL_KERNEL_VERSION_AT];
    record->group = MIN(group, ETL_NO_GROUP - 1);
    if (group < ETL_N_GROUPS)
        classify(record, group, header[ETL_KERNEL_OPCODE_AT]);
}

static void parse_perfinfo_header(EtlRecord *record, const uint8_t *header)
{
    uint8_t extras = header[ETL_PERFINFO_EXTRAS_AT];
    size_t n_extras = (extras & ETL_EXTRAS_COUNTERS) + ((extras & ETL_EXTRAS_PEBS) != 0);
    hl_cursor_take(&record->payload, n_extras * sizeof(uint64_t));
    record->n_counters = extras & ETL_EXTRAS_COUNTERS;
    record->raw_ticks = etl_u64_at(header, ETL_PERFINFO_TICKS_AT);
    parse_kernel_header(record, header);
}

/* Steps over an extended item and returns its header, which its data follows; or NULL. */
static const uint8_t *take_item(HlCursor *items)
{
    const uint8_t *item = hl_cursor_take(items, ETL_ITEM_HEADER_BYTES);
    if (!item)
        return NULL;
    size_t size = etl_u16_at(item, ETL_ITEM_SIZE_AT);
    bool holds_its_data =
        size >= ETL_ITEM_HEADER_BYTES + (size_t)etl_u16_at(item, ETL_ITEM_DATA_SIZE_AT);
    hl_cursor_take(items, holds_its_data ? size - ETL_ITEM_HEADER_BYTES : UINT64_MAX);
    return items->failed ? NULL : item;
}

static void classify_foreign(EtlRecord *record, uint8_t opcode)
{
    record->is_foreign = true;
    if (opcode == EVENT_OPCODE_START || opcode == EVENT_OPCODE_STOP)
        record->type = ETL_SPAN_EDGE;
}

static void parse_event_header(EtlRecord *record, const uint8_t *header)
{
    unsigned provider = find_provider(header);
    record->version = header[ETL_EVENT_VERSION_AT];
    record->is_from_runtime = provider == PROVIDER_RUNTIME;
    if (provider == PROVIDER_RUNTIME || provider == PROVIDER_RUNDOWN)
        classify_managed(record,
                         clr_get_meaning(record->is_from_runtime ? CLR_RUNTIME : CLR_RUNDOWN,
                                         etl_u16_at(header, ETL_EVENT_ID_AT)));

    record->items = record->payload;
    bool has_next = etl_u16_at(header, ETL_EVENT_FLAGS_AT) & ETL_EVENT_HAS_ITEMS;
    for (const uint8_t *item; has_next && (item = take_item(&record->payload));) {
        has_next = etl_u16_at(item, ETL_ITEM_FLAGS_AT) & ETL_ITEM_HAS_NEXT;
        if (etl_u16_at(item, ETL_ITEM_TYPE_AT) == ETL_ITEM_SCHEMA)
            record->type = ETL_TRACELOGGING;
    }
    record->items.left -= record->payload.left;

    /* V8 describes its events as TraceLogging does, but they have Chakra's ids and layouts. */
    uint16_t id = etl_u16_at(header, ETL_EVENT_ID_AT);
    if (provider == PROVIDER_JAVASCRIPT && id <= UINT8_MAX &&
        meanings[provider][id].type != ETL_UNREAD)
        classify(record, provider, id);
    else if (id == ETL_ID_MANIFEST && record->type == ETL_UNREAD)
        record->type = ETL_MANIFEST;
    else if (provider == N_PROVIDERS && record->type == ETL_UNREAD)
        classify_foreign(record, header[ETL_EVENT_OPCODE_AT]);
}

/* False if it has no time, and so no place among the others. */
static bool parse_message(EtlRecord *record, const uint8_t *header)
{
    uint16_t flags = etl_u16_at(header, ETL_MESSAGE_FLAGS_AT);
    HlCursor *payload = &record->payload;
    hl_cursor_take(payload, (flags & ETL_MESSAGE_HAS_SEQUENCE ? sizeof(uint32_t) : 0) +
                                etl_measure_message_source(flags));
    record->is_foreign = true;
    record->raw_ticks = hl_cursor_u64(payload);
    record->has_writer = flags & ETL_MESSAGE_HAS_WRITER;
    if (record->has_writer) {
        record->tid = hl_cursor_u32(payload);
        record->pid = hl_cursor_u32(payload);
    }
    return flags & ETL_MESSAGE_HAS_TICKS && !payload->failed;
}

static void parse_header(EtlRecord *record, const uint8_t *header, size_t header_size)
{
    if (header_size == ETL_PERFINFO_HEADER_BYTES) {
        parse_perfinfo_header(record, header);
        return;
    }
    record->has_writer = true;
    record->tid = etl_u32_at(header, ETL_THREAD_AT);
    record->pid = etl_u32_at(header, ETL_PROCESS_AT);
    record->raw_ticks = etl_u64_at(header, ETL_TICKS_AT);
    if (header_size <= ETL_SYSTEM_HEADER_BYTES) {
        parse_kernel_header(record, header);
    } else if (header_size == ETL_EVENT_HEADER_BYTES) {
        parse_event_header(record, header);
    } else {
        record->version = header[ETL_CLASSIC_VERSION_AT];
        unsigned provider = find_provider(header);
        classify(record, provider, header[ETL_CLASSIC_OPCODE_AT]);
        if (provider == N_PROVIDERS)
            classify_foreign(record, header[ETL_CLASSIC_OPCODE_AT]);
    }
}

bool etl_record_next(HlCursor *buffer, EtlRecord *record)
{
    while (buffer->left >= ETL_RECORD_ALIGNMENT) {
        const uint8_t *header = buffer->at;
        uint8_t marker = header[ETL_RECORD_MARKER_AT];
        uint8_t kind = header[ETL_RECORD_KIND_AT];
        if (marker == ETL_MARKER_FILLER && kind == ETL_MARKER_FILLER)
            break;

        bool is_message = marker == ETL_MARKER_MESSAGE;
        size_t header_size = is_message ? ETL_RECORD_ALIGNMENT : kinds[kind].header_size;
        bool is_kernel = !is_message && header_size <= ETL_SYSTEM_HEADER_BYTES;
        size_t size = etl_u16_at(header, is_kernel ? ETL_KERNEL_SIZE_AT : ETL_PROVIDER_SIZE_AT);
        if ((!is_message && marker != ETL_MARKER_HEADER) || header_size == 0 ||
            size < header_size || size > buffer->left)
            return false;
        size_t padding = -size % ETL_RECORD_ALIGNMENT;
        hl_cursor_take(buffer, MIN(size + padding, buffer->left));

        *record = (EtlRecord){
            .pointer_size = kinds[kind].pointer_size,
            .group = ETL_NO_GROUP,
            .header_size = (uint8_t)header_size,
            .header = header,
            .payload = hl_cursor(header + header_size, size - header_size),
        };
        if (!is_message)
            parse_header(record, header, header_size);
        if (!is_message || parse_message(record, header))
            return true;
    }
    buffer->left = 0;
    return false;
}

HlCursor etl_record_find_item(const EtlRecord *record, uint16_t type)
{
    HlCursor items = record->items;
    for (const uint8_t *item; (item = take_item(&items));) {
        if (etl_u16_at(item, ETL_ITEM_TYPE_AT) == type)
            return hl_cursor(item + ETL_ITEM_HEADER_BYTES, etl_u16_at(item, ETL_ITEM_DATA_SIZE_AT));
    }
    return (HlCursor){.failed = true};
}

bool etl_record_holds_stack(const EtlRecord *record)
{
    return record->items.left > 0 && (!etl_record_find_item(record, ETL_ITEM_STACK_64).failed ||
                                      !etl_record_find_item(record, ETL_ITEM_STACK_32).failed);
}
