/* See transfers.h. */
#include "transfers.h"

#include "paths.h"
#include "tasks.h"
#include "ticks.h"
#include "transfer-rows.h"

#include <hotloupe/keyed-table.h>

enum {
    MOST_OF_FILES = 100000
};

typedef struct {
    uint32_t first; /* its rows; they are the same if it has one */
    uint32_t last;
    uint32_t text;    /* or HL_NONE */
    uint32_t waiting; /* an earlier operation whose key has no name yet, or HL_NONE */
} Operation;

/* What an IRP, a key or an open file stands for at the moment. Numbers count from 1. */
typedef struct {
    HlRowKey key;
    uint32_t text;
    uint32_t operation; /* that is under way, or the last that waits for the name */
} Known;

typedef enum {
    OF_DISK_IRP,
    OF_FILE_IRP,
    OF_KEY,
    OF_OBJECT,
} KnownKind;

struct EtlTransfers {
    const EtlRecording *recording;
    uint64_t most_of_files; /* with more records of operations on files, none is kept */
    uint64_t n_of_files;
    GArray *rows;
    HlTexts *texts;
    GArray *operations;
    GPtrArray *spelled; /* by a text's number; NULL until it is needed */
    EtlPaths *paths;
};

EtlTransfers *etl_transfers_new(const EtlRecording *recording, bool keeps_all)
{
    EtlTransfers self = {recording,
                         keeps_all ? UINT64_MAX : MOST_OF_FILES,
                         0,
                         g_array_new(FALSE, FALSE, sizeof(EtlTransferRow)),
                         hl_texts_new(),
                         g_array_new(FALSE, FALSE, sizeof(Operation)),
                         g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&self, sizeof self);
}

void etl_transfers_free(EtlTransfers *self)
{
    g_array_unref(self->rows);
    hl_texts_free(self->texts);
    g_array_unref(self->operations);
    g_ptr_array_unref(self->spelled);
    g_clear_pointer(&self->paths, etl_paths_free);
    g_free(self);
}

static void forget_file_operations(GArray *rows)
{
    guint n_kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        EtlTransferRow row = g_array_index(rows, EtlTransferRow, i);
        if (!etl_is_file_operation(row.group, row.opcode))
            g_array_index(rows, EtlTransferRow, n_kept++) = row;
    }
    g_array_set_size(rows, n_kept);
}

bool etl_transfers_lack_files(const EtlTransfers *self)
{
    return self->n_of_files > self->most_of_files;
}

void etl_transfers_survey(EtlTransfers *self, EtlRecord *record)
{
    if (etl_is_file_operation(record->group, etl_identify(record).opcode)) {
        if (self->n_of_files++ == self->most_of_files)
            forget_file_operations(self->rows);
        if (etl_transfers_lack_files(self))
            return;
    }
    EtlTransferRow row = etl_read_transfer_row(record, self->recording->start_ticks, self->texts);
    /* Past a day, it is a wrong time stamp and no wait. */
    if (row.group != ETL_GROUP_FILE &&
        (uint64_t)row.elapsed_ticks / (uint64_t)self->recording->ticks_per_second > 24 * 60 * 60)
        row.elapsed_ticks = 0;
    g_array_append_vals(self->rows, &row, !record->payload.failed);
}

/* --- Pairing --- */

static EtlTransferRow *get_row(const EtlTransfers *self, uint32_t index)
{
    return &g_array_index(self->rows, EtlTransferRow, index);
}

static Operation *get_operation(const EtlTransfers *self, uint32_t index)
{
    return &g_array_index(self->operations, Operation, index);
}

static Known *recall(GHashTable *known, KnownKind kind, uint64_t number)
{
    return hl_keyed_table_ensure(known, HL_ROW_KEY(number, kind), sizeof(Known));
}

static void take_name(EtlTransfers *self, GHashTable *known, const EtlTransferRow *row)
{
    Known *key = recall(known, OF_KEY, row->key);
    for (uint32_t at = key->operation - 1; at != HL_NONE && row->role != ETL_ROW_CREATES;
         at = get_operation(self, at)->waiting)
        get_operation(self, at)->text = row->text;
    *key = (Known){key->key, row->role == ETL_ROW_DELETES ? 0 : row->text + 1};
}

static void find_name(EtlTransfers *self, GHashTable *known, const EtlTransferRow *row)
{
    Operation *operation = get_operation(self, row->operation);
    Known *object = row->group == ETL_GROUP_FILE ? recall(known, OF_OBJECT, row->object) : NULL;
    if (object && row->key == 0)
        object->text = row->text + 1;
    operation->text = object ? object->text - 1 : row->text;
    if (object && g_str_equal(etl_transfer_row_get_operation(row), "close"))
        object->text = 0;
    if (operation->text != HL_NONE || row->key == 0)
        return;
    Known *key = recall(known, OF_KEY, row->key);
    operation->text = key->text - 1;
    if (operation->text == HL_NONE) {
        operation->waiting = key->operation - 1;
        key->operation = row->operation + 1;
    }
}

static void take_row(EtlTransfers *self, GHashTable *known, uint32_t index)
{
    EtlTransferRow *row = get_row(self, index);
    bool is_of_file = row->group == ETL_GROUP_FILE;
    Known *irp = row->role == ETL_ROW_WHOLE
                     ? NULL
                     : recall(known, is_of_file ? OF_FILE_IRP : OF_DISK_IRP, row->irp);
    if (row->role == ETL_ROW_ENDS && irp->operation > 0) {
        row->operation = irp->operation - 1;
        get_operation(self, row->operation)->last = index;
    } else if (row->role != ETL_ROW_ENDS || !is_of_file) {
        row->operation = self->operations->len;
        g_array_append_vals(self->operations, &(Operation){index, index, HL_NONE, HL_NONE}, 1);
    }
    if (irp)
        irp->operation = row->role == ETL_ROW_BEGINS ? row->operation + 1 : 0;
    /* A disk names the file at an operation's end, and the file system at its beginning. */
    if (row->role != (is_of_file ? ETL_ROW_ENDS : ETL_ROW_BEGINS))
        find_name(self, known, row);
}

/* --- The result --- */

static char *spell_address(const uint8_t *kept)
{
    bool is_long = kept[0] == 16;
    g_autoptr(GInetAddress) address = g_inet_address_new_from_bytes(
        kept + 3, is_long ? G_SOCKET_FAMILY_IPV6 : G_SOCKET_FAMILY_IPV4);
    g_autofree char *text = g_inet_address_to_string(address);
    return g_strdup_printf(is_long ? "[%s]:%u" : "%s:%u", text, (unsigned)(kept[1] << 8 | kept[2]));
}

static const char *spell(const EtlTransfers *self, const Operation *operation)
{
    if (operation->text == HL_NONE)
        return "";
    if (self->spelled->len <= operation->text)
        g_ptr_array_set_size(self->spelled, (int)operation->text + 1);
    void **spelled = &self->spelled->pdata[operation->text];
    const uint8_t *kept = (const uint8_t *)hl_texts_get(self->texts, operation->text);
    if (!*spelled &&
        etl_transfer_row_get_kind(get_row(self, operation->first)) == HL_TRANSFER_NETWORK) {
        *spelled = spell_address(kept);
    } else if (!*spelled) {
        HlCursor units = hl_cursor(kept, ETL_MAX_RECORD_BYTES); /* it ends at its zero */
        g_autofree char *path = win_read_text(&units);
        *spelled = g_strdup(etl_paths_translate(self->paths, path));
    }
    return *spelled;
}

static EtlSubject find_subject(const EtlTransfers *self, const Operation *operation)
{
    return get_row(self, operation->first)->subject;
}

static HlTimeRange find_time(const EtlTransfers *self, const Operation *operation)
{
    const EtlTransferRow *first = get_row(self, operation->first);
    const EtlTransferRow *last = get_row(self, operation->last);
    int64_t start_ticks =
        last->group == ETL_GROUP_FILE ? first->ticks : last->ticks - last->elapsed_ticks;
    return (HlTimeRange){etl_recording_to_ns(self->recording, start_ticks),
                         etl_recording_to_ns(self->recording, last->ticks)};
}

static void add_operation(const EtlTransfers *self, const Operation *operation, HlBuilder *builder)
{
    const EtlTransferRow *first = get_row(self, operation->first);
    const EtlTransferRow *last = get_row(self, operation->last);
    bool is_of_file = first->group == ETL_GROUP_FILE;
    if (!is_of_file && last->role == ETL_ROW_BEGINS)
        return; /* nothing is known of it until it ends */
    HlTransfer transfer = {find_time(self, operation),
                           is_of_file ? MIN(first->bytes, last->bytes) : last->bytes,
                           etl_transfer_row_get_operation(is_of_file ? first : last),
                           spell(self, operation), .kind = etl_transfer_row_get_kind(first)};
    etl_find_task(builder, find_subject(self, operation),
                  etl_recording_to_ns(self->recording, first->ticks), &transfer.process,
                  &transfer.thread);
    hl_builder_add_transfer(builder, &transfer);
}

void etl_transfers_add(EtlTransfers *self, EtlJournal *journal, HlBuilder *builder)
{
    if (self->rows->len == 0)
        return;
    self->paths = etl_paths_new(journal);
    etl_sort_by_ticks(self->rows);
    g_autoptr(GHashTable) known = hl_keyed_table_new(NULL);
    for (guint i = 0; i < self->rows->len; i++) {
        if (get_row(self, i)->role >= ETL_ROW_NAMES)
            take_name(self, known, get_row(self, i));
        else
            take_row(self, known, i);
    }
    for (guint i = 0; i < self->operations->len; i++)
        add_operation(self, get_operation(self, i), builder);
}

bool etl_transfers_find(const EtlTransfers *self, const EtlRecord *record, EtlTransferFacts *facts)
{
    EtlRecord copy = *record;
    EtlTransferRow wanted = etl_read_transfer_row(&copy, self->recording->start_ticks, self->texts);
    guint first = etl_bisect(self->rows, record->ticks);
    for (guint i = first; i < MIN(self->rows->len, first + ETL_MOST_ON_ONE_TICK); i++) {
        const EtlTransferRow *row = get_row(self, i);
        if (row->ticks != record->ticks || row->group != wanted.group ||
            row->opcode != wanted.opcode || row->irp != wanted.irp || row->key != wanted.key ||
            memcmp(&row->subject, &wanted.subject, sizeof row->subject) != 0 ||
            row->operation == HL_NONE)
            continue;
        const Operation *operation = get_operation(self, row->operation);
        HlTimeRange time = find_time(self, operation);
        *facts = (EtlTransferFacts){
            find_subject(self, operation),
            etl_transfer_row_get_kind(row) == HL_TRANSFER_NETWORK ? NULL : spell(self, operation),
            time.end_ns - time.start_ns, row->role == ETL_ROW_BEGINS,
            get_row(self, operation->first)->ticks};
        return true;
    }
    return false;
}
