/* Describes the recorder that drives Java's Flight Recorder to the host. */
#include "host.h"
#include "jfr.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

static const char *describe_privacy(const HlRecordTarget *target, const HlOptions *options)
{
    return _("Flight Recorder’s own file holds the program’s environment variables and system "
             "properties, and the command lines of all processes.");
}

static const HlRecorder recorder = {
    .size = sizeof recorder,
    .id = "jfr",
    .name = "Java Flight Recorder",
    .ending = ".jfr",
    .list_processes = host_offer_processes,
    .describe_privacy = describe_privacy,
    .create = jfr_create,
    .begin = jfr_begin,
    .has_ended = jfr_has_ended,
    .save = jfr_save,
    .destroy = jfr_destroy,
    .takes_environment = true,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "recorder-for-java",
    .name = N_("Recording with Java Flight Recorder"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .recorders = (const HlRecorder *const[]){&recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
