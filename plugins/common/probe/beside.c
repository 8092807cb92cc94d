/* See reader.h. The files may still grow, so each is opened anew for each reading. */
#include "reader.h"

#include <glib/gi18n-lib.h>

typedef struct {
    ProbeReader *reader;
    uint64_t n_released;
    GError *error;
} File;

struct ProbesBeside {
    HlBuilder *builder;
    const ProbeHost *host;
    GHashTable *files; /* by name */
};

static void file_free(void *data)
{
    File *file = data;
    probe_reader_free(file->reader);
    g_clear_error(&file->error);
    g_free(file);
}

ProbesBeside *probes_beside_new(HlBuilder *builder, const ProbeHost *host)
{
    ProbesBeside self = {builder, host,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free)};
    return g_memdup2(&self, sizeof self);
}

void probes_beside_free(ProbesBeside *probes)
{
    g_hash_table_unref(probes->files);
    g_free(probes);
}

static File *ensure_file(ProbesBeside *self, const char *name)
{
    File *file = g_hash_table_lookup(self->files, name);
    if (!file) {
        file = g_memdup2(&(File){probe_reader_new(self->builder, self->host)}, sizeof *file);
        g_hash_table_insert(self->files, g_strdup(name), file);
    }
    return file;
}

void probes_beside_read(ProbesBeside *probes, int64_t until_ns,
                        void (*release)(HlSource *source, uint64_t *n_released, uint64_t offset))
{
    for (const char *const *folder = hl_builder_get_folders(probes->builder); *folder; folder++) {
        g_autoptr(GDir) listing =
            g_str_has_suffix(*folder, HL_RUNTIMES_ENDING) ? g_dir_open(*folder, 0, NULL) : NULL;
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            File *file = g_str_has_suffix(name, PROBE_ENDING) ? ensure_file(probes, name) : NULL;
            if (!file || file->error || probe_reader_has_ended(file->reader))
                continue;
            g_autofree char *path = g_build_filename(*folder, name, NULL);
            g_autoptr(HlSource) source = hl_source_open(path, NULL, &file->error);
            while (source && probe_reader_step(file->reader, source, until_ns, &file->error))
                ;
            if (source && release)
                release(source, &file->n_released, probe_reader_get_offset(file->reader));
            if (until_ns == HL_TIME_MAX || probe_reader_has_ended(file->reader))
                probe_reader_finish(file->reader);
        }
    }
}

void probes_beside_explain(const ProbesBeside *probes)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, probes->files);
    for (void *data; g_hash_table_iter_next(&files, NULL, &data);) {
        const File *file = data;
        probe_reader_explain(file->reader);
        if (file->error)
            hl_builder_add_note(probes->builder, &(HlNote){sizeof(HlNote), "unread-probe",
                                                           _("A file of the probe is left out"),
                                                           file->error->message});
    }
}
