/* See text-diff.h. This is the patience method: lines that occur once in each text are anchors, as
 * far as they are in the same order, and the parts between them are matched in turn. Where a part
 * has no such line, it gets the pairs that are most alike in sum. */
#include "compare/text-diff.h"

#include "base/base.h"

enum {
    MOST_CHOICES = 1 << 20, /* that one part weighs up */
    DEEPEST = 32,
    N_WORD_SETS = 4,
};

#define LEAST_LIKENESS 0.4

/* The words of a line, each as one bit. */
typedef struct {
    uint64_t bits[N_WORD_SETS];
} Words;

/* Lines of both texts, from `start` up to `end`. Index 0 is before. */
typedef struct {
    uint32_t start[2];
    uint32_t end[2];
} Part;

typedef struct {
    const GPtrArray *texts[2];
    GArray *pairs;
} Diff;

static const char *get_line(const Diff *self, int side, uint32_t index)
{
    const char *line = self->texts[side]->pdata[index];
    return line + strspn(line, " \t");
}

static bool are_equal(const Diff *self, uint32_t before, uint32_t after)
{
    return g_str_equal(get_line(self, 0, before), get_line(self, 1, after));
}

/* Takes the part's first line of either side, or of both. */
static void take(const Diff *self, Part *part, bool before, bool after)
{
    HlLinePair pair = {before ? ++part->start[0] : 0, after ? ++part->start[1] : 0};
    g_array_append_val(self->pairs, pair);
}

/* --- By likeness --- */

static Words read_words(const char *line)
{
    Words words = {{0}};
    while (*line) {
        uint64_t hash = (uint8_t)*line;
        bool is_word = g_ascii_isalnum(*line) || *line == '_';
        for (line++; is_word && (g_ascii_isalnum(*line) || *line == '_'); line++)
            hash = hash * 31 + (uint8_t)*line;
        uint64_t bit = hl_hash_mix(hash) >> 56;
        words.bits[bit / 64] |= (uint64_t)is_word << bit % 64;
    }
    return words;
}

static double rate(const Words *a, const Words *b)
{
    int shared = 0;
    int all = 0;
    for (int i = 0; i < N_WORD_SETS; i++) {
        shared += __builtin_popcountll(a->bits[i] & b->bits[i]);
        all += __builtin_popcountll(a->bits[i]) + __builtin_popcountll(b->bits[i]);
    }
    return all ? 2.0 * shared / all : 0;
}

double hl_lines_rate_likeness(const char *a, const char *b)
{
    Words words[] = {read_words(a), read_words(b)};
    return rate(&words[0], &words[1]);
}

/* `best` has the highest sum for the lines from `i` and `k` on. */
static void pair_most_alike(const Diff *self, Part *part)
{
    const Part whole = *part;
    size_t height = part->end[0] - part->start[0];
    size_t width = part->end[1] - part->start[1];
    g_autofree Words *words = g_new(Words, width);
    for (size_t k = 0; k < width; k++)
        words[k] = read_words(get_line(self, 1, whole.start[1] + (uint32_t)k));
    g_autofree float *best = g_new0(float, (height + 1) * (width + 1));
    for (size_t i = height; i-- > 0;) {
        uint32_t before = whole.start[0] + (uint32_t)i;
        Words own = read_words(get_line(self, 0, before));
        for (size_t k = width; k-- > 0;) {
            float *here = &best[i * (width + 1) + k];
            double likeness = are_equal(self, before, whole.start[1] + (uint32_t)k)
                                  ? 1.01
                                  : rate(&own, &words[k]);
            *here = MAX(here[1], here[width + 1]);
            if (likeness >= LEAST_LIKENESS)
                *here = MAX(*here, here[width + 2] + (float)likeness);
        }
    }
    while (part->start[0] < part->end[0] && part->start[1] < part->end[1]) {
        const float *here = &best[(part->start[0] - whole.start[0]) * (width + 1) + part->start[1] -
                                  whole.start[1]];
        bool skips_before = *here == here[width + 1];
        bool skips_after = !skips_before && *here == here[1];
        take(self, part, !skips_after, !skips_before);
    }
}

/* One line in the place of one other is an edit of it, however unlike they are. */
static void pair_without_anchors(const Diff *self, Part part)
{
    uint64_t n_choices = (uint64_t)(part.end[0] - part.start[0]) * (part.end[1] - part.start[1]);
    if (n_choices == 1)
        take(self, &part, true, true);
    else if (n_choices > 0 && n_choices <= MOST_CHOICES)
        pair_most_alike(self, &part);
    while (part.start[0] < part.end[0])
        take(self, &part, true, false);
    while (part.start[1] < part.end[1])
        take(self, &part, false, true);
}

/* --- By anchors --- */

typedef struct {
    uint32_t index[2];
    uint32_t count[2];
    uint32_t previous; /* in the longest rising run that ends here, or HL_NONE */
} Candidate;

/* The different lines of the first side, in order. */
static GArray *count_lines(const Diff *self, Part part)
{
    GArray *lines = g_array_new(FALSE, TRUE, sizeof(Candidate));
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal); /* plus 1 */
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = part.start[side]; i < part.end[side]; i++) {
            guint id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, get_line(self, side, i)));
            if (!id && side == 0) {
                id = g_array_set_size(lines, lines->len + 1)->len;
                g_hash_table_insert(ids, (void *)get_line(self, side, i), GUINT_TO_POINTER(id));
            }
            if (id) {
                g_array_index(lines, Candidate, id - 1).index[side] = i;
                g_array_index(lines, Candidate, id - 1).count[side]++;
            }
        }
    }
    return lines;
}

/* Candidate: the most lines that are unique and in the same order on both sides. */
static GArray *find_anchors(const Diff *self, Part part)
{
    g_autoptr(GArray) counted = count_lines(self, part);
    Candidate *lines = (void *)counted->data;
    g_autofree uint32_t *ends =
        g_new(uint32_t, counted->len + 1); /* of a rising run of each length */
    uint32_t longest = 0;
    for (uint32_t i = 0; i < counted->len; i++) {
        if (lines[i].count[0] != 1 || lines[i].count[1] != 1)
            continue;
        uint32_t low = 0;
        for (uint32_t high = longest; low < high;) {
            uint32_t middle = (low + high) / 2;
            if (lines[ends[middle]].index[1] < lines[i].index[1])
                low = middle + 1;
            else
                high = middle;
        }
        lines[i].previous = low > 0 ? ends[low - 1] : HL_NONE;
        ends[low] = i;
        longest = MAX(longest, low + 1);
    }
    GArray *anchors = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Candidate)), longest);
    for (uint32_t at = longest ? ends[longest - 1] : HL_NONE; at != HL_NONE;
         at = lines[at].previous)
        g_array_index(anchors, Candidate, --longest) = lines[at];
    return anchors;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST
static void pair_part(const Diff *self, Part part, int depth)
{
    while (part.start[0] < part.end[0] && part.start[1] < part.end[1] &&
           are_equal(self, part.start[0], part.start[1]))
        take(self, &part, true, true);
    Part tail = {{part.end[0], part.end[1]}, {part.end[0], part.end[1]}};
    while (part.start[0] < part.end[0] && part.start[1] < part.end[1] &&
           are_equal(self, part.end[0] - 1, part.end[1] - 1)) {
        tail.start[0] = --part.end[0];
        tail.start[1] = --part.end[1];
    }
    bool has_both = part.start[0] < part.end[0] && part.start[1] < part.end[1];
    g_autoptr(GArray) anchors = has_both && depth < DEEPEST ? find_anchors(self, part) : NULL;
    for (guint i = 0; anchors && i < anchors->len; i++) {
        const uint32_t *at = g_array_index(anchors, Candidate, i).index;
        pair_part(self, (Part){{part.start[0], part.start[1]}, {at[0], at[1]}}, depth + 1);
        memcpy(part.start, at, sizeof part.start);
        take(self, &part, true, true);
    }
    if (anchors && anchors->len > 0)
        pair_part(self, part, depth + 1);
    else
        pair_without_anchors(self, part);
    while (tail.start[0] < tail.end[0])
        take(self, &tail, true, true);
}

GArray *hl_texts_diff(const GPtrArray *before, const GPtrArray *after)
{
    Diff diff = {{before, after}, g_array_new(FALSE, FALSE, sizeof(HlLinePair))};
    pair_part(&diff, (Part){{0, 0}, {before->len, after->len}}, 0);
    return diff.pairs;
}
