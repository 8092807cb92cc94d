/* See transfer-rows.h. */
#include "transfer-rows.h"

enum {
    DISK_READ = 10,
    DISK_WRITE = 11,
    DISK_BEGIN_READ = 12,
    DISK_BEGIN_WRITE = 13,
    DISK_FLUSH = 14,
    DISK_BEGIN_FLUSH = 15,

    FILE_NAME = 0,
    FILE_CREATED = 32,
    FILE_DELETED = 35,
    FILE_RUNDOWN = 36,
    FILE_OPEN = 64,
    FILE_READ = 67,
    FILE_WRITE = 68,
    FILE_SET = 69,
    FILE_RENAME = 71,
    FILE_QUERY = 74,
    FILE_CONTROL = 75,
    FILE_END = 76,
    FILE_NOTIFY = 77,

    NETWORK_SEND = 10,
    NETWORK_RECEIVE = 11,
    NETWORK_IPV6 = 16, /* is added to the opcodes */
    HARD_FAULT = 32,
};

const char *const etl_transfer_operations[ETL_GROUP_UDP + 1][ETL_N_TRANSFER_OPCODES] = {
    [ETL_GROUP_DISK] = {[DISK_READ] = "read", "write", "read", "write", "flush", "flush"},
    [ETL_GROUP_MEMORY] = {[HARD_FAULT] = "read"},
    [ETL_GROUP_FILE] = {[FILE_NAME] = "",
                        [FILE_CREATED] = "",
                        [FILE_DELETED] = "",
                        [FILE_RUNDOWN] = "",
                        [FILE_OPEN] = "open",
                        "cleanup",
                        "close",
                        "read",
                        "write",
                        "set",
                        "delete",
                        "rename",
                        "list",
                        "flush",
                        "query",
                        "control",
                        "",
                        "watch"},
    [ETL_GROUP_TCP] = {[NETWORK_SEND] = "send",
                       "receive",
                       "connect",
                       "disconnect",
                       "retransmit",
                       "accept",
                       "reconnect",
                       [NETWORK_SEND + NETWORK_IPV6] = "send",
                       "receive",
                       "connect",
                       "disconnect",
                       "retransmit",
                       "accept",
                       "reconnect"},
    [ETL_GROUP_UDP] = {[NETWORK_SEND] = "send",
                       "receive",
                       [NETWORK_SEND + NETWORK_IPV6] = "send",
                       "receive"},
};

bool etl_is_file_operation(unsigned group, unsigned opcode)
{
    return group == ETL_GROUP_FILE && opcode >= FILE_OPEN;
}

const char *etl_transfer_row_get_operation(const EtlTransferRow *row)
{
    return etl_transfer_operations[row->group][row->opcode];
}

HlTransferKind etl_transfer_row_get_kind(const EtlTransferRow *row)
{
    return row->group == ETL_GROUP_DISK     ? HL_TRANSFER_DISK
           : row->group == ETL_GROUP_FILE   ? HL_TRANSFER_FILE
           : row->group == ETL_GROUP_MEMORY ? HL_TRANSFER_FAULT
                                            : HL_TRANSFER_NETWORK;
}

/* With its zero, which is how its end is found again. */
static uint32_t keep_path(HlTexts *texts, HlCursor *payload)
{
    HlCursor units = hl_cursor_utf16(payload);
    return payload->failed || units.left == 0
               ? HL_NONE
               : hl_texts_add(texts, (const char *)units.at, units.left + sizeof(gunichar2));
}

static void set_thread(EtlTransferRow *row, uint32_t tid)
{
    if (tid != row->subject.tid)
        row->subject = (EtlSubject){ETL_NOBODY, tid};
}

static void read_disk(EtlTransferRow *row, HlCursor *payload, const EtlRecord *record)
{
    size_t pointer_size = record->pointer_size;
    bool is_transfer = row->opcode == DISK_READ || row->opcode == DISK_WRITE;
    row->role = is_transfer || row->opcode == DISK_FLUSH ? ETL_ROW_ENDS : ETL_ROW_BEGINS;
    if (row->role == ETL_ROW_ENDS)
        hl_cursor_u64(payload); /* the disk, and flags */
    if (is_transfer) {
        row->bytes = hl_cursor_u32(payload);
        hl_cursor_take(payload, sizeof(uint32_t) + sizeof(uint64_t)); /* the place on the disk */
        row->key = win_read_pointer(payload, pointer_size);
    } else if (row->opcode == DISK_FLUSH) {
        row->elapsed_ticks = (int64_t)hl_cursor_u64(payload);
    }
    row->irp = win_read_pointer(payload, pointer_size);
    if (is_transfer)
        row->elapsed_ticks = (int64_t)hl_cursor_u64(payload);
    if (record->version >= 3)
        set_thread(row, hl_cursor_u32(payload));
}

static void read_file_operation(EtlTransferRow *row, HlCursor *payload, const EtlRecord *record,
                                HlTexts *texts)
{
    size_t pointer_size = record->pointer_size;
    bool moves_bytes = row->opcode == FILE_READ || row->opcode == FILE_WRITE;
    hl_cursor_take(payload, moves_bytes ? sizeof(uint64_t) : 0); /* the place in the file */
    row->irp = win_read_pointer(payload, pointer_size);
    if (row->opcode == FILE_END) {
        row->role = ETL_ROW_ENDS;
        uint64_t moved = win_read_pointer(payload, pointer_size);
        row->bytes = (uint32_t)MIN(moved, UINT32_MAX);
        return;
    }
    /* A watch ends only when something changes, and keeps nobody waiting. */
    row->role = row->opcode == FILE_NOTIFY ? ETL_ROW_WHOLE : ETL_ROW_BEGINS;
    if (record->version < 3)
        set_thread(row, (uint32_t)win_read_pointer(payload, pointer_size));
    row->object = win_read_pointer(payload, pointer_size);
    if (row->opcode != FILE_OPEN)
        row->key = win_read_pointer(payload, pointer_size);
    if ((row->opcode >= FILE_SET && row->opcode <= FILE_RENAME) || row->opcode == FILE_QUERY ||
        row->opcode == FILE_CONTROL)
        win_read_pointer(payload, pointer_size);
    if (record->version >= 3)
        set_thread(row, hl_cursor_u32(payload));
    if (moves_bytes)
        row->bytes = hl_cursor_u32(payload);
    if (row->opcode == FILE_OPEN) {
        hl_cursor_take(payload, 3 * sizeof(uint32_t)); /* options, attributes and sharing */
        row->text = keep_path(texts, payload);
    }
}

static void read_fault(EtlTransferRow *row, HlCursor *payload, const EtlRecord *record,
                       uint64_t start_ticks)
{
    row->elapsed_ticks = (int64_t)((uint64_t)row->ticks + start_ticks - hl_cursor_u64(payload));
    hl_cursor_take(payload, sizeof(uint64_t) + record->pointer_size); /* where, in both places */
    row->key = win_read_pointer(payload, record->pointer_size);
    set_thread(row, hl_cursor_u32(payload));
    row->bytes = hl_cursor_u32(payload);
}

/* TCP has the other side first. UDP has the packet's destination first. */
static void read_network(EtlTransferRow *row, HlCursor *payload, HlTexts *texts)
{
    size_t size = row->opcode >= NETWORK_SEND + NETWORK_IPV6 ? 16 : 4;
    size_t side = row->group == ETL_GROUP_UDP && row->opcode % NETWORK_IPV6 == NETWORK_RECEIVE;
    row->subject = (EtlSubject){hl_cursor_u32(payload), ETL_NOBODY};
    row->bytes = hl_cursor_u32(payload);
    const uint8_t *addresses = hl_cursor_take(payload, 2 * size);
    const uint8_t *ports = hl_cursor_take(payload, 2 * sizeof(uint16_t));
    if (!addresses || !ports)
        return;
    char other[1 + sizeof(uint16_t) + 16] = {(char)size};
    memcpy(other + 1, ports + side * sizeof(uint16_t), sizeof(uint16_t));
    memcpy(other + 1 + sizeof(uint16_t), addresses + side * size, size);
    row->text = hl_texts_add(texts, other, sizeof other);
}

EtlTransferRow etl_read_transfer_row(EtlRecord *record, uint64_t start_ticks, HlTexts *texts)
{
    HlCursor *payload = &record->payload;
    EtlTransferRow row = {.ticks = record->ticks,
                          .subject = etl_find_writer(record),
                          .text = HL_NONE,
                          .operation = HL_NONE,
                          .group = record->group,
                          .opcode = etl_identify(record).opcode,
                          .role = ETL_ROW_WHOLE};
    if (row.group == ETL_GROUP_DISK) {
        read_disk(&row, payload, record);
    } else if (row.group == ETL_GROUP_MEMORY) {
        read_fault(&row, payload, record, start_ticks);
    } else if (row.group != ETL_GROUP_FILE) {
        read_network(&row, payload, texts);
    } else if (row.opcode >= FILE_OPEN) {
        read_file_operation(&row, payload, record, texts);
    } else {
        row.role = row.opcode == FILE_CREATED   ? ETL_ROW_CREATES
                   : row.opcode == FILE_DELETED ? ETL_ROW_DELETES
                                                : ETL_ROW_NAMES;
        row.key = win_read_pointer(payload, record->pointer_size);
        row.text = keep_path(texts, payload);
    }
    return row;
}
