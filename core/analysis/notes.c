/* Lists what could mislead a reader of a snapshot: the importer's notes, modules without names,
 * cut stacks and too few samples, each with its share, its cause and its remedy. */
#include "compare/sides.h"
#include "model/profile-private.h"
#include "query/prefetch.h"
#include "symbols/symbols-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/events.h>
#include <hotloupe/format.h>
#include <math.h>

enum {
    FEW_SAMPLES = 100,
    LONGEST_PERIOD_NS = 20000000,
    MAX_MODULE_NOTES = 5, /* for missing symbols; the lighter modules share one note */
};

/* Unnamed code in a module that has symbols, or in none, is worth a note from this share on. */
#define NOTABLE_SHARE 0.01

typedef struct {
    HlModuleId module;
    int64_t self; /* of its unnamed functions */
    bool is_on_stacks;
} Unnamed;

typedef struct {
    const HlSnapshot *snapshot;
    GPtrArray *notes;
    Unnamed *modules; /* one for each, then one for frames with no module */
    int64_t cut;
    int64_t no_stack;
} Survey;

static void note_free(void *data)
{
    HlNote *note = data;
    g_free((void *)note->title);
    g_free((void *)note->cause);
    g_free((void *)note->remedy);
    g_free(note);
}

static double get_share(const Survey *survey, int64_t weight)
{
    return (double)weight / (double)MAX(hl_snapshot_get_total(survey->snapshot), 1);
}

static void add_note(Survey *survey, const char *kind, double share, const char *title,
                     const char *cause, const char *remedy)
{
    HlNote note = {sizeof note, kind, g_strdup(title), g_strdup(cause), g_strdup(remedy), share};
    g_ptr_array_add(survey->notes, g_memdup2(&note, sizeof note));
}

static HlNote *find_note(const Survey *survey, const char *kind)
{
    for (guint i = 0; i < survey->notes->len; i++) {
        if (g_str_equal(((HlNote *)survey->notes->pdata[i])->kind, kind))
            return survey->notes->pdata[i];
    }
    return NULL;
}

static void sum_functions(Survey *survey, uint32_t n_modules)
{
    const HlSnapshot *snapshot = survey->snapshot;
    for (HlModuleId id = 0; id <= n_modules; id++)
        survey->modules[id].module = id;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        const HlFunction *function = hl_snapshot_get_function(snapshot, id);
        int64_t total = hl_snapshot_get_function_total(snapshot, id);
        survey->cut += function->flags & HL_FUNCTION_CUT ? total : 0;
        survey->no_stack += function->flags & HL_FUNCTION_NO_STACK ? total : 0;
        if (function->flags & HL_FUNCTION_UNNAMED) {
            Unnamed *unnamed = &survey->modules[MIN(function->module, n_modules)];
            unnamed->self += hl_snapshot_get_function_self(snapshot, id);
            unnamed->is_on_stacks |= total > 0;
        }
    }
}

/* A mismatch before a damaged file; NULL if every place just lacked the file. */
static const HlPlace *find_telling_place(const HlSymbols *symbols, HlModuleId module)
{
    uint32_t count = 0;
    const HlPlace *places = hl_symbols_get_places(symbols, module, &count);
    const HlPlace *telling = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (places[i].outcome == HL_PLACE_MISMATCH)
            return &places[i];
        if (places[i].outcome == HL_PLACE_UNUSABLE && !telling)
            telling = &places[i];
    }
    return telling;
}

static char *explain_search(const HlSymbols *symbols, HlModuleId module)
{
    uint32_t count = 0;
    hl_symbols_get_places(symbols, module, &count);
    const HlPlace *telling = find_telling_place(symbols, module);
    if (telling && telling->reason)
        /* Translators: a file's path, then a sentence on why it was not used. */
        return g_strdup_printf(_("%s was not used. %s"), telling->place, telling->reason);
    if (telling && telling->outcome == HL_PLACE_MISMATCH)
        return g_strdup_printf(_("%s belongs to another build."), telling->place);
    const HlModule *row = hl_profile_get_module(hl_symbols_get_profile(symbols), module);
    if (count == 0)
        return g_strdup_printf(_("The trace holds no names for %s."), row->path);
    return g_strdup_printf(_("%s was not found, nor a copy of it."),
                           row->debug_path ? row->debug_path : row->path);
}

static const char *suggest_remedy(const HlProfile *profile, HlModuleId id)
{
    const HlModule *module = hl_profile_get_module(profile, id);
    bool is_perf_map = module->kind == HL_MODULE_JIT && g_str_has_suffix(module->path, ".map");
    HlRuntime runtime = is_perf_map ? hl_profile_find_runtime(profile, id) : HL_RUNTIME_NONE;
    if (runtime != HL_RUNTIME_NONE)
        return hl_runtime_advise(runtime);
    /* The kernel and the vdso have no file whose age could show that it is the recorded one. */
    if (module->path[0] == '[' && !module->build_id && module->address_kind != HL_ADDRESS_NONE &&
        module->kind != HL_MODULE_JIT)
        return _("Record with build ids: to a file that is written to its end, or with perf’s "
                 "--buildid-mmap.");
    if (is_perf_map)
        return _(
            "Have the runtime write this file: node --perf-basic-prof, DOTNET_PerfMapEnabled=1, "
            "or java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit.");
    if (module->address_kind == HL_ADDRESS_NONE && module->kind != HL_MODULE_JIT)
        return _("Record again where it has its symbols. This trace has no addresses to look up.");
    if (module->debug_id)
        return _("Put its PDB beside the trace or in a symbol folder, or allow a symbol server.");
    return _("Put the recorded binary or its debug file beside the trace, or record again.");
}

static const char *suggest_more_symbols(const HlProfile *profile, HlModuleId id)
{
    const HlModule *module = hl_profile_get_module(profile, id);
    if (module->kind == HL_MODULE_JIT)
        return suggest_remedy(profile, id);
    if (g_pattern_match_simple("lib*clr*.so", module->name))
        return _("It is a part of .NET, whose symbols the tool dotnet-symbol fetches.");
    return _("Install its debug symbols, or build it with -g and do not strip it.");
}

static void note_module(Survey *survey, const Unnamed *unnamed, HlSymbolState state)
{
    const HlSymbols *symbols = survey->snapshot->symbols;
    const HlModule *module =
        hl_profile_get_module(hl_symbols_get_profile(symbols), unnamed->module);
    const char *name = module->name;
    double share = get_share(survey, unnamed->self);
    if (state == HL_SYMBOLS_LOADED) {
        g_autofree char *title = g_strdup_printf(_("Few symbols for %s"), name);
        const HlPlace *telling = find_telling_place(symbols, unnamed->module);
        g_autofree char *refusal = telling && telling->outcome == HL_PLACE_MISMATCH
                                       ? explain_search(symbols, unnamed->module)
                                       : NULL;
        add_note(survey, refusal ? "mismatched-symbols" : "partial-symbols", share, title,
                 refusal ? refusal : _("Some of its code has no name, as in a stripped binary."),
                 suggest_more_symbols(hl_symbols_get_profile(symbols), unnamed->module));
        return;
    }
    bool differs = state == HL_SYMBOLS_MISMATCH;
    g_autofree char *title = g_strdup_printf(
        differs ? _("%s is not the build that was recorded") : _("No symbols for %s"), name);
    g_autofree char *cause = explain_search(symbols, unnamed->module);
    add_note(survey, differs ? "mismatched-symbols" : "missing-symbols", share, title, cause,
             suggest_remedy(hl_symbols_get_profile(symbols), unnamed->module));
}

static int compare_unnamed(const void *a, const void *b, void *unused)
{
    return HL_COMPARE(((const Unnamed *)b)->self, ((const Unnamed *)a)->self);
}

static void note_modules(Survey *survey, uint32_t n_modules)
{
    const HlSymbols *symbols = survey->snapshot->symbols;
    uint32_t n_missing = 0;
    int64_t rest = 0;
    g_qsort_with_data(survey->modules, (int)n_modules, sizeof(Unnamed), compare_unnamed, NULL);
    for (const Unnamed *unnamed = survey->modules; unnamed < survey->modules + n_modules;
         unnamed++) {
        HlSymbolState state = hl_symbols_get_state(symbols, unnamed->module);
        if (!unnamed->is_on_stacks || state == HL_SYMBOLS_PENDING ||
            (state == HL_SYMBOLS_LOADED && get_share(survey, unnamed->self) < NOTABLE_SHARE))
            continue;
        if (state == HL_SYMBOLS_MISSING && ++n_missing > MAX_MODULE_NOTES)
            rest += unnamed->self;
        else
            note_module(survey, unnamed, state);
    }
    if (n_missing > MAX_MODULE_NOTES) {
        uint32_t more = n_missing - MAX_MODULE_NOTES;
        g_autofree char *title =
            g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "No symbols for %u more module",
                                        "No symbols for %u more modules", more),
                            more);
        add_note(survey, "missing-symbols", get_share(survey, rest), title,
                 _("The time in each is shown as one function."), NULL);
    }
}

/* Also where the module has names, since its lines and inlined functions may be missing. */
static void note_failed_downloads(Survey *survey)
{
    const HlSymbols *symbols = survey->snapshot->symbols;
    g_autoptr(GArray) modules = hl_snapshot_rank_modules(survey->snapshot);
    const char *first = NULL;
    guint count = 0;
    for (guint i = 0; i < modules->len; i++) {
        const HlFindings *findings =
            hl_symbols_get_findings(symbols, g_array_index(modules, HlRankedModule, i).id);
        if (findings && findings->download_failure && findings->wanted_stores && count++ == 0)
            first = findings->download_failure;
    }
    g_autofree char *title =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "The symbols of %u module were not downloaded",
                                    "The symbols of %u modules were not downloaded", count),
                        count);
    if (first)
        add_note(survey, "failed-download", 0, title, first,
                 _("Check the server and the network, then open the trace again."));
}

const char *hl_profile_advise_on_no_samples(const HlProfile *profile)
{
    const HlNote *own = hl_profile_find_note(profile, "no-samples");
    if (own && own->remedy)
        return own->remedy;
    if (hl_profile_get_metric(profile, hl_profile_get_default_metric(profile))->count > 0)
        return _("Pick another metric.");
    if (hl_profile_has_event_log(profile))
        return _("It has events, which the view Events lists.");
    if (hl_profile_count_markers(profile) > 0)
        return _("It has markers, which the view Markers lists.");
    if (hl_profile_count_counters(profile) > 0)
        return _("It has counters, which the timeline shows.");
    return _("Record a program that is busy for at least a second. If it waits or hangs, record "
             "its waits (--waits).");
}

/* How many random picks the kept samples are. It is 0 where each event was recorded, as with
 * allocations and tracepoints, and where a row may stand for many. */
static uint32_t count_random_samples(const HlSnapshot *snapshot)
{
    const HlMetric *metric = hl_snapshot_get_metric(snapshot);
    uint32_t count = hl_snapshot_get_samples(snapshot)->count;
    if (metric->count == 0 || metric->has_spans ||
        g_str_has_prefix(metric->name, HL_EVENT_METRIC_PREFIX) ||
        hl_profile_get_duration(hl_snapshot_get_profile(snapshot)) == 0)
        return 0;
    int64_t mean = metric->total_weight / metric->count;
    bool is_uniform = hl_find_uniform_weight(metric->weight, metric->count) > 0;
    if (metric->unit == HL_UNIT_NANOSECONDS)
        return (is_uniform && metric->count > 1) ||
                       (metric->is_cpu_time && mean <= LONGEST_PERIOD_NS)
                   ? count
                   : 0;
    if (metric->unit == HL_UNIT_COUNT && g_str_equal(metric->name, "samples"))
        return is_uniform && mean == 1 ? count : 0;
    return metric->unit == HL_UNIT_COUNT && (metric->is_cpu_time || mean > 1) ? count : 0;
}

static void note_samples(Survey *survey, int64_t unmapped)
{
    const HlSnapshot *snapshot = survey->snapshot;
    if (get_share(survey, unmapped) >= NOTABLE_SHARE)
        add_note(survey, "unknown-code", get_share(survey, unmapped),
                 _("Samples outside any module"),
                 _("The trace does not say what code lay at their addresses."),
                 _("Start the recorder before the program, so that it sees each module load."));
    HlNote *own = find_note(survey, "cut-stacks"); /* the importer knows the cause and the remedy */
    if (own)
        own->share = get_share(survey, survey->cut);
    else if (survey->cut > 0)
        add_note(survey, "cut-stacks", get_share(survey, survey->cut), _("Stacks cut short"),
                 _("These stacks lost their outermost callers, whose totals are too low. They hang "
                   "under “[cut stack]”."),
                 _("Record with a higher limit on the depth of stacks."));
    if (survey->no_stack > 0 && !find_note(survey, "no-stacks"))
        add_note(survey, "no-stacks", get_share(survey, survey->no_stack),
                 _("Samples without a stack"), _("They count in the total, under “[no stack]”."),
                 _("Record with stacks."));

    uint32_t count = count_random_samples(snapshot);
    if (hl_snapshot_get_metric(snapshot)->count == 0 && !find_note(survey, "no-samples")) {
        add_note(survey, "no-samples", 0, _("No samples"),
                 _("The trace holds no samples of this kind."),
                 hl_profile_advise_on_no_samples(hl_snapshot_get_profile(snapshot)));
    } else if (count > 0 && count < FEW_SAMPLES) {
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "With %u sample, the shares are mostly chance.",
                        "With %u samples, the shares are mostly chance.", count),
            count);
        add_note(survey, "few-samples", 0, _("Too few samples"), cause,
                 _("Record for longer or at a higher rate, or filter less."));
    }
}

static void note_hidden_callers(Survey *survey)
{
    const HlSnapshot *snapshot = survey->snapshot;
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autofree bool *is_frameless = g_new(bool, hl_profile_count_frames(profile) + 1);
    bool has_any = false;
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++)
        has_any |= is_frameless[id] = hl_symbols_is_frameless(snapshot->symbols, id);

    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    g_autofree int64_t *weights =
        g_new0(int64_t, hl_symbols_count_functions(snapshot->symbols) + 1);
    HlFunctionId worst = 0;
    int64_t sum = 0;
    for (uint32_t i = 0; i < samples->count && has_any; i++) {
        __builtin_prefetch(&stacks[samples->stack[MIN(i + HL_LOOK_AHEAD, samples->count - 1)]]);
        HlFrameId frame = stacks[samples->stack[i]].frame;
        if (!is_frameless[frame])
            continue;
        HlFunctionId function =
            hl_symbols_get_chain(snapshot->symbols, frame, &(uint32_t){0})->function;
        weights[function] += samples->weight[i];
        worst = weights[function] > weights[worst] ? function : worst;
        sum += samples->weight[i];
    }
    /* Every function is without its frame for an instruction or two, which misleads nobody. */
    if ((double)weights[worst] < NOTABLE_SHARE * (double)MAX(samples->total_weight, 1))
        return;
    const char *name = hl_snapshot_get_function(snapshot, worst)->label;
    g_autofree char *cause = g_strdup_printf(
        _("These samples were taken in code that has no frame of its own, most of all in %s (%s). "
          "Their stacks skip the function that called it."),
        name, hl_format_share(weights[worst], samples->total_weight).text);
    add_note(survey, "hidden-callers", (double)sum / (double)samples->total_weight,
             _("Some callers are hidden"), cause,
             _("Record with --call-graph dwarf, or build with -fno-omit-frame-pointer "
               "-mno-omit-leaf-frame-pointer. GCC may leave a leaf’s frame out even so."));
}

static const HlSymbols *find_symbols(const HlComparison *comparison, const HlProfile *profile)
{
    const GPtrArray *sides[] = {comparison->before, comparison->after};
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        for (guint i = 0; sides[side] && i < sides[side]->len; i++) {
            if (hl_symbols_get_profile(sides[side]->pdata[i]) == profile)
                return sides[side]->pdata[i];
        }
    }
    return NULL;
}

/* Whether both have the very same binary under this name, and have found as much of it. */
static bool are_named_alike(const HlSymbols *const both[2], const char *module_name)
{
    const char *build_ids[2] = {NULL};
    HlSymbolState states[2] = {0};
    for (int i = 0; i < 2 && both[i]; i++) {
        const HlProfile *profile = hl_symbols_get_profile(both[i]);
        for (HlModuleId id = 0; !build_ids[i] && id < hl_profile_count_modules(profile); id++) {
            const HlModule *module = hl_profile_get_module(profile, id);
            build_ids[i] = g_strcmp0(module->name, module_name) == 0 ? module->build_id : NULL;
            states[i] = hl_symbols_get_state(both[i], id);
        }
    }
    return build_ids[0] && g_strcmp0(build_ids[0], build_ids[1]) == 0 && states[0] == states[1];
}

static double get_unnamed_share(const HlSnapshot *run, const HlSymbols *const both[2])
{
    int64_t weight = 0;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(run->symbols); id++) {
        const HlFunction *function = hl_snapshot_get_function(run, id);
        int64_t self = hl_snapshot_get_function_self(run, id);
        if (self > 0 && (function->flags & HL_FUNCTION_UNNAMED) &&
            !are_named_alike(both, function->module_name))
            weight += self;
    }
    return (double)weight / (double)MAX(hl_snapshot_get_total(run), 1);
}

static void note_run(Survey *survey, const HlRun *run)
{
    bool is_own = run->profile == hl_snapshot_get_profile(survey->snapshot);
    g_autofree char *name =
        is_own ? hl_comparison_describe_baseline(survey->snapshot->query.comparison)
               : hl_profile_dup_name(run->profile);
    const HlSymbols *both[] = {survey->snapshot->query.symbols,
                               find_symbols(survey->snapshot->query.comparison, run->profile)};
    if (hl_snapshot_get_total(run->weights) == 0) {
        g_autofree char *title = g_strdup_printf(_("Nothing to compare in %s"), name);
        add_note(survey, "empty-run", 0, title,
                 _("It has no samples, or the filter keeps none of them."),
                 _("Steps find processes and threads there by name, and keep the same times."));
    } else if (!is_own && get_unnamed_share(run->weights, both) >=
                              get_unnamed_share(survey->snapshot, both) + NOTABLE_SHARE) {
        g_autofree char *title = g_strdup_printf(_("Names are missing in %s"), name);
        add_note(survey, "unnamed-run", get_unnamed_share(run->weights, both), title,
                 _("Code without names matches no function, so changes show where there are none. "
                   "Its binaries may have been rebuilt since."),
                 _("Save each run as a .hotloupe file before rebuilding."));
    }
    for (uint32_t i = 0; !is_own && i < hl_profile_count_notes(run->profile); i++) {
        const HlNote *note = hl_profile_get_note(run->profile, i);
        g_autofree char *title = g_strjoin(": ", name, note->title, NULL);
        add_note(survey, note->kind, note->share, title, note->cause, note->remedy);
    }
}

static void note_uncounted(Survey *survey)
{
    g_autofree char *name = hl_profile_dup_name(hl_snapshot_find_uncounted_run(survey->snapshot));
    g_autofree char *cause = g_strdup_printf(_("%s holds sums of weights, but not how many samples "
                                               "they are. So hardly any change can be "
                                               "told from noise."),
                                             name);
    add_note(survey, "uncounted-run", 0, _("The noise is unknown"), cause,
             _("Compare the traces themselves, or .hotloupe files, or several runs of each."));
}

/* An interpreter's own functions say little about the program that it runs. */
static void note_interpreters(Survey *survey)
{
    const HlSnapshot *snapshot = survey->snapshot;
    bool has_scripts = hl_profile_has_python_scripts(hl_snapshot_get_profile(snapshot));
    int64_t in_python = 0;
    int64_t in_java = 0;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        const HlFunction *function = hl_snapshot_get_function(snapshot, id);
        if (!has_scripts && g_str_equal(function->name, "_PyEval_EvalFrameDefault"))
            in_python += hl_snapshot_get_function_total(snapshot, id);
        else if (function->category == HL_CATEGORY_RUNTIME &&
                 g_str_equal(function->name, "Interpreter"))
            in_java += hl_snapshot_get_function_self(snapshot, id);
    }
    if (get_share(survey, in_python) >= NOTABLE_SHARE)
        add_note(survey, "interpreter", get_share(survey, in_python),
                 _("Python’s functions have no names"),
                 _("The stacks show the interpreter, but not the program that it runs."),
                 hl_runtime_advise(HL_RUNTIME_PYTHON));
    if (get_share(survey, in_java) >= NOTABLE_SHARE)
        add_note(survey, "interpreter", get_share(survey, in_java),
                 _("Interpreted Java methods have no names"),
                 _("Java names a method for perf only once it has compiled it."),
                 _("Let Hotloupe start the program, or record with Java Flight Recorder: "
                   "hotloupe-cli record --recorder jfr."));
}

GPtrArray *hl_snapshot_list_notes(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    uint32_t n_modules = hl_profile_count_modules(profile);
    g_autofree Unnamed *modules = g_new0(Unnamed, n_modules + 1);
    Survey survey = {snapshot, g_ptr_array_new_with_free_func(note_free), modules};
    for (uint32_t i = 0; i < hl_profile_count_notes(profile); i++) {
        const HlNote *note = hl_profile_get_note(profile, i);
        add_note(&survey, note->kind, note->share, note->title, note->cause, note->remedy);
    }
    sum_functions(&survey, n_modules);
    note_failed_downloads(&survey);
    note_modules(&survey, n_modules);
    note_samples(&survey, modules[n_modules].self);
    note_hidden_callers(&survey);
    note_interpreters(&survey);
    const HlSides *sides = hl_snapshot_get_sides(snapshot);
    for (guint i = 1; sides && i < sides->runs->len; i++)
        note_run(&survey, &g_array_index(sides->runs, HlRun, i));
    if (sides && sides->runs->len > 2 && sides->runs->len < HL_ENOUGH_RUNS)
        add_note(&survey, "few-runs", 0, _("Few runs"),
                 _("So few show only roughly how runs vary. A change that all functions share is "
                   "significant only if it is more than twofold."),
                 _("Compare six or more in all."));
    if (hl_snapshot_find_uncounted_run(snapshot))
        note_uncounted(&survey);
    return survey.notes;
}

int64_t hl_snapshot_sum_sound_weight(const HlSnapshot *snapshot)
{
    const HlTree *tree = snapshot->shape->tree;
    int64_t sound = 0;
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        if (!(hl_snapshot_get_function(snapshot, id)->flags &
              ~(HL_FUNCTION_INLINED | HL_FUNCTION_GROUP)))
            sound += hl_snapshot_get_function_self(snapshot, id);
    }
    /* That counted the named leaves of cut stacks too. */
    for (HlNodeId root = HL_ROOT + 1; root < tree->count; root = tree->end[root]) {
        bool is_cut =
            hl_snapshot_get_function(snapshot, tree->function[root])->flags & HL_FUNCTION_CUT;
        for (HlNodeId node = root; is_cut && node < tree->end[root]; node++) {
            int64_t self = hl_snapshot_get_node_self(snapshot, node);
            if (self > 0 && !(hl_snapshot_get_function(snapshot, tree->function[node])->flags &
                              ~(HL_FUNCTION_INLINED | HL_FUNCTION_GROUP)))
                sound -= self;
        }
    }
    return sound;
}

char *hl_note_dup_code(const HlNote *note)
{
    return note->share > 0 ? g_strdup_printf("%s (%d%%)", note->kind, (int)ceil(note->share * 100))
                           : g_strdup(note->kind);
}

char *hl_snapshot_describe_export_losses(const HlSnapshot *snapshot, const HlExporter *exporter)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autoptr(GString) names = g_string_new(NULL);
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        if (id != snapshot->query.metric && metric->count > 0 &&
            !(exporter->flags & HL_EXPORTS_ALL_METRICS))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", metric->name);
    }
    g_autoptr(GString) titles = g_string_new(NULL);
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(snapshot);
    for (guint i = 0; i < notes->len && !(exporter->flags & HL_EXPORTS_NOTES); i++)
        g_string_append_printf(titles, "%s%s", i ? "; " : "", ((HlNote *)notes->pdata[i])->title);

    g_autoptr(GString) text = g_string_new(NULL);
    if (names->len > 0)
        g_string_append_printf(text, _("The export leaves out the other metrics: %s."), names->str);
    g_string_append(text, names->len > 0 && titles->len > 0 ? " " : "");
    if (titles->len > 0)
        g_string_append_printf(text, _("The export leaves out the notes on its data: %s."),
                               titles->str);
    if (hl_snapshot_get_metric(snapshot)->labels && !(exporter->flags & HL_EXPORTS_LABELS))
        g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "",
                               _("The export leaves out the labels of its samples."));
    return text->len > 0 ? g_strjoin(" ", text->str, _("A .hotloupe file keeps everything."), NULL)
                         : NULL;
}
