/* Describes the wpr recorder and its options to the host. */
#include "program.h"
#include "wpr.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

#define NO_EFFECT N_("It changes nothing on Windows")

/* wpr takes perf's options, so that one script serves both systems. The dialog offers none. */
static bool never(HlSnapshot *snapshot)
{
    return false;
}

static const HlOption waits = {
    .size = sizeof waits,
    .key = "waits",
    .label = N_("Waits Too"),
    .type = HL_OPTION_SWITCH,
    .applies = never,
    .description = NO_EFFECT,
};

static const HlOption rate = {
    .size = sizeof rate,
    .key = "rate",
    .label = N_("Samples a Second"),
    .type = HL_OPTION_NUMBER,
    .smallest = 1,
    .largest = RECORD_MAX_RATE,
    .is_whole = true,
    .applies = never,
    .description = N_("Checks the rate that is set for the whole system"),
};

static const HlOption stacks = {
    .size = sizeof stacks,
    .key = "stacks",
    .label = N_("Stacks"),
    .type = HL_OPTION_CHOICE,
    .list_choices = record_list_stack_kinds,
    .applies = never,
    .description = NO_EFFECT,
};

static const HlOption stack_size = {
    .size = sizeof stack_size,
    .key = "stack-size",
    .label = N_("Stack Size"),
    .type = HL_OPTION_NUMBER,
    .smallest = 1,
    .largest = RECORD_MAX_STACK_KB,
    .is_whole = true,
    .applies = never,
    .description = NO_EFFECT,
};

static bool list_processes(HlProcessList *list, GError **error)
{
    program_list_all(list);
    return true;
}

static const HlRecorder recorder = {
    .size = sizeof recorder,
    .id = "wpr",
    .name = "Windows Performance Recorder",
    .ending = ".etl",
    .options = (const HlOption *const[]){&waits, &rate, &stacks, &stack_size, NULL},
    .is_always_system_wide = true,
    .list_processes = list_processes,
    .describe_privacy = wpr_describe_privacy,
    .create = wpr_create,
    .launch = wpr_launch,
    .begin = wpr_begin,
    .has_ended = wpr_has_ended,
    .measure = wpr_measure,
    .save = wpr_save,
    .destroy = wpr_destroy,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "wpr-recorder",
    .name = N_("Recording with wpr"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .recorders = (const HlRecorder *const[]){&recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
