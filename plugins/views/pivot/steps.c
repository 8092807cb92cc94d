/* The filter steps that keep one row's samples. A module's or a category's own pattern can match
 * more than its row holds, and then the row's functions are listed in its place. */
#include "pivot.h"

#include <glib/gi18n-lib.h>

enum {
    MOST_REGEX_BYTES = 8000, /* well within what the library compiles */
};

static void add_pattern(HlSteps *steps, HlStepKind kind, char *pattern, const char *verb,
                        const char *name)
{
    g_autofree char *label = g_strjoin(" ", verb, name, NULL);
    hl_steps_add(steps, &(HlStep){sizeof(HlStep), kind, .pattern = pattern, .label = label});
    g_free(pattern);
}

static uint32_t count_functions(const Pivot *pivot)
{
    return hl_symbols_count_functions(hl_snapshot_get_symbols(pivot->snapshot));
}

static int compare_modules(const void *left, const void *right, void *snapshot)
{
    HlModuleId a = hl_snapshot_get_function(snapshot, *(const HlFunctionId *)left)->module;
    HlModuleId b = hl_snapshot_get_function(snapshot, *(const HlFunctionId *)right)->module;
    return (a > b) - (a < b);
}

/* A few patterns for each module match far sooner than one for each function. */
static char *spell_functions(const Pivot *pivot, GArray *functions)
{
    g_array_sort_with_data(functions, compare_modules, pivot->snapshot);
    GString *text = g_string_new(NULL);
    gsize start = 0;
    HlModuleId module = HL_NONE;
    for (guint i = 0; i < functions->len; i++) {
        const HlFunction *function =
            hl_snapshot_get_function(pivot->snapshot, g_array_index(functions, HlFunctionId, i));
        if (i == 0 || function->module != module || text->len - start > MOST_REGEX_BYTES) {
            module = function->module;
            g_autofree char *prefix =
                module == HL_NONE ? g_strdup("@^") : hl_pattern_for_module(pivot->profile, module);
            start = text->len;
            g_string_append_printf(text, "%s%s(?-i)[?]?(?:", i ? ")$;" : "", prefix);
        } else {
            g_string_append_c(text, '|');
        }
        g_autoptr(GString) literal = g_string_new(NULL);
        g_autofree char *escaped = g_regex_escape_string(function->unique_name, -1);
        g_string_replace(g_string_assign(literal, escaped), ";", "\\x3b", 0);
        g_string_append(text, literal->str);
    }
    return g_string_free(g_string_append(text, ")$"), FALSE);
}

static char *spell_members(const Pivot *pivot, const Key *key, uint32_t value)
{
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    for (HlFunctionId id = 0; id < count_functions(pivot); id++) {
        if (key->values[id] == value)
            g_array_append_val(functions, id);
    }
    return spell_functions(pivot, functions);
}

/* Patterns ignore a module's ending and its case, so "app" is both app.exe and app.dll. */
static bool has_lookalike(const HlProfile *profile, HlModuleId module)
{
    g_autofree char *own = hl_pattern_for_module(profile, module);
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        g_autofree char *other = hl_pattern_for_module(profile, id);
        if (hl_profile_get_module(profile, id)->name !=
                hl_profile_get_module(profile, module)->name &&
            g_ascii_strcasecmp(own, other) == 0)
            return true;
    }
    return false;
}

/* A category's pattern also matches by the category of a function's module. */
static bool has_guests(const Pivot *pivot, HlCategoryId category)
{
    for (HlFunctionId id = 0; id < count_functions(pivot); id++) {
        const HlFunction *function = hl_snapshot_get_function(pivot->snapshot, id);
        if (function->category != category && function->module != HL_NONE &&
            hl_profile_get_module(pivot->profile, function->module)->category == category)
            return true;
    }
    return false;
}

/* After its path is focused, a frame's self part is the stacks of one frame. Under direct recursion
 * no pattern tells those from the deeper ones. */
static bool add_stack_steps(const Pivot *pivot, const Row *row, HlSteps *steps)
{
    const HlTree *tree = hl_snapshot_get_tree(pivot->snapshot);
    HlNodeId node = row->value;
    const char *name = hl_snapshot_get_function(pivot->snapshot, tree->function[node])->label;
    add_pattern(steps, HL_STEP_FOCUS_PATH, hl_pattern_for_path(pivot->snapshot, node),
                _("Focus Path"), name);
    g_autoptr(GArray) callees = g_array_new(FALSE, FALSE, sizeof(HlFunctionId));
    for (HlNodeId child = node + 1; row->is_self && child < tree->end[node];
         child = tree->end[child]) {
        if (tree->function[child] != tree->function[node])
            g_array_append_val(callees, tree->function[child]);
        else if (hl_snapshot_get_node_total(pivot->snapshot, child) > 0)
            return false;
    }
    if (callees->len > 0)
        add_pattern(steps, HL_STEP_EXCLUDE, spell_functions(pivot, callees),
                    _("Exclude Callees of"), name);
    return true;
}

static void add_running_step(const Pivot *pivot, const Key *key, uint32_t value, HlSteps *steps)
{
    const HlProfile *profile = pivot->profile;
    HlModuleId module = module_from_value(value);
    char *pattern = NULL;
    const char *name = NULL;
    if (key->kind == KEY_FUNCTION) {
        pattern = hl_pattern_for_function(pivot->snapshot, value);
        name = hl_snapshot_get_function(pivot->snapshot, value)->label;
    } else if (key->kind == KEY_FILE) {
        pattern = hl_pattern_for_file(value ? key->texts->pdata[value] : "");
        name = value ? key->texts->pdata[value] : _("no file");
    } else if (key->kind == KEY_CATEGORY) {
        pattern = has_guests(pivot, value) ? NULL : hl_pattern_for_category(profile, value);
        name = hl_profile_get_category_name(profile, value);
    } else {
        pattern = module == HL_NONE || has_lookalike(profile, module)
                      ? NULL
                      : hl_pattern_for_module(profile, module);
        name = module == HL_NONE ? _("no module") : hl_profile_get_module(profile, module)->name;
    }
    add_pattern(steps, HL_STEP_SELF, pattern ? pattern : spell_members(pivot, key, value),
                _("Self in"), name);
}

static void add_label_step(const Key *key, uint32_t value, HlSteps *steps)
{
    g_autofree char *pattern = g_strjoin("=", key->field, key->texts->pdata[value], NULL);
    hl_steps_add(steps,
                 &(HlStep){sizeof(HlStep), HL_STEP_LABEL, .hides = value == 0, .pattern = pattern});
}

bool level_list_steps(const Level *level, const Row *row, HlSteps *steps)
{
    static const HlStepKind by_id[] = {[KEY_PROCESS] = HL_STEP_PROCESSES,
                                       [KEY_THREAD] = HL_STEP_THREADS,
                                       [KEY_CPU] = HL_STEP_CPUS};
    const Pivot *pivot = level->pivot;
    for (guint i = 0; i <= level->key; i++) {
        const Key *key = &pivot->keys[i];
        const Row *part = level_get_part(level, row, i);
        if (key->kind <= KEY_THREAD && part->value == HL_NONE)
            return false;
        if (key->kind <= KEY_CPU)
            hl_steps_add(steps, &(HlStep){sizeof(HlStep), by_id[key->kind], .n_ids = 1,
                                          .ids = &part->value});
        else if (key->kind == KEY_LABEL)
            add_label_step(key, part->value, steps);
        else if (pivot->source != SOURCE_SAMPLES ||
                 (key->kind == KEY_STACK && !add_stack_steps(pivot, part, steps)))
            return false;
        else if (key->kind != KEY_STACK)
            add_running_step(pivot, key, part->value, steps);
    }
    return true;
}
