/* See notes.h. */
#include "notes.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

typedef struct {
    const char *format;
    int oldest;
    int newest;
} Versions;

static const Versions processed_versions = {"processed", 12, 70};
static const Versions gecko_versions = {"Gecko", 9, 36};

static void add_note(HlBuilder *builder, const char *kind, const char *title, const char *cause,
                     const char *remedy)
{
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), kind, title, cause, remedy});
}

bool ff_check_version(const FfImport *import, GError **error)
{
    const Versions *known = import->is_gecko ? &gecko_versions : &processed_versions;
    double number =
        import->is_gecko ? import->meta->gecko_version : import->meta->processed_version;
    int version = (int)CLAMP(number, 0, G_MAXINT);
    if (version < known->oldest) {
        g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                    _("It has version %d of the %s format, and the oldest that is read is %d: open "
                      "it in the Firefox Profiler and save it again."),
                    version, known->format, known->oldest);
        return false;
    }
    if (version > known->newest) {
        g_autofree char *cause = g_strdup_printf(
            _("It has version %d of the %s format, and the newest that Hotloupe knows is %d. What "
              "has changed since may be missing or misread."),
            version, known->format, known->newest);
        add_note(import->builder, "newer-version", _("The file is of a newer version"), cause,
                 _("Look for a newer Hotloupe."));
    }
    return true;
}

void ff_add_notes(const FfImport *import)
{
    if (import->n_bad_indices > 0) {
        g_autofree char *cause = g_strdup_printf(
            _("Some indices lie outside their table, or make a stack call itself (%s in all). What "
              "they stand for is shown as unknown or cut."),
            hl_format_count((int64_t)import->n_bad_indices).text);
        add_note(import->builder, "damaged", _("The file refers to what it does not hold"), cause,
                 NULL);
    }
    if (import->n_bad_numbers > 0) {
        g_autofree char *cause = g_strdup_printf(
            _("Some samples, markers or counter values have a missing or impossible number, and "
              "are left out (%s in all)."),
            hl_format_count((int64_t)import->n_bad_numbers).text);
        add_note(import->builder, "damaged", _("Some rows cannot be read"), cause, NULL);
    }
    if (import->n_false_lengths > 0)
        add_note(import->builder, "damaged", _("A table is not as long as it claims"),
                 _("The columns of its samples or stacks differ in length from each other or from "
                   "the table. The rows that are there are shown."),
                 NULL);
    if (import->tick_ns == 1)
        add_note(import->builder, "time-unit", _("Times are read as nanoseconds"),
                 _("As the milliseconds that the format asks for, they would be impossible. The "
                   "program that wrote the file may have the sampling interval wrong too."),
                 NULL);
}
