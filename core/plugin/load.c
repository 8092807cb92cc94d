/* Opens a trace: unwraps it, asks each importer whether it knows the content, and runs the best. */
#include "io/source-private.h"
#include "model/builder-private.h"
#include "plugin/crash.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/json.h>

/* Members of an archive are probed in order until one is certain, or this many have been. */
enum {
    MAX_PROBED_MEMBERS = 256
};

typedef struct {
    HlSource *source;
    const HlImporter *importer;
    const HlSuspect *suspect;
    int score;
    bool is_empty;
    bool is_zip;
    bool is_json;
    char *damage;        /* the first that was met, which explains why nothing was chosen */
    GPtrArray *declined; /* importers that read the file and found it not theirs */
} Choice;

/* Unwraps `packed` and makes it the choice if some importer scores it higher than the last. */
static bool consider(const HlRegistry *registry, HlSource *packed, Choice *choice, GError **error)
{
    g_autoptr(HlSource) source = hl_source_unwrap(packed, error);
    g_autofree uint8_t *head = g_malloc0(HL_PROBE_BYTES + 1);
    int64_t length = source ? hl_source_read(source, 0, head, HL_PROBE_BYTES, error) : -1;
    if (length < 0)
        return false;
    if (!choice->damage)
        choice->damage = g_strdup(hl_source_get_damage(source));
    if (!choice->source) {
        choice->source = hl_source_ref(source);
        choice->is_empty = length == 0;
        choice->is_zip = hl_zip_detect(head, (size_t)length);
        g_auto(GStrv) keys = hl_json_list_keys(head, (size_t)length);
        choice->is_json = keys && *keys;
        if (choice->is_empty || choice->is_zip)
            return true;
    }

    const GPtrArray *parts = hl_registry_get_parts(registry, HL_PART_IMPORTER);
    for (guint i = 0; i < parts->len && length > 0; i++) {
        const HlPart *part = parts->pdata[i];
        const HlImporter *importer = part->importer;
        HL_INSIDE(part->suspect);
        int score = 2 * (int)importer->probe(head, (size_t)length);
        score += score > 0 && hl_patterns_match(importer->patterns, source->name);
        if (score > choice->score && !g_ptr_array_find(choice->declined, importer, NULL)) {
            hl_source_unref(choice->source);
            choice->source = hl_source_ref(source);
            choice->importer = importer;
            choice->suspect = part->suspect;
            choice->score = score;
        }
    }
    return true;
}

/* A damaged member matters only if no other holds a trace. */
static bool consider_members(const HlRegistry *registry, Choice *choice, GError **error)
{
    g_autoptr(HlSource) zip = hl_source_ref(choice->source);
    g_auto(GStrv) names = hl_zip_list(zip, error);
    for (int i = 0; names && names[i] && i < MAX_PROBED_MEMBERS; i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(HlSource) member = hl_zip_open(zip, names[i], &cause);
        if ((!member || !consider(registry, member, choice, &cause)) &&
            !g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_INVALID_DATA)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        if (cause && !choice->damage)
            choice->damage = g_strdup(cause->message);
        if (choice->score >= 2 * HL_PROBE_CERTAIN)
            break;
    }
    return names != NULL;
}

static void explain_no_importer(const HlRegistry *registry, const Choice *choice, GError **error)
{
    g_autoptr(GString) formats = g_string_new(NULL);
    const GPtrArray *parts = hl_registry_get_parts(registry, HL_PART_IMPORTER);
    for (guint i = 0; i < parts->len; i++) {
        const HlPart *part = parts->pdata[i];
        g_string_append_printf(formats, "%s%s", i ? ", " : "",
                               hl_plugin_translate(part->plugin, part->importer->name));
    }
    g_autoptr(HlJson) json =
        choice->is_json && !choice->damage ? hl_json_new(choice->source, 0, UINT64_MAX) : NULL;
    if (json && !hl_json_finish(json, error))
        return;
    if (choice->damage)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, choice->damage);
    else if (choice->is_empty)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT, _("The file is empty."));
    else if (parts->len == 0)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_PLUGIN,
                            _("No importer plugin is installed."));
    else
        g_set_error(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                    choice->is_zip
                        ? _("The archive holds no profile in a format that Hotloupe reads (%s).")
                        : _("It is not a profile in a format that Hotloupe reads (%s)."),
                    formats->str);
}

static bool run_importer(const Choice *choice, HlBuilder *builder, GError **error)
{
    HL_INSIDE(choice->suspect);
    return choice->importer->read(choice->source, builder, error);
}

static HlProfile *import(const Choice *choice, const HlSource *file, HlBinaryFinder *binaries,
                         GCancellable *cancellable, GError **error)
{
    g_autoptr(HlBuilder) builder = hl_builder_new(choice->importer->id, file->path);
    builder->file_modified_at = file->modified_at;
    builder->binaries = binaries;
    builder->cancellable = cancellable;
    g_autoptr(GError) cause = NULL;
    if (!run_importer(choice, builder, &cause)) {
        if (g_error_matches(cause, HL_ERROR, HL_ERROR_DAMAGED) &&
            hl_source_get_damage(choice->source))
            g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                                hl_source_get_damage(choice->source));
        else if (cause)
            g_propagate_error(error, g_steal_pointer(&cause));
        else
            g_set_error_literal(error, HL_ERROR, HL_ERROR_PLUGIN,
                                _("Its importer failed without a reason."));
        return NULL;
    }
    const char *damage = hl_source_get_damage(choice->source);
    if (damage) {
        hl_builder_add_note(
            builder,
            &(HlNote){
                .size = sizeof(HlNote),
                .kind = "cut-short",
                .title = _("The file could not be unpacked to its end"),
                .cause = damage,
                .remedy =
                    _("What could be unpacked is shown, and damage may have changed some of it. "
                      "Copy the file again."),
            });
    }
    return hl_builder_finish(builder, error);
}

static HlProfile *load(const HlRegistry *registry, HlSource *file, const HlLoadOptions *options,
                       GCancellable *cancellable, GError **error)
{
    g_autoptr(HlBinaryFinder) binaries =
        hl_binary_finder_new(registry, file->path, options, cancellable);
    g_autoptr(GPtrArray) declined = g_ptr_array_new();
    HlProfile *profile = NULL;
    for (bool again = true; again;) {
        g_autoptr(GError) cause = NULL;
        Choice choice = {.declined = declined};
        if (consider(registry, file, &choice, &cause) &&
            (!choice.is_zip || consider_members(registry, &choice, &cause))) {
            if (choice.importer)
                profile = import(&choice, file, binaries, cancellable, &cause);
            else
                explain_no_importer(registry, &choice, &cause);
        }
        again = choice.importer && choice.score < 2 * HL_PROBE_CERTAIN &&
                g_error_matches(cause, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT);
        if (again)
            g_ptr_array_add(declined, (void *)choice.importer);
        else if (cause)
            g_propagate_error(error, g_steal_pointer(&cause));
        g_clear_pointer(&choice.source, hl_source_unref);
        g_free(choice.damage);
    }
    return profile;
}

HlProfile *hl_load_profile(const HlRegistry *registry, const char *path, HlProgress *progress,
                           GCancellable *cancellable, GError **error)
{
    return hl_load_profile_with(registry, path, &(HlLoadOptions){0}, progress, cancellable, error);
}

HlProfile *hl_load_profile_with(const HlRegistry *registry, const char *path,
                                const HlLoadOptions *options, HlProgress *progress,
                                GCancellable *cancellable, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(HlSource) file = hl_source_open_trace(path, progress, cancellable, &cause);
    HlProfile *profile = file ? load(registry, file, options, cancellable, &cause) : NULL;
    if (!profile) {
        g_autofree char *name = g_filename_display_name(path);
        /* Translators: a file's name, then a sentence that gives the cause. */
        g_set_error(error, cause->domain, cause->code, _("Cannot open “%s”: %s"), name,
                    cause->message);
    }
    return profile;
}
