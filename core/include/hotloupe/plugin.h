/* What a plugin exports: one descriptor, which lists its importers, exporters, symbol readers,
 * views and other parts. Everything that it points to must be static; a loaded plugin is never
 * unloaded.
 *
 *     static const HlPlugin plugin = {
 *         .size = sizeof plugin, .abi_version = HL_ABI_VERSION,
 *         .id = "treemap", .name = N_("Treemap"), .version = "1.0",
 *         .views = (const HlViewType *const[]){&treemap, NULL},
 *     };
 *     HL_DEFINE_PLUGIN(plugin)
 *
 * Ids hold lower-case letters, digits and '-'. Names and labels are marked with N_(), and the host
 * translates them in the plugin's gettext domain. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/events.h>
#include <hotloupe/recorder.h>
#include <hotloupe/source.h>
#include <hotloupe/summary.h>
#include <hotloupe/symbol-reader.h>
#include <hotloupe/view.h>

G_BEGIN_DECLS

/* Rises with each release that adds to these headers. A host loads plugins up to its own. */
#define HL_ABI_VERSION 2

typedef enum {
    HL_PROBE_NO = 0,
    HL_PROBE_POSSIBLE = 25, /* a loose format that the content does not contradict */
    HL_PROBE_LIKELY = 50,   /* the content has the format's shape */
    HL_PROBE_CERTAIN = 100, /* a magic number */
} HlProbeScore;

#define HL_PROBE_BYTES 65536

typedef struct {
    size_t size;
    const char *id;
    const char *name;
    const char *const *patterns; /* usual file names, as globs, ending in NULL */

    /* Judges the first HL_PROBE_BYTES of a file, or all of a shorter one. A NUL follows them. The
     * highest score wins, and `patterns` break ties. Any thread. */
    HlProbeScore (*probe)(const uint8_t *head, size_t length);

    /* Reads the trace, on a worker thread. An error's message is one sentence that gives the cause;
     * core adds the file's name. Damage that leaves something to show is a note, not an error. If
     * the probe was not certain, HL_ERROR_UNKNOWN_FORMAT passes the file to the next best importer.
     */
    bool (*read)(HlSource *source, HlBuilder *builder, GError **error);

    /* Ends in NULL, or is NULL. `read` gets their values from hl_builder_get_options(). */
    const HlOption *const *options;

    /* `read` can follow a trace that is still being recorded. See hl_source_is_live() and
     * hl_builder_publish(). */
    bool can_be_live;
} HlImporter;

/* The host tells the user of what a format leaves out. */
typedef enum {
    HL_EXPORTS_ALL_METRICS = 1 << 0,
    HL_EXPORTS_NOTES = 1 << 1, /* those of hl_snapshot_list_notes() */
    HL_EXPORTS_LABELS = 1 << 2,
} HlExporterFlags;

typedef struct {
    size_t size;
    const char *id;
    const char *name;
    const char *const *patterns; /* file names that ask for this format, as globs, ending in NULL */

    /* Writes what the snapshot's filter keeps. Any thread. The caller closes the stream. */
    bool (*write)(HlSnapshot *snapshot, GOutputStream *stream, GCancellable *cancellable,
                  GError **error);

    HlExporterFlags flags;

    /* An exporter with options has this in place of `write`. The list ends in NULL. */
    const HlOption *const *options;
    bool (*write_with_options)(HlSnapshot *snapshot, const HlOptions *options,
                               GOutputStream *stream, GCancellable *cancellable, GError **error);
} HlExporter;

typedef struct {
    size_t size;
    uint32_t abi_version; /* HL_ABI_VERSION */
    const char *id;
    const char *name;
    const char *version;
    const char *gettext_domain; /* or NULL */

    /* Each list ends in NULL, or is NULL. */
    const HlImporter *const *importers;
    const HlExporter *const *exporters;
    const HlSymbolReader *const *symbol_readers;
    const HlViewType *const *views;
    const HlRecorder *const *recorders;
    const HlSummarizer *const *summarizers;
    const HlEventDecoder *const *decoders;
} HlPlugin;

/* The one function that a plugin exports. */
HL_EXPORT const HlPlugin *hl_plugin_describe(void);

#define HL_DEFINE_PLUGIN(descriptor)                                                               \
    const HlPlugin *hl_plugin_describe(void)                                                       \
    {                                                                                              \
        return &(descriptor);                                                                      \
    }

G_END_DECLS
