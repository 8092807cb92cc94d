/* Describes the wpr recorders, of time and of the heap, and their options to the host. */
#include "program.h"
#include "settings.h"
#include "wpr.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

#define NO_EFFECT N_("It changes nothing on Windows")

/* wpr takes perf's options, so that one script serves both systems. The dialog leaves out some. */
static bool never(HlSnapshot *snapshot)
{
    return false;
}

static const HlOption waits = {
    .size = sizeof waits,
    .key = "waits",
    .label = N_("Waits Too"),
    .type = HL_OPTION_SWITCH,
    .description = N_("Windows always records them"),
};

static const HlOption rate = {
    .size = sizeof rate,
    .key = "rate",
    .label = N_("Samples a Second"),
    .type = HL_OPTION_NUMBER,
    .initial = "0",
    .largest = SETTINGS_MAX_RATE,
    .is_whole = true,
    .description = N_("0 keeps the system’s rate, which is usually 1000"),
};

static const HlOption io = {
    .size = sizeof io,
    .key = "io",
    .label = N_("I/O Too"),
    .type = HL_OPTION_SWITCH,
    .description = N_("What is read from and written to disks, files and the network"),
};

static const HlOption virtual_memory = {
    .size = sizeof virtual_memory,
    .key = "virtual-memory",
    .label = N_("Virtual Memory Too"),
    .type = HL_OPTION_SWITCH,
    .description = N_("The pages that programs commit and free"),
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

#define COMMON_MEMBERS                                                                             \
    .size = sizeof(HlRecorder), .ending = ".etl", .is_always_system_wide = true,                   \
    .list_processes = program_list_all, .describe_privacy = wpr_describe_privacy,                  \
    .launch = wpr_launch, .begin = wpr_begin, .has_ended = wpr_has_ended, .measure = wpr_measure,  \
    .save = wpr_save, .destroy = wpr_destroy

static const HlRecorder recorder = {
    COMMON_MEMBERS,
    .id = "wpr",
    .name = "Windows Performance Recorder",
    .options =
        (const HlOption *const[]){&waits, &rate, &io, &virtual_memory, &stacks, &stack_size, NULL},
    .create = wpr_create,
};

static const HlRecorder heap_recorder = {
    COMMON_MEMBERS,
    .id = "wpr-heap",
    .name = N_("Windows Heap Tracing"),
    .options = (const HlOption *const[]){&virtual_memory, NULL},
    .create = wpr_create_for_heap,
    .records_memory = true,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "wpr-recorder",
    .name = N_("Recording with wpr"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .recorders = (const HlRecorder *const[]){&recorder, &heap_recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
