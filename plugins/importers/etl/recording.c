/* See recording.h. */
#include "recording.h"

#include "buffers.h"
#include "siblings.h"

EtlRecording *etl_recording_open(HlSource *source, GError **error)
{
    EtlFile *opened = etl_file_open(source, error);
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *files = opened ? etl_list_files(opened, failures, error) : NULL;
    if (!files)
        return NULL;
    const EtlFile *first = files->pdata[0];
    EtlRecording *recording = g_new(EtlRecording, 1);
    *recording = (EtlRecording){source, files, g_steal_pointer(&failures), first->start_ticks,
                                first->ticks_per_second};
    return recording;
}

void etl_recording_free(EtlRecording *recording)
{
    g_ptr_array_unref(recording->files);
    g_ptr_array_unref(recording->failures);
    g_free(recording);
}

static void read_buffer(const EtlRecording *recording, const EtlBuffer *buffer, EtlPass *pass)
{
    HlCursor bytes = hl_cursor(buffer->records, buffer->size);
    for (EtlRecord record; etl_record_next(&bytes, &record);) {
        record.ticks = etl_recording_to_ticks(recording, record.raw_ticks);
        bool is_timely = etl_recording_allows(recording, record.ticks);
        if (is_timely && (record.is_foreign || record.type == ETL_TRANSFER)) {
            pass->first_ticks = MIN(pass->first_ticks, record.ticks);
            pass->last_ticks = MAX(pass->last_ticks, record.ticks);
        }
        bool is_used = record.type > ETL_ABOUT_TRACE || record.is_from_runtime;
        if (!is_used && !(pass->wants_all && is_timely && !record.payload.failed))
            continue;
        record.cpu = buffer->cpu;
        record.buffer = buffer->offset;
        record.payload.failed |= !is_timely;
        if (!record.payload.failed)
            pass->visit(&record, pass->data);
        pass->damage.n_damaged_records += record.payload.failed;
    }
    pass->damage.n_damaged_bytes += bytes.left;
}

bool etl_recording_read(const EtlRecording *recording, EtlPass *pass, GError **error)
{
    double total = 0;
    for (guint i = 0; i < recording->files->len; i++)
        total += (double)((const EtlFile *)recording->files->pdata[i])->size;
    double progress_per_byte = (pass->progress_to - pass->progress_from) / total;

    pass->first_ticks = INT64_MAX;
    pass->last_ticks = INT64_MIN;
    uint64_t done = 0;
    GError *cause = NULL;
    for (guint i = 0; i < recording->files->len && !cause; i++) {
        const EtlFile *file = recording->files->pdata[i];
        g_autoptr(EtlBuffers) buffers = etl_buffers_new(file, &pass->damage);
        for (const EtlBuffer *buffer; (buffer = etl_buffers_next(buffers, &cause));) {
            read_buffer(recording, buffer, pass);
            hl_source_set_progress(recording->source,
                                   pass->progress_from +
                                       progress_per_byte * (double)(done + buffer->offset));
        }
        done += file->size;
    }
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}
