/* Describes the py-spy recorder and its options to the host. */
#include "host.h"
#include "py-spy.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

static const HlOption waits = {
    .size = sizeof waits,
    .key = "waits",
    .label = N_("Waits Too"),
    .type = HL_OPTION_SWITCH,
    .description = N_("Where threads sleep or are blocked"),
};

static const HlOption native = {
    .size = sizeof native,
    .key = "native",
    .label = N_("Native Frames"),
    .type = HL_OPTION_SWITCH,
    .description = N_("The functions of extensions in C, C++ or Cython too"),
};

static const HlOption rate = {
    .size = sizeof rate,
    .key = "rate",
    .label = N_("Samples a Second"),
    .type = HL_OPTION_NUMBER,
    .initial = "100",
    .smallest = 1,
    .largest = RECORD_MAX_RATE,
    .is_whole = true,
    .description = N_("The program is paused for each sample"),
};

PySpySettings py_spy_read_settings(const HlOptions *options)
{
    return (PySpySettings){
        .rate = (int)hl_options_get_number(options, rate.key),
        .has_waits = hl_options_get_switch(options, waits.key),
        .has_native_frames = hl_options_get_switch(options, native.key),
    };
}

static const char *describe_privacy(const HlRecordTarget *target, const HlOptions *options)
{
    return _("py-spy’s own file holds command lines and paths.");
}

static const HlRecorder recorder = {
    .size = sizeof recorder,
    .id = "py-spy",
    .name = "py-spy",
    .ending = ".speedscope",
    .options = (const HlOption *const[]){&waits, &native, &rate, NULL},
    .list_processes = host_offer_processes,
    .describe_privacy = describe_privacy,
    .create = py_spy_create,
    .launch = py_spy_launch,
    .begin = py_spy_begin,
    .has_ended = py_spy_has_ended,
    .save = py_spy_save,
    .destroy = py_spy_destroy,
    .takes_environment = true,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "py-spy-recorder",
    .name = N_("Recording with py-spy"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .recorders = (const HlRecorder *const[]){&recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
