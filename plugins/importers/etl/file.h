/* One ETL file, as its logfile header describes it. */
#pragma once

#include <hotloupe/source.h>

typedef struct {
    HlSource *source;
    uint64_t size;
    uint32_t buffer_size;
    uint8_t major_version; /* of Windows, as are the next two */
    uint8_t minor_version;
    uint32_t windows_build;
    uint32_t n_processors;
    uint32_t mode;
    uint32_t n_buffers;
    uint32_t n_lost_events;
    uint32_t n_lost_buffers;
    int64_t ticks_per_second;
    uint64_t start_ticks;
    uint64_t start_filetime; /* the same moment */
    uint64_t end_filetime;   /* 0 if the file was never closed */
} EtlFile;

/* What a reading of a file could not use. */
typedef struct {
    bool is_cut;
    uint64_t n_damaged_bytes;
    uint64_t n_damaged_records;
} EtlDamage;

bool etl_file_detect(const uint8_t *head, size_t length);

EtlFile *etl_file_open(HlSource *source, GError **error);
void etl_file_free(EtlFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlFile, etl_file_free)
