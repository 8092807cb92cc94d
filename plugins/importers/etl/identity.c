/* See identity.h. */
#include "identity.h"

#include "event-names.h"

/* As the kernel's events have them under a classic header, and as decoders know them. */
static const char *const group_guids[] = {
    [0x00] = "68fdd900-4a3e-11d1-84f4-0000f80464e3",
    [0x01] = "3d6fa8d4-fe05-11d0-9dda-00c04fd7ba7c",
    [0x02] = "3d6fa8d3-fe05-11d0-9dda-00c04fd7ba7c",
    [0x03] = "3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c",
    [0x04] = "90cbdc39-4a3e-11d1-84f4-0000f80464e3",
    [0x05] = "3d6fa8d1-fe05-11d0-9dda-00c04fd7ba7c",
    [0x06] = "9a280ac0-c8e0-11d1-84e2-00c04fb998a2",
    [0x07] = "3282fc76-feed-498e-8aa7-e70f459d430e",
    [0x08] = "bf3a50c5-a9c9-4988-a005-2df0b7c80f80",
    [0x09] = "ae53722e-c863-11d2-8659-00c04fa321a1",
    [0x0a] = "13976d09-a327-438c-950b-7f03192815c7",
    [0x0b] = "01853a65-418f-4f36-aefc-dc0f1d2fd235",
    [0x0e] = "0268a8b6-74fd-4302-9dd0-6e8f1795c0cf",
    [0x0f] = "ce1dbfb4-137e-4da6-87b0-3f59aa102cbc",
    [0x10] = "222962ab-6180-4b88-a825-346b75f2a24a",
    [0x11] = "89497f50-effe-4440-8cf2-ce6b1cdcaca7",
    [0x12] = "e43445e0-0903-48c3-b878-ff0fccebdd04",
    [0x14] = "2cb15d1d-5fc1-11d2-abe1-00a0c911f518",
    [0x17] = "3ac66736-cc59-4cff-8115-8df50e39816b",
    [0x18] = "def2fe46-7bd6-4b80-bd94-f57fe20d0ce3",
    [0x1a] = "45d8cccd-539f-4b72-a8b7-5c683142609a",
    [0x1b] = "d837ca92-12b9-44a5-ad6a-3a65b3578aa8",
    [0x1c] = "c861d0e2-a2c1-4d36-9f9c-970bab943a12",
};

static void identify_message(const uint8_t *header, EtlIdentity *identity)
{
    uint16_t flags = etl_u16_at(header, ETL_MESSAGE_FLAGS_AT);
    const uint8_t *source = header + ETL_MESSAGE_HEADER_BYTES +
                            (flags & ETL_MESSAGE_HAS_SEQUENCE ? sizeof(uint32_t) : 0);
    identity->id = etl_u16_at(header, ETL_MESSAGE_NUMBER_AT);
    memcpy(identity->guid, source, etl_measure_message_source(flags));
}

EtlIdentity etl_identify(const EtlRecord *record)
{
    const uint8_t *header = record->header;
    EtlIdentity identity = {.group = record->group == ETL_NO_GROUP ? -1 : record->group};
    if (header[ETL_RECORD_MARKER_AT] == ETL_MARKER_MESSAGE) {
        identify_message(header, &identity);
    } else if (record->header_size <= ETL_SYSTEM_HEADER_BYTES) {
        identity.id = identity.opcode = header[ETL_KERNEL_OPCODE_AT];
        /* The load of an image is logged in the group of processes. */
        if (identity.group == ETL_GROUP_PROCESS && identity.opcode == ETL_OP_IMAGE_LOAD)
            identity.group = ETL_GROUP_IMAGE;
    } else if (record->header_size == ETL_EVENT_HEADER_BYTES) {
        HlCursor activity = hl_cursor(header + ETL_EVENT_ACTIVITY_AT, ETL_GUID_BYTES);
        identity = (EtlIdentity){.group = -1,
                                 .id = etl_u16_at(header, ETL_EVENT_ID_AT),
                                 .task = etl_u16_at(header, ETL_EVENT_TASK_AT),
                                 .opcode = header[ETL_EVENT_OPCODE_AT],
                                 .has_event_header = true,
                                 .activity = event_read_activity(&activity)};
        memcpy(identity.guid, header + ETL_PROVIDER_GUID_AT, ETL_GUID_BYTES);
    } else {
        identity.id = identity.opcode = header[ETL_CLASSIC_OPCODE_AT];
        memcpy(identity.guid, header + ETL_PROVIDER_GUID_AT, ETL_GUID_BYTES);
    }
    return identity;
}

HlGuid etl_identity_spell_guid(const EtlIdentity *identity)
{
    HlCursor bytes = hl_cursor(identity->guid, sizeof identity->guid);
    HlGuid guid = hl_cursor_guid(&bytes);
    size_t group = (size_t)identity->group;
    if (group < G_N_ELEMENTS(group_guids) && group_guids[group])
        g_strlcpy(guid.text, group_guids[group], sizeof guid.text);
    else if (identity->group >= 0)
        g_snprintf(guid.text, sizeof guid.text, "Windows Kernel group %d", identity->group);
    return guid;
}

EtlSubject etl_find_writer(const EtlRecord *record)
{
    return record->has_writer ? (EtlSubject){record->pid, record->tid}
                              : (EtlSubject){ETL_NOBODY, ETL_NOBODY};
}

enum {
    NOWHERE = UINT8_MAX
};

/* The ids lie after so many pointers and bytes. */
static const struct {
    uint8_t group;
    uint8_t first_opcode;
    uint8_t last_opcode;
    uint8_t n_pointers;
    uint8_t pid_at;
    uint8_t tid_at;
} places[] = {
    {ETL_GROUP_PERFINFO, ETL_OP_TIMER_SAMPLE, ETL_OP_COUNTER_SAMPLE, 1, NOWHERE, 0},
    {ETL_GROUP_THREAD, ETL_OP_SWITCH, ETL_OP_SWITCH, 0, NOWHERE, 0},
    {ETL_GROUP_THREAD, ETL_OP_START, ETL_OP_CLOSING_RUNDOWN, 0, 0, 4},
    {ETL_GROUP_THREAD, ETL_OP_THREAD_NAME, ETL_OP_THREAD_NAME, 0, 0, 4},
    {ETL_GROUP_PROCESS, ETL_OP_START, ETL_OP_CLOSING_RUNDOWN, 1, 0, NOWHERE},
    {ETL_GROUP_PROCESS, ETL_OP_DEFUNCT_PROCESS, ETL_OP_DEFUNCT_PROCESS, 1, 0, NOWHERE},
    {ETL_GROUP_PROCESS, ETL_OP_TERMINATE, ETL_OP_COUNTERS_RUNDOWN, 0, 0, NOWHERE},
    {ETL_GROUP_IMAGE, ETL_OP_END, ETL_OP_IMAGE_LOAD, 2, 0, NOWHERE},
};

EtlSubject etl_find_subject(const EtlRecord *record, const EtlIdentity *identity)
{
    EtlSubject writer = etl_find_writer(record);
    for (size_t i = 0; identity->group >= 0 && i < G_N_ELEMENTS(places); i++) {
        size_t at = (size_t)places[i].n_pointers * record->pointer_size;
        size_t end = at + (places[i].tid_at == NOWHERE ? 0 : places[i].tid_at) + sizeof(uint32_t);
        if (places[i].group != identity->group || identity->opcode < places[i].first_opcode ||
            identity->opcode > places[i].last_opcode || end > record->payload.left)
            continue;
        EtlSubject subject = {ETL_NOBODY, ETL_NOBODY};
        if (places[i].pid_at != NOWHERE)
            subject.pid = etl_u32_at(record->payload.at, at + places[i].pid_at);
        if (places[i].tid_at != NOWHERE)
            subject.tid = etl_u32_at(record->payload.at, at + places[i].tid_at);
        else if (subject.pid == writer.pid)
            subject.tid = writer.tid;
        return subject;
    }
    return writer;
}
