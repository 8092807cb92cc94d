/* See perfview.h. The names are those of the "thread time computers" of the TraceEvent library. */
#include "perfview.h"

#include <string.h>

/* The first " (123)", or NULL. */
static const char *find_id(const char *frame)
{
    for (const char *at = frame; (at = strstr(at, " (")); at++) {
        size_t n_digits = strspn(at + 2, G_CSET_DIGITS);
        if (n_digits > 0 && at[2 + n_digits] == ')')
            return at;
    }
    return NULL;
}

PerfViewRole perfview_get_role(const char *frame)
{
    static const struct {
        const char *text;
        bool is_prefix;
        PerfViewRole role;
    } roles[] = {
        {"Process64 ", true, PERFVIEW_PROCESS},
        {"Process32 ", true, PERFVIEW_PROCESS},
        {"Process ", true, PERFVIEW_PROCESS},
        {"Thread (", true, PERFVIEW_THREAD},
        {"Threads", false, PERFVIEW_GROUP},
        {"(Activities)", false, PERFVIEW_GROUP},
        {"(Non-Activities)", false, PERFVIEW_GROUP},
        {"EventData: ", true, PERFVIEW_GROUP},
        {"EventName: ", true, PERFVIEW_GROUP},
        {"AWAIT_TIME", false, PERFVIEW_STATE},
        {"BLOCKED_TIME", false, PERFVIEW_STATE},
        {"CPU_TIME", false, PERFVIEW_STATE},
        {"DISK_TIME", false, PERFVIEW_STATE},
        {"HARD_FAULT", false, PERFVIEW_STATE},
        {"NETWORK_TIME (probably)", false, PERFVIEW_STATE},
        {"READIED_TIME (waiting for cpu)", false, PERFVIEW_STATE},
        {"UNKNOWN_ASYNC", false, PERFVIEW_STATE},
        {"UNMANAGED_CODE_TIME", false, PERFVIEW_STATE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        if (frame[0] != roles[i].text[0] ||
            strncmp(frame, roles[i].text, strlen(roles[i].text) + !roles[i].is_prefix) != 0)
            continue;
        bool needs_id = roles[i].role == PERFVIEW_PROCESS || roles[i].role == PERFVIEW_THREAD;
        return needs_id && !find_id(frame) ? PERFVIEW_FUNCTION : roles[i].role;
    }
    return PERFVIEW_FUNCTION;
}

bool perfview_is_qualified(const char *frame)
{
    const char *bang = strchr(frame, '!');
    return bang && bang > frame && bang[1] && !strchr(" =", bang[1]);
}

int64_t perfview_get_id(const char *frame)
{
    const char *id = find_id(frame);
    return id ? g_ascii_strtoll(id + strlen(" ("), NULL, 10) : -1;
}

char *perfview_copy_process_name(const char *frame)
{
    const char *space = strchr(frame, ' ');
    return g_strchug(g_strndup(space, (gsize)(find_id(frame) - space)));
}
