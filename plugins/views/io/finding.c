/* Tells the summary of the process that waits most for files, and of heavy network traffic. */
#include "findings-rank.h"
#include "io.h"

#include <glib/gi18n-lib.h>

#define HEAVY_SHARE 0.05
#define HEAVY_BYTES_A_SECOND 5e6

/* Operations overlap, and one on a file may hold others on a disk. So time counts once, and the
 * bytes are those of the disk unless it took no part. */
typedef struct {
    int64_t busy_ns;
    int64_t until_ns;
    int64_t bytes[HL_TRANSFER_FAULT + 1];
} Load;

static void add_time(const HlSnapshot *snapshot, Load *load, HlTimeRange time)
{
    time.start_ns = MAX(time.start_ns, load->until_ns);
    if (time.end_ns <= time.start_ns)
        return;
    load->until_ns = time.end_ns;
    load->busy_ns += findings_measure(snapshot, time);
}

/* The heaviest of a process that is, or is not, of the network. */
static const Group *find_group(const GPtrArray *groups, HlProcessId process, bool is_network)
{
    const Group *best = NULL;
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if (group->first->process == process &&
            (group->first->kind == HL_TRANSFER_NETWORK) == is_network &&
            (!best || (is_network && group->bytes > best->bytes)))
            best = group;
    }
    return best;
}

static void add_finding(HlSnapshot *snapshot, HlSummary *summary, const char *message, double share,
                        HlLabel figure)
{
    HlRequest request = {sizeof request, HL_REQUEST_SHOW_VIEW, HL_NONE, "io"};
    hl_summary_add(summary,
                   &(HlSummaryItem){sizeof(HlSummaryItem), "heavy-io", message,
                                    findings_rank(snapshot, share), HL_NONE, .thread = HL_NONE,
                                    .figure = figure.text, .request = &request});
}

static void report_files(HlSnapshot *snapshot, HlSummary *summary, const Load *load,
                         const Group *group, int64_t length_ns)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    int64_t bytes = load->bytes[HL_TRANSFER_DISK]   ? load->bytes[HL_TRANSFER_DISK]
                    : load->bytes[HL_TRANSFER_FILE] ? load->bytes[HL_TRANSFER_FILE]
                                                    : load->bytes[HL_TRANSFER_FAULT];
    HlLabel figure = hl_format_weight(HL_UNIT_NANOSECONDS, load->busy_ns);
    g_autoptr(GString) message = g_string_new(NULL);
    /* Translators: a process, a share of the time, and a number of bytes. */
    g_string_printf(message, _("%s has a disk or a file busy for %s of the time, and moves %s."),
                    hl_process_get_label(hl_profile_get_process(profile, group->first->process)),
                    hl_format_share(load->busy_ns, length_ns).text,
                    hl_format_weight(HL_UNIT_BYTES, bytes).text);
    if (*group->first->path)
        g_string_append_printf(g_string_append_c(message, ' '), _("Most time goes to %s."),
                               hl_path_get_last_part(group->first->path));
    add_finding(snapshot, summary, message->str, (double)load->busy_ns / (double)length_ns, figure);
}

static void report_network(HlSnapshot *snapshot, HlSummary *summary, int64_t bytes,
                           const Group *group)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlLabel figure = hl_format_weight(HL_UNIT_BYTES, bytes);
    g_autofree char *message = g_strdup_printf(
        /* Translators: a process, a number of bytes, and an address. */
        _("%s moves %s over the network, most of it with %s."),
        hl_process_get_label(hl_profile_get_process(profile, group->first->process)), figure.text,
        group->first->path);
    add_finding(snapshot, summary, message, HEAVY_SHARE, figure);
}

void io_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    uint32_t count = 0;
    const HlTransfer *all = hl_profile_get_transfers(profile, &count);
    int64_t length_ns = count ? findings_measure_all(snapshot) : 0;
    if (length_ns == 0)
        return;
    g_autofree Load *loads = g_new0(Load, hl_profile_count_processes(profile) + 1);
    HlProcessId busiest = 0;
    HlProcessId loudest = 0;
    for (const HlTransfer *row = all; row < all + count; row++) {
        if (row->process == HL_NONE ||
            !hl_snapshot_keeps(snapshot, row->process, row->thread, row->time))
            continue;
        Load *load = &loads[row->process];
        load->bytes[row->kind] += row->bytes;
        add_time(snapshot, load, row->time);
        busiest = load->busy_ns > loads[busiest].busy_ns ? row->process : busiest;
        if (load->bytes[HL_TRANSFER_NETWORK] > loads[loudest].bytes[HL_TRANSFER_NETWORK])
            loudest = row->process;
    }
    int64_t traffic = loads[loudest].bytes[HL_TRANSFER_NETWORK];
    bool is_busy = (double)loads[busiest].busy_ns >= HEAVY_SHARE * (double)length_ns;
    bool is_loud = (double)traffic >= HEAVY_BYTES_A_SECOND * MAX((double)length_ns / 1e9, 1);
    g_autoptr(GPtrArray) groups = is_busy || is_loud ? io_list_groups(snapshot) : NULL;
    if (is_busy && find_group(groups, busiest, false))
        report_files(snapshot, summary, &loads[busiest], find_group(groups, busiest, false),
                     length_ns);
    if (is_loud)
        report_network(snapshot, summary, traffic, find_group(groups, loudest, true));
}
