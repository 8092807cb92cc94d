/* A document's life, its settings, and its use without a main loop. opening.c has the rest. */
#include "base/base.h"
#include "document/document-private.h"
#include "symbols/owners.h"

#include <hotloupe-host/source-map.h>

enum {
    PROP_ANALYSIS = 1,
    PROP_LOCATION,
    PROP_OPENING,
    PROP_IS_LIVE,
    PROP_IS_READING_RUNS,
    N_PROPERTIES,
};

G_DEFINE_FINAL_TYPE(HlDocument, hl_document, G_TYPE_OBJECT)

void hl_cancel_and_clear(GCancellable **cancellable)
{
    g_cancellable_cancel(*cancellable);
    g_clear_object(cancellable);
}

/* --- Where files are found --- */

static void look_again(HlDocument *self)
{
    if (self->analysis)
        hl_analysis_load_symbols(self->analysis, self->symbolizer);
}

void hl_document_set_folders(HlDocument *self, const char *const *folders)
{
    G_GNUC_UNUSED g_auto(GStrv) before = self->settings.folders;
    self->settings.folders = g_strdupv((char **)folders);
    if (self->symbolizer)
        hl_symbolizer_set_folders(self->symbolizer, folders);
    look_again(self);
}

void hl_document_set_source_map(HlDocument *self, GVariant *map)
{
    G_GNUC_UNUSED g_autoptr(GVariant) before = self->settings.source_map;
    self->settings.source_map = g_variant_ref_sink(map);
    if (self->symbolizer)
        hl_symbolizer_set_source_map(self->symbolizer, map);
    look_again(self);
}

void hl_document_set_servers(HlDocument *self, GPtrArray *servers)
{
    G_GNUC_UNUSED g_autoptr(GPtrArray) before = self->settings.servers;
    self->settings.servers = g_ptr_array_ref(servers);
    if (self->analysis)
        hl_analysis_set_servers(self->analysis, servers);
}

void hl_document_locate(HlDocument *self, HlModuleId module, const char *path)
{
    hl_symbolizer_locate(self->symbolizer, module, path);
    look_again(self);
}

void hl_document_set_import_options(HlDocument *self, const char *const *settings)
{
    G_GNUC_UNUSED g_auto(GStrv) before = self->settings.import_options;
    self->settings.import_options = g_strdupv((char **)settings);
}

void hl_document_set_owners(HlDocument *self, const char *const *choices)
{
    G_GNUC_UNUSED g_auto(GStrv) before = self->settings.owners;
    self->settings.owners = g_strdupv((char **)choices);
}

void hl_document_set_depth(HlDocument *self, HlReadDepth depth, const char *metric)
{
    GStrv *metrics = &self->settings.event_metrics;
    self->settings.depth = depth;
    if (depth != HL_READ_EVENTS)
        g_clear_pointer(metrics, g_strfreev);
    if (!metric || (*metrics && g_strv_contains((const char *const *)*metrics, metric)))
        return;
    guint count = *metrics ? g_strv_length(*metrics) : 0;
    *metrics = g_renew(char *, *metrics, count + 2);
    (*metrics)[count] = g_strdup(metric);
    (*metrics)[count + 1] = NULL;
}

/* --- How frames are named --- */

static void apply_naming(HlDocument *self, HlSymbolizer *symbolizer)
{
    hl_symbolizer_set_owners(symbolizer, (const char *const *)self->settings.owners);
    hl_symbolizer_set_inlines(symbolizer, !(self->settings.flags & HL_DOCUMENT_NO_INLINES));
}

static GPtrArray *rename_runs(HlDocument *self, const GPtrArray *runs)
{
    GPtrArray *renamed = hl_runs_new();
    for (guint i = 0; i < runs->len; i++) {
        HlSymbolizer *symbolizer = hl_symbols_get_symbolizer(runs->pdata[i]);
        apply_naming(self, symbolizer);
        g_ptr_array_add(renamed, hl_symbolizer_dup_symbols(symbolizer));
    }
    return renamed;
}

static void name_again(HlDocument *self)
{
    if (!self->analysis)
        return;
    apply_naming(self, self->symbolizer);
    look_again(self);
    const HlComparison *comparison = hl_analysis_get_query(self->analysis)->comparison;
    if (!comparison || comparison->kind != HL_BASELINE_FILES)
        return;
    g_autoptr(GPtrArray) before = rename_runs(self, comparison->before);
    g_autoptr(GPtrArray) after = rename_runs(self, comparison->after);
    hl_analysis_compare(self->analysis, &(HlComparison){HL_BASELINE_FILES, comparison->scale,
                                                        .before = before, .after = after});
}

bool hl_document_choose_owner(HlDocument *self, const char *choice, GError **error)
{
    if (!hl_code_owners_remember(choice, error))
        return false;
    name_again(self);
    return true;
}

void hl_document_reread_owners(HlDocument *self)
{
    name_again(self);
}

void hl_document_set_inlines(HlDocument *self, bool inlines)
{
    if (inlines == !(self->settings.flags & HL_DOCUMENT_NO_INLINES))
        return;
    self->settings.flags ^= HL_DOCUMENT_NO_INLINES;
    name_again(self);
}

/* --- The open trace --- */

/* Stacks are unwound while the file is read, so a binary that turns up later needs another read. */
static void watch_for_binaries(HlDocument *self, HlChanges changes)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->analysis);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    bool has_turned_up = false;
    for (HlModuleId id = 0; (changes & HL_CHANGE_TREE) && id < hl_profile_count_modules(profile);
         id++) {
        HlSymbolState state = hl_symbols_get_state(hl_snapshot_get_symbols(snapshot), id);
        has_turned_up |= self->was_missing[id] && state == HL_SYMBOLS_LOADED;
        self->was_missing[id] = state > HL_SYMBOLS_LOADED && hl_profile_missed_binary(profile, id);
    }
    if (has_turned_up)
        g_signal_emit_by_name(self, "binary-found");
}

static void forget_trace(HlDocument *self)
{
    if (self->analysis)
        g_signal_handlers_disconnect_by_data(self->analysis, self);
    g_clear_object(&self->analysis);
    g_clear_pointer(&self->symbolizer, hl_symbolizer_unref);
    g_clear_pointer(&self->was_missing, g_free);
}

static void remember_format(HlDocument *self)
{
    g_free(self->settings.format);
    self->settings.format =
        g_strdup(hl_profile_get_format(hl_symbolizer_get_profile(self->symbolizer)));
}

void hl_document_take_analysis(HlDocument *self, HlAnalysis *analysis)
{
    const HlSymbols *symbols = hl_analysis_get_query(analysis)->symbols;
    forget_trace(self);
    self->analysis = analysis;
    self->symbolizer = hl_symbolizer_ref(hl_symbols_get_symbolizer(symbols));
    self->was_missing = g_new0(bool, hl_profile_count_modules(hl_symbols_get_profile(symbols)) + 1);
    remember_format(self);
    watch_for_binaries(self, HL_CHANGE_TREE);
    g_signal_connect_swapped(analysis, "changed", G_CALLBACK(watch_for_binaries), self);
    hl_analysis_load_symbols(analysis, self->symbolizer);
    hl_analysis_set_servers(analysis, self->settings.servers);
}

void hl_document_unfollow(HlDocument *self)
{
    g_clear_handle_id(&self->following.timer, g_source_remove);
    g_clear_pointer(&self->following.live, hl_live_trace_unref);
    self->following = (HlFollowing){0};
}

HlAnalysis *hl_document_get_analysis(HlDocument *self)
{
    return self->analysis;
}

const char *hl_document_get_location(HlDocument *self)
{
    return self->location;
}

const char *hl_document_get_opening(HlDocument *self)
{
    return self->opening;
}

bool hl_document_is_reading_runs(HlDocument *self)
{
    return self->opening_runs != NULL;
}

bool hl_document_is_reloaded(HlDocument *self)
{
    return self->is_reloaded;
}

double hl_document_get_progress(HlDocument *self)
{
    return hl_progress_get(self->progress);
}

HlSymbolProgress hl_document_get_symbol_progress(HlDocument *self)
{
    HL_LOCK(&self->lock);
    HlSymbolizer *symbolizer = self->naming ? self->naming : self->symbolizer;
    return symbolizer ? hl_symbolizer_get_progress(symbolizer) : (HlSymbolProgress){0};
}

/* --- Without a main loop --- */

static void publish(HlDocument *self, HlSymbolizer **member, HlSymbolizer *symbolizer)
{
    HL_LOCK(&self->lock);
    *member = symbolizer;
}

const HlProfile *hl_document_read(HlDocument *self, const char *location, GCancellable *cancellable,
                                  GError **error)
{
    g_return_val_if_fail(!self->symbolizer, NULL);
    publish(self, &self->symbolizer,
            hl_read_trace(&self->settings, location, NULL, self->progress, cancellable, error));
    if (!self->symbolizer)
        return NULL;
    remember_format(self);
    return hl_symbolizer_get_profile(self->symbolizer);
}

void hl_document_take_profile(HlDocument *self, HlProfile *profile)
{
    g_return_if_fail(!self->symbolizer);
    publish(self, &self->symbolizer, hl_prepare_symbolizer(&self->settings, profile, NULL));
    remember_format(self);
}

HlSymbols *hl_document_read_run(HlDocument *self, const char *location, GError **error)
{
    g_autoptr(HlSymbolizer) symbolizer =
        hl_read_trace(&self->settings, location, NULL, self->progress, NULL, error);
    publish(self, &self->naming, symbolizer);
    HlSymbols *symbols = symbolizer ? hl_name_run(&self->settings, symbolizer, NULL) : NULL;
    publish(self, &self->naming, NULL);
    return symbols;
}

static HlSnapshot *dup_latest(HlDocument *self)
{
    HL_LOCK(&self->lock);
    return self->latest ? hl_snapshot_ref(self->latest) : NULL;
}

HlSnapshot *hl_document_answer(HlDocument *self, const HlQuery *query, GCancellable *cancellable,
                               GError **error)
{
    g_autoptr(HlSnapshot) previous = dup_latest(self);
    HlQuery named = *query;
    named.symbols = previous ? hl_snapshot_get_query(previous)->symbols : NULL;
    HlSnapshot *snapshot = previous ? hl_snapshot_new(&named, previous, cancellable, error)
                                    : hl_answer_with_names(&self->settings, self->symbolizer, named,
                                                           cancellable, error);
    if (snapshot) {
        HL_LOCK(&self->lock);
        g_clear_pointer(&self->latest, hl_snapshot_unref);
        self->latest = hl_snapshot_ref(snapshot);
    }
    return snapshot;
}

/* --- Life --- */

HlDocument *hl_document_new(const HlRegistry *registry, HlDocumentFlags flags)
{
    HlDocument *self = g_object_new(HL_TYPE_DOCUMENT, NULL);
    self->settings.registry = registry;
    self->settings.flags = flags;
    return self;
}

static void hl_document_init(HlDocument *self)
{
    self->settings.source_map = g_variant_ref_sink(g_variant_new(HL_SOURCE_MAP_TYPE, NULL));
    self->settings.servers = hl_servers_new();
    self->progress = g_atomic_rc_box_new0(HlProgress);
    g_mutex_init(&self->lock);
}

static void hl_document_finalize(GObject *object)
{
    HlDocument *self = HL_DOCUMENT(object);
    hl_document_unfollow(self);
    hl_cancel_and_clear(&self->opening_trace);
    hl_cancel_and_clear(&self->opening_runs);
    hl_cancel_and_clear(&self->lookups);
    forget_trace(self);
    g_clear_pointer(&self->latest, hl_snapshot_unref);
    hl_read_settings_clear(&self->settings);
    g_atomic_rc_box_release(self->progress);
    g_mutex_clear(&self->lock);
    g_free(self->location);
    g_free(self->opening);
    G_OBJECT_CLASS(hl_document_parent_class)->finalize(object);
}

static void hl_document_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    HlDocument *self = HL_DOCUMENT(object);
    switch (id) {
    case PROP_ANALYSIS:
        g_value_set_object(value, self->analysis);
        break;
    case PROP_LOCATION:
        g_value_set_string(value, self->location);
        break;
    case PROP_OPENING:
        g_value_set_string(value, self->opening);
        break;
    case PROP_IS_LIVE:
        g_value_set_boolean(value, self->following.live != NULL);
        break;
    case PROP_IS_READING_RUNS:
        g_value_set_boolean(value, hl_document_is_reading_runs(self));
        break;
    default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
}

static void hl_document_class_init(HlDocumentClass *class)
{
    const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
    GParamSpec *properties[N_PROPERTIES] = {
        [PROP_ANALYSIS] = g_param_spec_object("analysis", NULL, NULL, HL_TYPE_ANALYSIS, flags),
        [PROP_LOCATION] = g_param_spec_string("location", NULL, NULL, NULL, flags),
        [PROP_OPENING] = g_param_spec_string("opening", NULL, NULL, NULL, flags),
        [PROP_IS_LIVE] = g_param_spec_boolean("is-live", NULL, NULL, FALSE, flags),
        [PROP_IS_READING_RUNS] = g_param_spec_boolean("is-reading-runs", NULL, NULL, FALSE, flags),
    };
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->finalize = hl_document_finalize;
    object_class->get_property = hl_document_get_property;
    g_object_class_install_properties(object_class, N_PROPERTIES, properties);
    g_signal_new("failed", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_ERROR);
    g_signal_new("advanced", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
    g_signal_new("binary-found", HL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}
