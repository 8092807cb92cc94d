/* Starts and stops the collector, which is all that writes. So a full disk or a broken pipe sends
 * no signal to a thread of the program. */
#include "internal.h"

enum {
    BUSY_MS = 4,
    IDLE_MS = 20,
    MOST_NAMESAKES = 100, /* copies of the probe in one process */
};

typedef struct {
    HlpChannel channel;
    bool has_begun;
} Output;

/* The user's file, and that of a recorder. */
static Output outputs[2];

/* These three are atomic. */
static uint32_t is_locked;
static uint32_t should_pause;
static uint32_t has_timers;

static bool is_prepared;
static bool is_running;
static bool is_ending;

/* --- The collector --- */

static void write_output(Output *output, const void *bytes, size_t size)
{
    if (output->has_begun && output->channel.kind && !hlp_write_file(&output->channel, bytes, size))
        hlp_close(&output->channel);
}

void hlp_take_block(const HlpBlock *block)
{
    write_output(&outputs[0], block->bytes, block->size);
    write_output(&outputs[1], block->bytes, block->size);
    hlp_history_take_block(block);
    hlp_peers_take_block(block);
}

void hlp_take_record(const HlpRecord *record, uint64_t tid)
{
    if (record->tag == HLP_KIND_FRAME)
        hlp_history_take_frame(record);
    if (HLP_LOAD(&has_timers))
        hlp_timers_take(record, tid);
}

static bool is_wanted_here(void)
{
    return outputs[0].channel.kind || outputs[1].channel.kind || hlp_history_is_open() ||
           HLP_LOAD(&has_timers);
}

static void collect(void)
{
    for (Output *output = outputs; output < outputs + 2; output++) {
        HlpChannel *file = &output->channel;
        if (file->kind && !output->has_begun &&
            !(hlp_write_magic(hlp_write_file, file) && hlp_write_tables(hlp_write_file, file)))
            hlp_close(file);
        output->has_begun = true;
    }
    bool was_asked = hlp_history_is_asked();
    hlp_timers_lock();
    hlp_drain();
    hlp_timers_unlock();
    hlp_history_serve(was_asked);
    bool has_peers = hlp_peers_serve();
    hlp_set_capturing(!is_ending && (has_peers || is_wanted_here()), false);
}

static void close_all(bool says_goodbye)
{
    for (Output *output = outputs; output < outputs + 2; output++) {
        if (says_goodbye && output->channel.kind)
            hlp_write_fact(hlp_write_file, &output->channel, HLP_KIND_END, 0);
        hlp_close(&output->channel);
    }
    hlp_peers_close(says_goodbye);
    hlp_history_close();
    HLP_STORE(&has_timers, false);
    is_ending = false;
}

void hlp_run_collector(void)
{
    for (bool is_last = false; !is_last;) {
        is_last = HLP_LOAD(&should_pause);
        collect();
        if (is_ending)
            close_all(true);
        else if (!is_last)
            hlp_sleep(HLP_IS_CAPTURING() ? BUSY_MS : IDLE_MS);
    }
}

/* --- The program's calls --- */

static void pause_collector(void)
{
    HLP_STORE(&should_pause, true);
    if (is_running)
        hlp_join_collector();
    is_running = false;
}

/* Until resume(), the caller has everything to itself. */
static bool take_over(void)
{
    while (!HLP_SWAP_IF(&is_locked, 0, 1))
        hlp_sleep(1);
    if (!is_prepared && hlp_prepare_system() && atexit(hlp_stop) == 0) {
        hlp_set_origin();
        is_prepared = true;
    }
    pause_collector();
    if (is_prepared && !HLP_IS_CAPTURING())
        hlp_drain(); /* of what an earlier capture has left */
    return is_prepared;
}

static bool resume(bool has_succeeded)
{
    HLP_STORE(&should_pause, false);
    if (is_wanted_here())
        hlp_set_capturing(true, true);
    if (is_wanted_here() || hlp_peers_are_expected())
        is_running = hlp_start_collector();
    if (!is_running) {
        hlp_set_capturing(false, false);
        close_all(false);
    }
    has_succeeded &= is_running;
    HLP_STORE(&is_locked, 0);
    return has_succeeded;
}

/* The process id goes before the ending. */
static HlpChannel create_unshared_file(const char *path, bool needs_pid)
{
    bool is_busy = true;
    HlpChannel file = {0, HLP_CLOSED};
    if (!needs_pid)
        file = hlp_create_file(path, &is_busy);
    const char *ending = strrchr(path, '.');
    ending = ending && !strpbrk(ending, "/\\") ? ending : path + strlen(path);
    char name[HLP_PATH_BYTES];
    unsigned pid = hlp_describe_process(name);
    for (int copy = 0; is_busy && copy < MOST_NAMESAKES; copy++) {
        char own[32];
        if (snprintf(own, sizeof own, copy ? "-%u-%d" : "-%u", pid, copy) < 0 ||
            snprintf(name, sizeof name, "%.*s%s%s", (int)(ending - path), path, own, ending) >=
                (int)sizeof name)
            break;
        file = hlp_create_file(name, &is_busy);
    }
    return file;
}

static bool start_output(Output *output, const char *path, bool is_for_recorder)
{
    if (!take_over() || output->channel.kind)
        return resume(false);
    *output = (Output){create_unshared_file(path, is_for_recorder), false};
    return resume(output->channel.kind != HLP_CLOSED);
}

bool hlp_start(const char *path)
{
    return path && start_output(&outputs[0], path, false);
}

bool hlp_keep_frames(uint32_t count, double budget_ms, const char *prefix)
{
    return resume(take_over() && hlp_history_open(count, budget_ms, prefix));
}

bool hlp_listen(void)
{
    return resume(take_over() && hlp_peers_listen());
}

int hlp_listen_on_port(int port, const char *token)
{
    port = take_over() ? hlp_peers_listen_on_port(port, token) : 0;
    return resume(port != 0) ? port : 0;
}

void hlp_want_timers(void)
{
    if (HLP_LOAD(&has_timers))
        return;
    if (take_over()) {
        hlp_timers_reset();
        HLP_STORE(&has_timers, true);
    }
    resume(true);
}

void hlp_stop(void)
{
    while (!HLP_SWAP_IF(&is_locked, 0, 1))
        hlp_sleep(1);
    bool was_running = is_running;
    pause_collector();
    hlp_set_capturing(false, false);
    is_ending = was_running;
    /* Windows starts no thread in a process that is ending, and sends no signals. */
#ifndef _WIN32
    is_running = is_ending && hlp_start_collector();
    pause_collector();
#endif
    if (is_ending)
        hlp_run_collector();
    HLP_STORE(&is_locked, 0);
}

#ifndef _WIN32
void hlp_reset_in_child(void)
{
    hlp_set_capturing(false, false);
    close_all(false);
    hlp_reset_rings_in_child();
    hlp_timers_unlock();
    is_running = false;
    is_locked = 0;
}
#endif

static void complain(const char *cause, const char *value)
{
    (void)fprintf(stderr, "hotloupe-probe: %s%s\n", cause, value);
}

void hlp_obey_environment(void)
{
    char value[HLP_PATH_BYTES];
    char token[HLP_PATH_BYTES];
    if (hlp_get_variable("HOTLOUPE_PROBE_OUTPUT", value) && !hlp_start(value))
        complain("this file cannot be created: ", value);
    if (hlp_get_variable("HOTLOUPE_PROBE_RECORDER", value))
        start_output(&outputs[1], value, true);
    if (hlp_get_variable("HOTLOUPE_PROBE_LISTEN", value) && *value != '0' && !hlp_listen())
        complain("cannot listen; another copy of the probe in this program may", "");
    if (!hlp_get_variable("HOTLOUPE_PROBE_PORT", value))
        return;
    char *end = NULL;
    long port = strtol(value, &end, 10);
    if (*end || port <= 0 || port > UINT16_MAX ||
        !hlp_get_variable("HOTLOUPE_PROBE_TOKEN", token) || !hlp_listen_on_port((int)port, token))
        complain("HOTLOUPE_PROBE_TOKEN must have 16 to 127 bytes, and this port must be free: ",
                 value);
}
