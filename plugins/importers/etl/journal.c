/* See journal.h. */
#include "journal.h"

#include "ticks.h"

enum {
    CHUNK_BYTES = 256 << 10
};

void etl_journal_init(EtlJournal *journal, const EtlRecording *recording)
{
    *journal = (EtlJournal){recording, g_array_new(FALSE, FALSE, sizeof(EtlRecord)),
                            g_string_chunk_new(CHUNK_BYTES)};
}

void etl_journal_clear(EtlJournal *journal)
{
    g_clear_pointer(&journal->records, g_array_unref);
    g_clear_pointer(&journal->bytes, g_string_chunk_free);
}

static HlCursor keep(EtlJournal *journal, HlCursor bytes)
{
    if (bytes.left == 0)
        return hl_cursor("", 0);
    return hl_cursor(
        g_string_chunk_insert_len(journal->bytes, (const char *)bytes.at, (gssize)bytes.left),
        bytes.left);
}

void etl_journal_add(EtlJournal *journal, const EtlRecord *record)
{
    EtlRecord copy = *record;
    copy.header = keep(journal, hl_cursor(record->header, record->header_size)).at;
    copy.items = keep(journal, record->items);
    copy.payload = keep(journal, record->payload);
    g_array_append_val(journal->records, copy);
}

void etl_journal_sort(EtlJournal *journal)
{
    etl_sort_by_ticks(journal->records);
}

void etl_journal_replay(EtlJournal *journal, const EtlApply handlers[ETL_N_TYPES], void *data)
{
    for (guint i = 0; i < journal->records->len; i++) {
        EtlRecord *kept = &g_array_index(journal->records, EtlRecord, i);
        if (!handlers[kept->type])
            continue;
        EtlRecord record = *kept;
        handlers[record.type](data, &record, etl_recording_to_ns(journal->recording, record.ticks));
        if (record.payload.failed) {
            kept->type = ETL_UNREAD; /* so that it counts once */
            journal->n_damaged++;
        }
    }
}
