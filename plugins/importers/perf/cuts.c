/* See cuts.h. */
#include "cuts.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

enum {
    MAX_NAMED_BINARIES = 3,
    FEW_PART = 50, /* of the stacks, which are cut even with frame pointers */
};

void perf_cuts_init(PerfCuts *cuts)
{
    *cuts = (PerfCuts){.by_missing_binary = g_array_new(FALSE, TRUE, sizeof(uint64_t))};
}

void perf_cuts_clear(PerfCuts *cuts)
{
    g_array_unref(cuts->by_missing_binary);
}

void perf_cuts_count(PerfCuts *cuts, PerfCut cause, HlModuleId module)
{
    cuts->by_cause[cause]++;
    cuts->jit_module = cause == PERF_CUT_JIT ? module : cuts->jit_module;
    if (cause != PERF_CUT_BINARY)
        return;
    if (module >= cuts->by_missing_binary->len)
        g_array_set_size(cuts->by_missing_binary, module + 1);
    g_array_index(cuts->by_missing_binary, uint64_t, module)++;
}

/* The missing binaries that cut the most stacks. */
static char *name_missing_binaries(const PerfCuts *cuts, HlBuilder *builder)
{
    g_autoptr(GArray) copy = g_array_copy(cuts->by_missing_binary);
    uint64_t *counts = &g_array_index(copy, uint64_t, 0);
    GString *names = g_string_new(NULL);
    for (int n_named = 0; n_named <= MAX_NAMED_BINARIES; n_named++) {
        HlModuleId worst = 0;
        for (HlModuleId id = 1; id < copy->len; id++)
            worst = counts[id] > counts[worst] ? id : worst;
        if (counts[worst] == 0)
            break;
        counts[worst] = 0;
        g_string_append_printf(
            names, "%s%s", n_named > 0 ? ", " : "",
            n_named < MAX_NAMED_BINARIES ? hl_builder_get_module(builder, worst)->name : "…");
    }
    return g_string_free(names, FALSE);
}

static char *spell_cause(const PerfCuts *cuts, PerfCut cause, HlBuilder *builder)
{
    gulong n = (gulong)MIN(cuts->by_cause[cause], G_MAXUINT32);
    HlLabel count = hl_format_count((int64_t)cuts->by_cause[cause]);
    g_autofree char *names = cause == PERF_CUT_BINARY ? name_missing_binaries(cuts, builder) : NULL;
    switch (cause) {
    case PERF_CUT_DEPTH:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE,
                                           "%s stack reached the kernel’s limit on depth.",
                                           "%s stacks reached the kernel’s limit on depth.", n),
                               count.text);
    case PERF_CUT_COPY:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "%s stack is larger than the part that perf copied.",
                        "%s stacks are larger than the part that perf copied.", n),
            count.text);
    case PERF_CUT_LARGEST_COPY:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%s stack is larger than the 64 KB that Linux copies at most.",
                        "%s stacks are larger than the 64 KB that Linux copies at most.", n),
            count.text);
    case PERF_CUT_BINARY:
        return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE,
                                           "%s stack cannot be unwound without a binary (%s).",
                                           "%s stacks cannot be unwound without a binary (%s).", n),
                               count.text, names);
    case PERF_CUT_JIT:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%s stack ends in code that was made at run time without a frame pointer.",
                        "%s stacks end in code that was made at run time without a frame pointer.",
                        n),
            count.text);
    case PERF_CUT_RULE:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%s stack ends where no unwind rule or frame pointer leads on.",
                        "%s stacks end where no unwind rule or frame pointer leads on.", n),
            count.text);
    default:
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%s stack is not of x86-64 or ARM64 code, so it is not unwound.",
                        "%s stacks are not of x86-64 or ARM64 code, so they are not unwound.", n),
            count.text);
    }
}

static const char *const remedies[PERF_N_CUTS] = {
    [PERF_CUT_DEPTH] = N_("Raise kernel.perf_event_max_stack and record again."),
    [PERF_CUT_COPY] = N_("Record with a larger copy, up to --call-graph dwarf,65528."),
    [PERF_CUT_LARGEST_COPY] =
        N_("For those, build with -fno-omit-frame-pointer and record by frame pointers."),
#ifdef G_OS_WIN32
    [PERF_CUT_BINARY] = N_("Hotloupe reads no ELF files on Windows: open the recording on Linux, "
                           "or open the output of “perf script”."),
#else
    [PERF_CUT_BINARY] = N_("Locate the recorded build of each binary, or give its folder with "
                           "--symbols or --sysroot; with --no-symbols, none is opened."),
#endif
    [PERF_CUT_RULE] =
        N_("A few have no rule while a program or thread starts; for more, build with "
           "-fasynchronous-unwind-tables."),
    [PERF_CUT_JIT] =
        N_("A few are caught between two calls; for more, let the runtime keep frame pointers."),
    [PERF_CUT_PROCESSOR] = N_("Open the output of “perf script”, or build with "
                              "-fno-omit-frame-pointer and record with -g."),
};

static void add_sentence(GString *text, const char *sentence)
{
    g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", sentence);
}

void perf_cuts_explain(const PerfCuts *cuts, uint64_t n_samples, HlBuilder *builder)
{
    g_autoptr(GString) causes = g_string_new(NULL);
    g_autoptr(GString) remedy = g_string_new(NULL);
    uint64_t n_cut = 0;
    for (PerfCut cause = PERF_CUT_NONE + 1; cause < PERF_N_CUTS; cause++) {
        if (cuts->by_cause[cause] == 0)
            continue;
        g_autofree char *sentence = spell_cause(cuts, cause, builder);
        add_sentence(causes, sentence);
        bool is_java = cause == PERF_CUT_JIT &&
                       hl_builder_find_runtime(builder, cuts->jit_module) == HL_RUNTIME_JAVA;
        add_sentence(remedy,
                     is_java && cuts->by_cause[cause] > n_samples / FEW_PART
                         ? hl_runtime_advise(HL_RUNTIME_JAVA) /* the others always keep them */
                         : _(remedies[cause]));
        n_cut += cuts->by_cause[cause];
    }
    if (n_cut > 0)
        hl_builder_add_note(builder,
                            &(HlNote){sizeof(HlNote), "cut-stacks", _("Stacks lost their roots"),
                                      causes->str, remedy->str, (double)n_cut / (double)n_samples});
}
