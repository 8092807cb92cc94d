/* Attaches to the probe of a running program. It takes no samples, so it needs no rights. */
#include "probe/link.h"
#include "recording-common.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

#ifdef G_OS_WIN32
#include "../wpr/program.h"
#define LIST_PROCESSES program_list_all
#else
#include "host.h"
#define LIST_PROCESSES host_offer_processes
#endif

#define TOKEN_VARIABLE "HOTLOUPE_PROBE_TOKEN"

static const HlOption port = {
    .size = sizeof port,
    .key = "probe-port",
    .label = N_("Port"),
    .type = HL_OPTION_NUMBER,
    .initial = "0",
    .largest = UINT16_MAX,
    .is_whole = true,
    .description =
        N_("In place of a process: a port of this machine, with the token in HOTLOUPE_PROBE_TOKEN"),
};

static ProbeLink *attach(const HlRecordTarget *target, int number, GError **error)
{
    const char *token = g_getenv(TOKEN_VARIABLE);
    if (target->command || (!number && !target->pid)) {
        record_fail(error, NULL,
                    _("This recorder needs a process that runs already, or a port. The usual "
                      "recorder starts a command, and notices its probe."));
        return NULL;
    }
    if (number && !token) {
        record_fail(error, NULL, _("Set %s to the program’s token."), TOKEN_VARIABLE);
        return NULL;
    }
    g_autoptr(ProbeLink) link =
        number ? probe_link_new_to_port(number, token) : probe_link_new_to_process(target->pid);
    if (!link && number)
        record_fail(error, NULL, _("Nothing listens at port %d."), number);
    else if (!link)
        record_fail(
            error, NULL,
            _("No probe listens in process %d. Start the program with HOTLOUPE_PROBE_LISTEN=1."),
            target->pid);
    else if (!probe_link_await_answer(link))
        record_fail(error, NULL, "%s",
                    number ? _("The probe did not answer. Check the token, and that "
                               "fewer than four others are attached.")
                           : _("The probe did not answer. It serves only its own user, "
                               "and at most four at once."));
    else
        return g_steal_pointer(&link);
    return NULL;
}

static void *create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                    GError **error)
{
    int number = (int)hl_options_get_number(options, port.key);
    g_autoptr(ProbeLink) link = attach(target, number, error);
    if (!link || (!target->is_live && !probe_link_copy_to(link, path, error)))
        return NULL;
    return g_steal_pointer(&link);
}

static bool begin(void *state, GError **error)
{
    return true;
}

static bool has_ended(void *state)
{
    return probe_link_has_ended(state);
}

static int64_t read_stream(void *state, void *buffer, size_t size)
{
    return probe_link_read(state, buffer, size);
}

static bool save(void *state, HlRecordOutcome *outcome, GError **error)
{
    return probe_link_finish(state, error);
}

static void destroy(void *state)
{
    probe_link_free(state);
}

static const HlRecorder recorder = {
    .size = sizeof recorder,
    .id = "probe",
    .name = N_("Hotloupe probe"),
    .ending = PROBE_ENDING,
    .options = (const HlOption *const[]){&port, NULL},
    .list_processes = LIST_PROCESSES,
    .create = create,
    .begin = begin,
    .has_ended = has_ended,
    .save = save,
    .destroy = destroy,
    .live_format = "probe",
    .read = read_stream,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "probe-recorder",
    .name = N_("Attaching to a probe"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .recorders = (const HlRecorder *const[]){&recorder, NULL},
};

HL_DEFINE_PLUGIN(plugin)
