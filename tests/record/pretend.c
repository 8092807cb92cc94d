/* A third party's recorder. It runs nothing, and writes one sample of `perf script` text, whose
 * function is named after its options. */
#include <hotloupe/hotloupe.h>

typedef struct {
    const HlRecordTarget *target;
    const HlOptions *options;
    const char *path;
} Pretence;

static void list_moods(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "calm", "Calm");
    hl_choices_add(choices, "busy", "Busy");
    hl_choices_add(choices, "mute", "Fails <without> a word");
}

static const HlOption *const declared[] = {
    &(const HlOption){sizeof(HlOption), "output", "Function", HL_OPTION_TEXT, "plain"},
    &(const HlOption){sizeof(HlOption), "loud", "Loud & Clear", HL_OPTION_SWITCH},
    &(const HlOption){sizeof(HlOption), "mood", "Mood", HL_OPTION_CHOICE, "calm", list_moods},
    &(const HlOption){sizeof(HlOption), "status", "Status", HL_OPTION_NUMBER, "0", .largest = 9,
                      .is_whole = true, .description = "How the command ends"},
    NULL,
};

static void *create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                    GError **error)
{
    return g_memdup2(&(Pretence){target, options, path}, sizeof(Pretence));
}

static bool begin(void *state, GError **error)
{
    return !g_str_equal(hl_options_get_text(((Pretence *)state)->options, "mood"), "mute");
}

static bool has_ended(void *state)
{
    return true;
}

static bool save(void *state, HlRecordOutcome *outcome, GError **error)
{
    const Pretence *self = state;
    outcome->has_status = true;
    outcome->status = (int64_t)hl_options_get_number(self->options, "status");
    g_autofree char *text = g_strdup_printf(
        "%s 7/7 1.000000: 1000000 cpu-clock:\n\t10 %s_%s_%s (/absent/app)\n\n",
        self->target->command ? self->target->command[0] : "other",
        hl_options_get_text(self->options, "output"), hl_options_get_text(self->options, "mood"),
        hl_options_get_switch(self->options, "loud") ? "loud" : "soft");
    return g_file_set_contents(self->path, text, -1, error);
}

static const HlRecorder recorder = {
    .size = sizeof recorder,
    .id = "pretend",
    .name = "Pretend",
    .ending = ".pretend",
    .options = declared,
    .create = create,
    .begin = begin,
    .has_ended = has_ended,
    .save = save,
    .destroy = g_free,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "pretend",
    .name = "Pretend",
    .recorders = (const HlRecorder *const[]){&recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
