/* See siblings.h. Names make a file a candidate, and its clock and span confirm it. Whether a
 * merged file holds another is told by content: Visual Studio's holds only what the merge added. */
#include "siblings.h"

#include "buffers.h"
#include "records.h"

#include <glib/gi18n-lib.h>

enum {
    MAX_FILES = 64,
    MAX_CLOCK_DRIFT_SECONDS = 2,
    MAX_GAP_SECONDS = 120, /* PerfView starts the rundown's file when the others have stopped */
};

/* What PerfView's x.etl, x.kernel.etl, x.clrRundown.etl and x.userheap.etl share: "x". NULL for a
 * name that is not an ETL file's. */
static char *get_stem(const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *stem = g_utf8_casefold(name, -1);
    if (!g_str_has_suffix(stem, ".etl"))
        return NULL;
    *strrchr(stem, '.') = '\0';
    char *role = strrchr(stem, '.');
    if (role && (g_str_has_prefix(role, ".kernel") || g_str_has_prefix(role, ".clr") ||
                 g_str_has_prefix(role, ".user")))
        *role = '\0';
    return g_steal_pointer(&stem);
}

static double to_seconds(uint64_t filetime)
{
    return (double)filetime / ETL_FILETIME_PER_SECOND;
}

/* When the file's clock stood at zero, which is when the machine booted. */
static double get_clock_origin(const EtlFile *file)
{
    return to_seconds(file->start_filetime) -
           (double)file->start_ticks / (double)file->ticks_per_second;
}

static bool starts_in_time(const EtlFile *file, const EtlFile *other, double max_gap)
{
    return other->end_filetime == 0 ||
           to_seconds(file->start_filetime) <= to_seconds(other->end_filetime) + max_gap;
}

static bool is_same_recording(const EtlFile *a, const EtlFile *b, double max_gap)
{
    return a->ticks_per_second == b->ticks_per_second &&
           ABS(get_clock_origin(a) - get_clock_origin(b)) <= MAX_CLOCK_DRIFT_SECONDS &&
           starts_in_time(a, b, max_gap) && starts_in_time(b, a, max_gap);
}

static gboolean is_copy(const void *left, const void *right)
{
    const EtlFile *a = left;
    const EtlFile *b = right;
    return a->size == b->size && a->start_ticks == b->start_ticks && a->mode == b->mode &&
           a->end_filetime == b->end_filetime && a->n_buffers == b->n_buffers;
}

static void add_siblings(GPtrArray *files, const EtlFile *opened, GPtrArray *failures)
{
    bool is_in_archive = hl_source_is_in_archive(opened->source);
    const char *own_name = hl_source_get_name(opened->source);
    g_autofree char *own_stem = get_stem(own_name);
    g_auto(GStrv) names = hl_source_list_siblings(opened->source);
    guint n_tried = 0;
    for (char **name = names; *name && n_tried < MAX_FILES; name++) {
        g_autofree char *stem = get_stem(*name);
        bool is_named_alike = g_strcmp0(stem, own_stem) == 0;
        if (!stem || g_str_equal(*name, own_name) || !(is_named_alike || is_in_archive))
            continue;
        n_tried++;
        g_autoptr(GError) cause = NULL;
        g_autoptr(HlSource) source = hl_source_open_sibling(opened->source, *name, &cause);
        g_autoptr(EtlFile) file = source ? etl_file_open(source, &cause) : NULL;
        if (cause && is_named_alike) {
            g_autofree char *label = g_filename_display_name(*name);
            g_ptr_array_add(failures,
                            g_strdup_printf(_("Cannot open “%s”: %s"), label, cause->message));
        }
        if (!file || !is_same_recording(file, opened, is_named_alike ? MAX_GAP_SECONDS : 0))
            continue;
        hl_source_claim(source);
        if (!g_ptr_array_find_with_equal_func(files, file, is_copy, NULL))
            g_ptr_array_add(files, g_steal_pointer(&file));
    }
}

/* Enough of a record to know it again. */
typedef struct {
    uint64_t raw_ticks;
    size_t size;
    EtlType type;
} Fingerprint;

/* Finds the first event that has the fingerprint, or with `matches_any` takes the first's. */
static bool find_event(const EtlFile *file, bool matches_any, Fingerprint *print, GError **error)
{
    EtlDamage unused = {0};
    g_autoptr(EtlBuffers) buffers = etl_buffers_new(file, &unused);
    for (const EtlBuffer *buffer; (buffer = etl_buffers_next(buffers, error));) {
        HlCursor bytes = hl_cursor(buffer->records, buffer->size);
        for (EtlRecord record; etl_record_next(&bytes, &record);) {
            if (matches_any && record.group != ETL_GROUP_TRACE)
                *print = (Fingerprint){record.raw_ticks, record.payload.left, record.type};
            if (record.group != ETL_GROUP_TRACE && record.raw_ticks == print->raw_ticks &&
                record.payload.left == print->size && record.type == print->type)
                return true;
        }
    }
    return false;
}

static bool holds(const EtlFile *merged, const EtlFile *part, GError **error)
{
    Fingerprint print = {0};
    return merged->mode & ETL_MODE_RELOGGED && find_event(part, true, &print, error) &&
           find_event(merged, false, &print, error);
}

/* Files that may hold others come first: the merged ones, and of those the fullest. */
static int compare_files(const void *left, const void *right)
{
    const EtlFile *a = *(EtlFile *const *)left;
    const EtlFile *b = *(EtlFile *const *)right;
    if ((a->mode ^ b->mode) & ETL_MODE_RELOGGED)
        return a->mode & ETL_MODE_RELOGGED ? -1 : 1;
    uint64_t a_size = (uint64_t)a->n_buffers * a->buffer_size;
    uint64_t b_size = (uint64_t)b->n_buffers * b->buffer_size;
    return (a_size < b_size) - (a_size > b_size);
}

GPtrArray *etl_list_files(EtlFile *opened, GPtrArray *failures, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)etl_file_free);
    g_ptr_array_add(files, opened);
    add_siblings(files, opened, failures);
    g_ptr_array_sort(files, compare_files);
    for (guint merged = 0; merged < files->len; merged++) {
        for (guint part = files->len - 1; part > merged; part--) {
            GError *cause = NULL;
            if (holds(files->pdata[merged], files->pdata[part], &cause))
                g_ptr_array_remove_index(files, part);
            if (cause) {
                g_propagate_error(error, cause);
                return NULL;
            }
        }
    }
    return g_steal_pointer(&files);
}
