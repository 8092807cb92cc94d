/* See family.h. A trace gives only the parent's pid, which several processes may have had. */
#include "family.h"

typedef struct {
    int64_t pid;
    int64_t start_ns;
    HlProcessId id;
} Birth;

static int compare_births(const void *left, const void *right)
{
    const Birth *a = left;
    const Birth *b = right;
    return a->pid != b->pid             ? compare_numbers(a->pid, b->pid)
           : a->start_ns != b->start_ns ? compare_numbers(a->start_ns, b->start_ns)
                                        : compare_numbers(a->id, b->id);
}

/* The last to get the parent's pid before the child started, if it was still alive then. */
static HlProcessId find_parent(const HlProfile *profile, const Birth *births, HlProcessId id)
{
    const HlProcess *child = hl_profile_get_process(profile, id);
    if (child->parent_pid < 0 || child->parent_pid == child->pid)
        return HL_NONE;
    Birth bound = {child->parent_pid, child->lifetime.start_ns, HL_NONE};
    uint32_t low = 0;
    for (uint32_t high = hl_profile_count_processes(profile); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_births(&births[middle], &bound) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || births[low - 1].pid != bound.pid)
        return HL_NONE;
    HlProcessId parent = births[low - 1].id;
    return hl_profile_get_process(profile, parent)->lifetime.end_ns >= bound.start_ns ? parent
                                                                                      : HL_NONE;
}

/* Processes from before the recording all start together, so reused pids can close a circle. */
static void open_circles(Member *members, uint32_t count)
{
    g_autofree uint32_t *walks = g_new0(uint32_t, count + 1); /* which first reached each, from 1 */
    for (HlProcessId first = 0; first < count; first++) {
        HlProcessId id = first;
        for (; id != HL_NONE && walks[id] == 0; id = members[id].parent)
            walks[id] = first + 1;
        if (id != HL_NONE && walks[id] == first + 1)
            members[id].parent = HL_NONE;
    }
}

/* Each is added to its parent once all its own children have been added to it. */
static void add_up(Member *members, uint32_t count)
{
    g_autofree uint32_t *n_added = g_new0(uint32_t, count + 1);
    for (HlProcessId id = 0; id < count; id++) {
        members[id].total = members[id].weight;
        if (members[id].parent != HL_NONE)
            members[members[id].parent].n_children++;
    }
    for (HlProcessId leaf = 0; leaf < count; leaf++) {
        bool is_whole = members[leaf].n_children == 0;
        for (HlProcessId id = leaf; is_whole && members[id].parent != HL_NONE;
             id = members[id].parent) {
            HlProcessId parent = members[id].parent;
            members[parent].total += members[id].total;
            is_whole = ++n_added[parent] == members[parent].n_children;
        }
    }
}

Member *family_new(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    uint32_t count = hl_profile_count_processes(profile);
    g_autofree Birth *births = g_new(Birth, count + 1);
    for (HlProcessId id = 0; id < count; id++) {
        const HlProcess *process = hl_profile_get_process(profile, id);
        births[id] = (Birth){process->pid, process->lifetime.start_ns, id};
    }
    qsort(births, count, sizeof *births, compare_births);
    Member *members = g_new0(Member, count + 1);
    for (HlProcessId id = 0; id < count; id++)
        members[id].parent = find_parent(profile, births, id);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        Member *member = &members[hl_profile_get_thread(profile, id)->process];
        member->n_threads++;
        member->weight += hl_snapshot_get_thread_total(snapshot, id);
    }
    open_circles(members, count);
    add_up(members, count);
    return members;
}
