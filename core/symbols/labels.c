/* See labels.h. Functions of one module that would look alike each get the least that tells them
 * from the rest. Then those that look like one of another module get the name of their own. */
#include "symbols/labels.h"

#include "symbols/short-names.h"

#include <hotloupe/format.h>
#include <hotloupe/parallel.h>

enum {
    MOST_ADDED_BYTES = 50, /* by arguments or parameters; longer ones are no help */
    LONGEST_FREE_TEXT = 40,
    STEPS_PER_NAME = 500, /* for choosing a number of threads */
};

typedef enum {
    PLAIN,
    WITH_ARGUMENTS,
    WITH_PARAMETERS,
    WITH_PLACE,
    WITH_HINT,
    N_DETAILS,
} Detail;

struct HlFunctionLabels {
    const HlProfile *profile;
    HlStrings *strings;
    GHashTable *taken; /* a label, by its pointer -> how often it was wanted */
};

typedef struct {
    HlFunction *function;
    uint32_t n_frames;
    bool is_variant;
    const char *plain;
    char *found; /* a label that is still to be kept, or NULL */
} Member;

HlFunctionLabels *hl_function_labels_new(const HlProfile *profile, HlStrings *strings)
{
    return g_memdup2(&(HlFunctionLabels){profile, strings, g_hash_table_new(NULL, NULL)},
                     sizeof(HlFunctionLabels));
}

void hl_function_labels_free(HlFunctionLabels *self)
{
    g_hash_table_unref(self->taken);
    g_free(self);
}

/* Frees the text. */
static const char *keep(const HlFunctionLabels *self, char *text)
{
    const char *kept = hl_strings_add(self->strings, text);
    g_free(text);
    return kept;
}

/* --- Spellings --- */

/* Scopes and the like have names that are no function's, such as "GC(young)". */
static bool is_free_text(const HlFunction *function)
{
    return (function->flags & HL_FUNCTION_UNNAMED) ||
           (!function->module_name && strlen(function->name) <= LONGEST_FREE_TEXT &&
            *function->name != '_' && !strstr(function->name, "::") &&
            !strchr(function->name, '@'));
}

/* The user knows a lambda of their own by its line, and a library's by the function around it. */
static bool goes_by_line(const HlFunction *function, const HlShortName *name)
{
    return name->kind && (function->flags & HL_FUNCTION_MINE) && function->file && function->line;
}

static char *spell(Member *member, HlNameParts parts)
{
    const HlFunction *function = member->function;
    if (is_free_text(function))
        return g_strdup(function->name);
    g_auto(HlShortName) name = hl_short_name_new(function->name, parts);
    member->is_variant = name.is_variant;
    if (!goes_by_line(function, &name))
        return hl_short_name_dup_phrase(&name);
    const char *list = parts == HL_NAME_PARAMETERS ? strchr(name.text, '(') : NULL;
    return g_strdup_printf("%s%s at %s:%u", name.kind, list ? list : "",
                           hl_path_get_last_part(function->file), function->line);
}

static char *spell_with_place(const Member *member)
{
    const HlFunction *function = member->function;
    g_auto(HlShortName) name = hl_short_name_new(function->name, 0);
    if (goes_by_line(function, &name) && function->column)
        return g_strdup_printf("%s:%u", member->plain, function->column);
    if (function->unique_name != function->name) {
        const char *place = function->unique_name + strlen(function->name);
        g_autofree char *known =
            goes_by_line(function, &name)
                ? g_strdup_printf(" (%s:%u)", hl_path_get_last_part(function->file), function->line)
                : NULL;
        return g_strcmp0(place, known) == 0 ? NULL : g_strconcat(member->plain, place, NULL);
    }
    return function->file && function->line && !goes_by_line(function, &name)
               ? g_strdup_printf("%s (%s:%u)", member->plain, hl_path_get_last_part(function->file),
                                 function->line)
               : NULL;
}

static GStrv list_words(const Member *member)
{
    return g_strsplit_set(member->function->name, " ,:<>()[]{}*&'`", -1);
}

/* A word of the members' names -> the only one that has it, or else NULL. */
static GHashTable *index_words(const GPtrArray *members)
{
    GHashTable *owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < members->len; i++) {
        g_auto(GStrv) words = list_words(members->pdata[i]);
        for (char **word = words; *word; word++) {
            void *owner = NULL;
            if (!g_hash_table_lookup_extended(owners, *word, NULL, &owner))
                g_hash_table_insert(owners, g_strdup(*word), **word ? members->pdata[i] : NULL);
            else if (owner && owner != members->pdata[i])
                g_hash_table_insert(owners, g_strdup(*word), NULL);
        }
    }
    return owners;
}

static char *spell_with_hint(const Member *member, GHashTable *owners)
{
    g_auto(GStrv) words = list_words(member);
    for (char **word = words; *word; word++) {
        if (g_hash_table_lookup(owners, *word) == member && strlen(*word) < MOST_ADDED_BYTES)
            return g_strconcat(member->plain, "<…", *word, "…>", NULL);
    }
    return NULL;
}

/* NULL if the member has no such spelling. */
static char *spell_in_detail(Member *member, Detail detail, GHashTable *word_owners)
{
    if (detail == WITH_PLACE)
        return spell_with_place(member);
    if (detail == WITH_HINT)
        return spell_with_hint(member, word_owners);
    char *text = spell(member, detail == WITH_ARGUMENTS ? HL_NAME_ARGUMENTS : HL_NAME_PARAMETERS);
    if (strlen(text) > strlen(member->plain) + MOST_ADDED_BYTES)
        g_clear_pointer(&text, g_free);
    return text;
}

/* --- Within a module --- */

/* Labels those that this much detail tells from all the others that are left, and takes them out.
 */
static void settle(GPtrArray *members, Detail detail)
{
    g_autoptr(GHashTable) word_owners = detail == WITH_HINT ? index_words(members) : NULL;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < members->len; i++) {
        char *text = spell_in_detail(members->pdata[i], detail, word_owners);
        g_ptr_array_add(texts, text);
        if (text)
            g_hash_table_insert(counts, text,
                                GUINT_TO_POINTER(g_hash_table_contains(counts, text) + 1));
    }
    guint n_left = 0;
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        if (texts->pdata[i] && GPOINTER_TO_UINT(g_hash_table_lookup(counts, texts->pdata[i])) == 1)
            member->found = g_strdup(texts->pdata[i]);
        else
            members->pdata[n_left++] = member;
    }
    g_ptr_array_set_size(members, (int)n_left);
}

/* The members come in order of rank. Of `memmove`'s variants, the first stays `memmove`. */
static void tell_apart(void *groups, uint32_t index)
{
    GPtrArray *members = ((GPtrArray *)groups)->pdata[index];
    if (((Member *)members->pdata[0])->is_variant) {
        g_ptr_array_remove_index(members, 0);
        settle(members, WITH_ARGUMENTS);
    }
    for (Detail detail = WITH_ARGUMENTS; detail < N_DETAILS && members->len > 0; detail++) {
        if (detail == WITH_HINT && members->len == 1)
            return; /* any word would do for a hint, so it keeps the plain label */
        settle(members, detail);
    }
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        member->found = g_strdup_printf("%s #%u", member->plain, i + 1);
    }
}

/* --- Among all --- */

static bool is_of_kernel(const HlProfile *profile, const HlFunction *function)
{
    return function->module != HL_NONE &&
           hl_profile_get_module(profile, function->module)->kind == HL_MODULE_KERNEL;
}

/* Who has first claim to a label: the user's, then what is not the kernel's, then the most seen. */
static int compare_ranks(const void *left, const void *right, void *profile)
{
    const Member *a = left;
    const Member *b = right;
    int order =
        HL_COMPARE(b->function->flags & HL_FUNCTION_MINE, a->function->flags & HL_FUNCTION_MINE);
    order =
        order ? order
              : HL_COMPARE(is_of_kernel(profile, a->function), is_of_kernel(profile, b->function));
    return order ? order : HL_COMPARE(b->n_frames, a->n_frames);
}

static int compare_looks(const void *left, const void *right)
{
    const Member *a = *(Member *const *)left;
    const Member *b = *(Member *const *)right;
    return a->plain != b->plain ? HL_COMPARE((uintptr_t)a->plain, (uintptr_t)b->plain)
                                : g_strcmp0(a->function->module_name, b->function->module_name);
}

/* `remark` is added if the label is taken, and may be NULL. */
static const char *claim(HlFunctionLabels *self, const char *label, const char *remark)
{
    if (remark && g_hash_table_contains(self->taken, label))
        label = keep(self, g_strdup_printf("%s (%s)", label, remark));
    for (guint n_before; (n_before = GPOINTER_TO_UINT(g_hash_table_lookup(self->taken, label)));) {
        g_hash_table_insert(self->taken, (void *)label, GUINT_TO_POINTER(n_before + 1));
        label = keep(self, g_strdup_printf("%s #%u", label, n_before + 1));
    }
    g_hash_table_insert(self->taken, (void *)label, GUINT_TO_POINTER(1));
    return label;
}

static void spell_plainly(void *members, HlSlice slice)
{
    for (uint32_t i = slice.first; i < slice.end; i++)
        ((Member *)members)[i].found = spell((Member *)members + i, 0);
}

void hl_function_labels_give(HlFunctionLabels *self, GArray *functions, const uint32_t *n_frames)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Member));
    for (HlFunctionId id = 0; id < functions->len; id++) {
        Member member = {&g_array_index(functions, HlFunction, id), n_frames[id]};
        if (member.n_frames > 0)
            g_array_append_val(all, member);
    }
    hl_run_in_slices(all->len, hl_count_slices(MIN(all->len, 1 << 20) * STEPS_PER_NAME),
                     spell_plainly, all->data);
    for (guint i = 0; i < all->len; i++) {
        Member *member = &g_array_index(all, Member, i);
        member->plain = keep(self, g_steal_pointer(&member->found));
    }
    g_array_sort_with_data(all, compare_ranks, (void *)self->profile);

    g_autoptr(GPtrArray) by_look = g_ptr_array_sized_new(all->len);
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_add(by_look, &g_array_index(all, Member, i));
    g_ptr_array_sort(by_look, compare_looks);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint first = 0, end = 0; first < by_look->len; first = end) {
        while (end < by_look->len &&
               compare_looks(by_look->pdata + first, by_look->pdata + end) == 0)
            end++;
        if (end - first == 1)
            continue;
        g_ptr_array_add(groups, g_ptr_array_sized_new(end - first));
        for (guint i = first; i < end; i++)
            g_ptr_array_add(groups->pdata[groups->len - 1], by_look->pdata[i]);
    }
    hl_run_each(groups->len, tell_apart, groups);

    g_hash_table_remove_all(self->taken);
    for (guint i = 0; i < all->len; i++) {
        const Member *member = &g_array_index(all, Member, i);
        member->function->label =
            claim(self, member->found ? keep(self, member->found) : member->plain,
                  member->function->module_name);
    }
}

const char *hl_function_labels_add_other(HlFunctionLabels *self, const char *wanted)
{
    return claim(self, hl_strings_add(self->strings, wanted), "other run");
}
