/* Describes the perf recorder and its options to the host. */
#include "host.h"
#include "perf.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

static const HlOption waits = {
    .size = sizeof waits,
    .key = "waits",
    .label = N_("Waits Too"),
    .type = HL_OPTION_SWITCH,
    .description = N_("Where threads sleep or are blocked"),
};

static const HlOption rate = {
    .size = sizeof rate,
    .key = "rate",
    .label = N_("Samples a Second"),
    .type = HL_OPTION_NUMBER,
    .initial = "1000",
    .smallest = 1,
    .largest = RECORD_MAX_RATE,
    .is_whole = true,
};

static void list_common_events(HlSnapshot *snapshot, HlChoices *choices)
{
    static const char *const names[] = {"cpu-clock",    "cycles",        "instructions",
                                        "cache-misses", "branch-misses", "page-faults"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        hl_choices_add(choices, names[i], names[i]);
}

static const HlOption event = {
    .size = sizeof event,
    .key = "event",
    .label = N_("Events"),
    .type = HL_OPTION_TEXT,
    .list_choices = list_common_events,
    .description = N_("What to sample in place of time, such as cache-misses or page-faults"),
};

static const HlOption stacks = {
    .size = sizeof stacks,
    .key = "stacks",
    .label = N_("Stacks"),
    .type = HL_OPTION_CHOICE,
    .initial = "dwarf",
    .list_choices = record_list_stack_kinds,
    .description = N_("Frame pointers make a small file, if the program has them"),
};

static const HlOption stack_size = {
    .size = sizeof stack_size,
    .key = "stack-size",
    .label = N_("Stack Size"),
    .type = HL_OPTION_NUMBER,
    .initial = "0",
    .largest = RECORD_MAX_STACK_KB,
    .is_whole = true,
    .description =
        N_("Kilobytes copied with each sample. With 0 it is 64, or 16 for perf’s own file"),
};

static const HlOption no_setup = {
    .size = sizeof no_setup,
    .key = "no-runtime-setup",
    .label = N_("Leave Runtimes Alone"),
    .type = HL_OPTION_SWITCH,
    .description = N_("Do not ask .NET, Java, Node and Python for the names of their code"),
};

PerfSettings perf_read_settings(const HlOptions *options)
{
    return (PerfSettings){
        .events = hl_options_get_text(options, event.key),
        .rate = (int)hl_options_get_number(options, rate.key),
        .copies_stacks = g_str_equal(hl_options_get_text(options, stacks.key), "dwarf"),
        .stack_kb = (int)hl_options_get_number(options, stack_size.key),
        .has_waits = hl_options_get_switch(options, waits.key),
        .leaves_runtimes = hl_options_get_switch(options, no_setup.key),
    };
}

static bool uses_option(const HlOptions *options, const char *key)
{
    return !g_str_equal(key, stack_size.key) || perf_read_settings(options).copies_stacks;
}

static const HlRecorder recorder = {
    .size = sizeof recorder,
    .id = "perf",
    .name = "perf",
    .ending = ".perf.data",
    .options =
        (const HlOption *const[]){&waits, &event, &rate, &stacks, &stack_size, &no_setup, NULL},
    .uses_option = uses_option,
    .list_processes = host_offer_processes,
    .describe_privacy = perf_describe_privacy,
    .create = perf_create,
    .launch = perf_launch,
    .begin = perf_begin,
    .has_ended = perf_has_ended,
    .measure = perf_measure,
    .save = perf_save,
    .destroy = perf_destroy,
    .live_format = "perf",
    .read = perf_read,
    .takes_environment = true,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "perf-recorder",
    .name = N_("Recording with perf"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .recorders = (const HlRecorder *const[]){&recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
