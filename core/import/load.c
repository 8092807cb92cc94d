/* Opens a trace: unwraps it, asks each importer whether it knows the content, and runs the best. */
#include "base/crash.h"
#include "import/importing.h"
#include "import/unknown-content.h"
#include "io/source-private.h"
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/options.h>

enum {
    MAX_PROBED_MEMBERS = 256,
    MAX_NAMED_MEMBERS = 8, /* in a note */
};

/* A file, or a member of an archive, and the importer that scores it highest. */
typedef struct {
    HlSource *source;
    char *member;                 /* or NULL */
    const HlComponent *component; /* or NULL */
    int score;
} Candidate;

static void candidate_free(void *data)
{
    Candidate *candidate = data;
    g_clear_pointer(&candidate->source, hl_source_unref);
    g_free(candidate->member);
    g_free(candidate);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidate, candidate_free)

typedef struct {
    const HlRegistry *registry;
    HlSource *file;
    HlSource *archive; /* the file, unwrapped, if it is one; else NULL */
    HlBinaryFinder *binaries;
    const HlLoadOptions *options;
    GCancellable *cancellable;
    GPtrArray *declined;   /* importers that read the file and found it not theirs */
    GPtrArray *candidates; /* in an archive, those that some importer knows */
    char *damage;          /* the first that was met, which explains why nothing was chosen */
} Load;

/* --- Choosing --- */

static Candidate *probe(Load *load, HlSource *source, GError **error)
{
    g_autofree uint8_t *head = g_malloc0(HL_PROBE_BYTES + 1);
    int64_t length = hl_source_read(source, 0, head, HL_PROBE_BYTES, error);
    if (length < 0)
        return NULL;
    if (!load->damage)
        load->damage = g_strdup(hl_source_get_damage(source));
    Candidate best = {hl_source_ref(source)};
    const GPtrArray *components = hl_registry_get_components(load->registry, HL_COMPONENT_IMPORTER);
    for (guint i = 0; i < components->len && length > 0; i++) {
        const HlComponent *component = components->pdata[i];
        HL_INSIDE(component->suspect);
        int score = 2 * (int)component->importer->probe(head, (size_t)length);
        score += score > 0 && hl_patterns_match(component->importer->patterns, source->name);
        if (score > best.score && !g_ptr_array_find(load->declined, component, NULL))
            best = (Candidate){best.source, NULL, component, score};
    }
    return g_memdup2(&best, sizeof best);
}

static Candidate *probe_member(Load *load, const char *name, GError **error)
{
    g_autoptr(HlSource) packed = hl_container_open(load->archive, name, error);
    g_autoptr(HlSource) source = packed ? hl_source_unwrap(packed, error) : NULL;
    Candidate *candidate = source ? probe(load, source, error) : NULL;
    if (candidate)
        candidate->member = g_strdup(name);
    return candidate;
}

/* A damaged member matters only if no other holds a trace. */
static bool list_candidates(Load *load, GError **error)
{
    g_auto(GStrv) names = hl_container_list(load->archive, error);
    g_ptr_array_set_size(load->candidates, 0);
    for (int i = 0; names && names[i] && i < MAX_PROBED_MEMBERS; i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(Candidate) candidate = probe_member(load, names[i], &cause);
        if (cause && !g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_INVALID_DATA) &&
            load->candidates->len == 0) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        if (cause && !load->damage)
            load->damage = g_strdup(cause->message);
        if (candidate && candidate->component) {
            g_clear_pointer(&candidate->source, hl_source_unref); /* which holds a file open */
            g_ptr_array_add(load->candidates, g_steal_pointer(&candidate));
        }
    }
    return names != NULL;
}

/* The first that is certain, or else the best. It has no `part` if the archive holds no trace. */
static Candidate *choose_member(Load *load, const char *wanted, GError **error)
{
    if (!list_candidates(load, error))
        return NULL;
    const Candidate *best = NULL;
    for (guint i = 0; i < load->candidates->len; i++) {
        const Candidate *candidate = load->candidates->pdata[i];
        if (!best || (best->score < 2 * HL_PROBE_CERTAIN && candidate->score > best->score))
            best = candidate;
    }
    if (!wanted)
        return best ? probe_member(load, best->member, error) : g_new0(Candidate, 1);
    while (g_str_has_prefix(wanted, "./"))
        wanted += strlen("./");
    g_autoptr(GError) cause = NULL;
    Candidate *chosen = probe_member(load, wanted, &cause);
    if (best && g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                    _("There is no such file in the archive. One of its traces is “%s”."),
                    best->member);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return chosen;
}

static void explain_no_importer(const Load *load, const Candidate *choice, GError **error)
{
    if (load->damage && (!choice->member || hl_source_get_damage(choice->source)))
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, load->damage);
    else if (hl_registry_get_components(load->registry, HL_COMPONENT_IMPORTER)->len == 0)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_PLUGIN,
                            _("No importer plugin is installed."));
    else if (choice->source)
        hl_explain_unknown_content(choice->source, error);
    else
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                            _("The archive holds no profile in a format that Hotloupe reads."));
}

/* --- Importing --- */

static bool is_other_trace(const Load *load, const Candidate *choice, const Candidate *candidate)
{
    GPtrArray *claimed = load->archive->claimed;
    return !g_str_equal(candidate->member, choice->member) &&
           (candidate->score >= 2 * HL_PROBE_LIKELY || candidate->component == choice->component) &&
           !(claimed &&
             g_ptr_array_find_with_equal_func(claimed, candidate->member, g_str_equal, NULL));
}

static void list_other_traces(const Load *load, const Candidate *choice, HlBuilder *builder)
{
    HlProfile *profile = builder->profile;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < load->candidates->len; i++) {
        const Candidate *candidate = load->candidates->pdata[i];
        if (!is_other_trace(load, choice, candidate))
            continue;
        if (profile->other_members->len <= MAX_NAMED_MEMBERS)
            g_string_append_printf(
                names, "%s%s", names->len ? ", " : "",
                profile->other_members->len < MAX_NAMED_MEMBERS ? candidate->member : "…");
        g_ptr_array_add(profile->other_members, g_strdup(candidate->member));
    }
    if (profile->other_members->len == 0 || profile->is_member_chosen)
        return;
    g_autofree char *cause =
        g_strdup_printf(_("%s was opened. It also holds: %s."), choice->member, names->str);
    g_autofree char *example =
        g_strjoin("/", load->file->name, profile->other_members->pdata[0], NULL);
    g_autofree char *remedy = g_strdup_printf(
        _("To open another, add its name to the archive’s path, as in %s."), example);
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), "several-traces",
                                           _("The archive holds several traces"), cause,
                                           load->file->path ? remedy : NULL});
}

static HlBinary *open_binary(void *finder, const HlModule *module)
{
    return hl_binary_finder_open(finder, module);
}

void hl_builder_set_load(HlBuilder *builder, const HlRegistry *registry,
                         const HlLoadOptions *options)
{
    const GPtrArray *components = hl_registry_get_components(registry, HL_COMPONENT_DECODER);
    builder->depth = options->depth;
    builder->event_metrics = options->event_metrics;
    builder->decoders = g_ptr_array_new();
    for (guint i = 0; i < components->len; i++)
        g_ptr_array_add(builder->decoders, ((const HlComponent *)components->pdata[i])->any);
}

bool hl_run_importer(const HlComponent *importer, HlSource *source, HlBuilder *builder,
                     HlBinaryFinder *binaries, const HlOptions *options, GError **error)
{
    builder->outside = (HlOutsideFiles){hl_binary_finder_get_folders(binaries), open_binary,
                                        binaries, hl_binary_finder_expect_names};
    builder->options = options;
    g_autoptr(GError) cause = NULL;
    HL_INSIDE(importer->suspect);
    if (importer->importer->read(source, builder, &cause))
        return true;
    if (g_error_matches(cause, HL_ERROR, HL_ERROR_DAMAGED) && hl_source_get_damage(source))
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, hl_source_get_damage(source));
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        g_set_error_literal(error, HL_ERROR, HL_ERROR_PLUGIN,
                            _("Its importer failed without a reason."));
    return false;
}

static HlProfile *import(const Load *load, const Candidate *choice, bool is_chosen, GError **error)
{
    const char *format = load->options->settings_format;
    const char *const *settings =
        !format || g_str_equal(format, choice->component->id) ? load->options->settings : NULL;
    g_autoptr(HlOptions) options = hl_options_parse(choice->component, NULL, settings, error);
    if (!options)
        return NULL;
    g_autoptr(HlBuilder) builder =
        hl_builder_new(choice->component->importer->id, load->file->path);
    builder->file_modified_at = load->file->modified_at;
    builder->cancellable = load->cancellable;
    hl_builder_set_load(builder, load->registry, load->options);
    builder->profile->member = hl_builder_intern(builder, choice->member);
    builder->profile->is_member_chosen = is_chosen;
    if (!hl_run_importer(choice->component, choice->source, builder, load->binaries, options,
                         error))
        return NULL;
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
    if (choice->member)
        list_other_traces(load, choice, builder);
    return hl_builder_finish(builder, error);
}

static HlProfile *try_importers(Load *load, HlSource *source, const char *member, GError **error)
{
    for (;;) {
        g_autoptr(Candidate) choice =
            load->archive ? choose_member(load, member, error) : probe(load, source, error);
        if (choice && !choice->component)
            explain_no_importer(load, choice, error);
        if (!choice || !choice->component)
            return NULL;
        g_autoptr(GError) cause = NULL;
        HlProfile *profile = import(load, choice, member != NULL, &cause);
        if (choice->score >= 2 * HL_PROBE_CERTAIN ||
            !g_error_matches(cause, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT)) {
            if (cause)
                g_propagate_error(error, g_steal_pointer(&cause));
            return profile;
        }
        g_ptr_array_add(load->declined, (void *)choice->component);
    }
}

static HlProfile *load_file(const HlRegistry *registry, HlSource *file, const char *member,
                            const HlLoadOptions *options, GCancellable *cancellable, GError **error)
{
    g_autoptr(HlSource) source = hl_source_unwrap(file, error);
    if (!source)
        return NULL;
    g_autoptr(HlBinaryFinder) binaries =
        hl_binary_finder_new(registry, file->path, options, cancellable);
    g_autoptr(GPtrArray) declined = g_ptr_array_new();
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
    Load load = {registry, file,      hl_container_detect(source) ? source : NULL,
                 binaries, options,   cancellable,
                 declined, candidates};
    if (member && !load.archive) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("There is no such file."));
        return NULL;
    }
    HlProfile *profile = try_importers(&load, source, member, error);
    g_free(load.damage);
    return profile;
}

char *hl_location_dup_file(const char *location)
{
    char *file = g_strdup(location);
    for (size_t length = strlen(file); length > 0 && !g_file_test(file, G_FILE_TEST_EXISTS);) {
        while (length > 0 && !G_IS_DIR_SEPARATOR(file[--length]))
            ;
        file[length] = '\0';
    }
    if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return file;
    g_free(file);
    return g_strdup(location);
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
    g_autofree char *file_path = hl_location_dup_file(path);
    g_autofree char *member = path[strlen(file_path)]
                                  ? g_strdelimit(g_strdup(path + strlen(file_path) + 1), "\\", '/')
                                  : NULL;
    g_autoptr(HlSource) file = hl_source_open_trace(file_path, progress, cancellable, &cause);
    HlProfile *profile =
        file ? load_file(registry, file, member, options, cancellable, &cause) : NULL;
    if (!profile) {
        g_autofree char *name = g_filename_display_name(path);
        /* Translators: a file's name, then a sentence that gives the cause. */
        g_set_error(error, cause->domain, cause->code, _("Cannot open “%s”: %s"), name,
                    cause->message);
    }
    return profile;
}
