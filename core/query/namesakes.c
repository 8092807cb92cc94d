/* See namesakes.h. */
#include "query/namesakes.h"

#include "base/base.h"

#include <math.h>

enum {
    MOST_CHOICES = 1 << 20, /* that one alignment weighs up */
};

typedef HlCandidateFunction Candidate;

/* Those of one side that are in one file, in order. */
typedef struct {
    Candidate **items;
    guint count;
} Run;

static void join(Candidate *a, Candidate *b)
{
    a->partner = b->id;
    b->partner = a->id;
}

static int compare_lines(const Candidate *a, const Candidate *b)
{
    return a->line != b->line ? HL_COMPARE(a->line, b->line) : HL_COMPARE(a->column, b->column);
}

/* --- Within one file --- */

/* In one build, the places tell. After an edit they cannot, so the pairs are those that show the
 * least change, and the places only break ties. */
static double rate_pair(const Candidate *a, const Candidate *b)
{
    double distance = fabs((double)a->line - (double)b->line) +
                      fmin(fabs((double)a->column - b->column), 999) / 1000;
    bool is_same_build = a->build_id && g_strcmp0(a->build_id, b->build_id) == 0;
    return (is_same_build ? 0 : fmin(a->weight, b->weight)) + 0.001 / (1 + distance);
}

/* Gives each of `few` a partner among `many`, keeping the order of both. `best` has, for the last
 * ones of `few` from `i` on, the highest rating if `skipped` of `many` were passed over before. */
static void align(Run few, Run many)
{
    size_t width = many.count - few.count + 1;
    width = width * few.count > MOST_CHOICES ? 1 : width;
    g_autofree double *best = g_new0(double, (few.count + 1) * width);
    for (size_t i = few.count; i-- > 0;) {
        for (size_t skipped = width; skipped-- > 0;) {
            double *here = &best[i * width + skipped];
            *here = rate_pair(few.items[i], many.items[i + skipped]) + here[width];
            *here = skipped + 1 < width ? fmax(*here, here[1]) : *here;
        }
    }
    for (size_t i = 0, skipped = 0; i < few.count; i++) {
        while (skipped + 1 < width && best[i * width + skipped + 1] >= best[i * width + skipped])
            skipped++;
        join(few.items[i], many.items[i + skipped]);
    }
}

static bool have_moved_together(Run ours, Run theirs)
{
    bool have = ours.count == theirs.count;
    for (guint i = 1; have && i < ours.count; i++)
        have = ours.items[i]->line - ours.items[0]->line ==
               theirs.items[i]->line - theirs.items[0]->line;
    return have;
}

static void pair_equal_places(Run ours, Run theirs)
{
    for (guint i = 0; i < ours.count; i++)
        ours.items[i]->cannot_move = true;
    for (guint i = 0, k = 0; i < ours.count && k < theirs.count;) {
        int order = compare_lines(ours.items[i], theirs.items[k]);
        if (order == 0)
            join(ours.items[i], theirs.items[k]);
        i += order <= 0;
        k += order >= 0;
    }
}

static void pair_runs(Run ours, Run theirs)
{
    if (ours.count == 0 || theirs.count == 0)
        return;
    /* Some profilers put the line that was running into the name, and then a run has just some. */
    if (ours.items[0]->has_place_in_name && theirs.items[0]->has_place_in_name &&
        (ours.items[0]->cannot_move || !have_moved_together(ours, theirs)))
        pair_equal_places(ours, theirs);
    else if (ours.count <= theirs.count)
        align(ours, theirs);
    else
        align(theirs, ours);
}

/* --- By file --- */

/* `n_parts` is how much of a path must be equal, or 0 for all of it. */
static const char *get_file_key(const Candidate *candidate, int n_parts)
{
    return n_parts ? hl_path_get_last_parts(candidate->file, n_parts) : candidate->file;
}

static int compare_places(const void *left, const void *right, void *n_parts)
{
    const Candidate *a = *(Candidate *const *)left;
    const Candidate *b = *(Candidate *const *)right;
    int by_file = strcmp(get_file_key(a, *(int *)n_parts), get_file_key(b, *(int *)n_parts));
    int by_line = compare_lines(a, b);
    return by_file ? by_file : by_line ? by_line : HL_COMPARE(b->weight, a->weight);
}

static Run take_run(GPtrArray *side, guint *next, const char *file, int n_parts)
{
    Run run = {(Candidate **)side->pdata + *next};
    while (*next < side->len && g_str_equal(get_file_key(side->pdata[*next], n_parts), file))
        ++*next, run.count++;
    return run;
}

static void drop_paired(GPtrArray *side)
{
    guint count = 0;
    for (guint i = 0; i < side->len; i++) {
        if (((Candidate *)side->pdata[i])->partner == HL_NONE)
            side->pdata[count++] = side->pdata[i];
    }
    g_ptr_array_set_size(side, (int)count);
}

static void pair_by_file(GPtrArray *ours, GPtrArray *theirs, int n_parts)
{
    g_ptr_array_sort_with_data(ours, compare_places, &n_parts);
    g_ptr_array_sort_with_data(theirs, compare_places, &n_parts);
    for (guint i = 0, k = 0; i < ours->len && k < theirs->len;) {
        const char *own = get_file_key(ours->pdata[i], n_parts);
        const char *other = get_file_key(theirs->pdata[k], n_parts);
        const char *file = strcmp(own, other) < 0 ? own : other;
        Run own_run = take_run(ours, &i, file, n_parts);
        pair_runs(own_run, take_run(theirs, &k, file, n_parts));
    }
    drop_paired(ours);
    drop_paired(theirs);
}

void hl_pair_namesakes(GPtrArray *ours, GPtrArray *theirs)
{
    /* With one function on our side, all of theirs that have no namesakes in their own module are
     * that one: they differ only in modules that we lack. */
    bool are_plain = ours->len == 1;
    for (guint k = 0; k < theirs->len; k++)
        are_plain &= !((Candidate *)theirs->pdata[k])->has_namesakes &&
                     !((Candidate *)theirs->pdata[k])->has_place_in_name;
    for (guint k = 0; are_plain && k < theirs->len; k++)
        join(ours->pdata[0], theirs->pdata[k]);
    if (are_plain)
        return;

    /* Two runs may have been built in different folders. */
    static const int path_rules[] = {0, 2, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(path_rules); i++)
        pair_by_file(ours, theirs, path_rules[i]);
    if (ours->len == 0 || ours->len != theirs->len)
        return;
    const Candidate *own = ours->pdata[0];
    const Candidate *other = theirs->pdata[0];
    bool has_moved = ours->len == 1 && !(own->has_place_in_name && other->has_place_in_name);
    if (has_moved || !*own->file != !*other->file)
        align((Run){(Candidate **)ours->pdata, ours->len},
              (Run){(Candidate **)theirs->pdata, theirs->len});
}
