/* See spell.h. */
#include "spell.h"

static char *spell_frame(const HlProfile *profile, const HlFrame *frame)
{
    if (frame->flags & (HL_FRAME_CUT | HL_FRAME_NO_STACK))
        return g_strdup(frame->flags & HL_FRAME_CUT ? "CUT" : "NONE");
    GString *text = g_string_new(
        frame->module == HL_NONE ? "?" : hl_profile_get_module(profile, frame->module)->name);
    if (frame->name)
        g_string_append_printf(text, "!%s", frame->name);
    else if (frame->flags & HL_FRAME_HAS_ADDRESS)
        g_string_append_printf(text, "+%" G_GINT64_MODIFIER "x", frame->address);
    g_string_append(text, frame->flags & HL_FRAME_RETURN_ADDRESS ? "^" : "");
    g_string_append(text, frame->flags & HL_FRAME_INLINED ? "*" : "");
    if (frame->file)
        g_string_append_printf(text, "@%s:%u", frame->file, frame->line);
    return g_string_free(text, FALSE);
}

char *spell_samples(const HlProfile *profile, HlMetricId metric)
{
    const HlMetric *samples = hl_profile_get_metric(profile, metric);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < samples->count; i++) {
        g_autoptr(GString) path = g_string_new(NULL);
        for (HlStackId id = samples->stack[i]; id != HL_NONE; id = stacks[id].parent) {
            g_autofree char *frame =
                spell_frame(profile, hl_profile_get_frame(profile, stacks[id].frame));
            g_string_prepend(g_string_prepend(path, path->len ? ";" : ""), frame);
        }
        g_string_append_printf(text, "%s %s %" G_GINT64_FORMAT "\n",
                               hl_profile_get_thread(profile, samples->thread[i])->name, path->str,
                               samples->weight[i]);
    }
    return g_string_free(text, FALSE);
}

char *spell_threads(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        const HlThread *thread = hl_profile_get_thread(profile, id);
        const HlProcess *process = hl_profile_get_process(profile, thread->process);
        g_string_append_printf(text, "%" G_GINT64_FORMAT " %s / %" G_GINT64_FORMAT " %s\n",
                               process->pid, process->name, thread->tid, thread->name);
    }
    return g_string_free(text, FALSE);
}

char *spell_metrics(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        g_string_append_printf(text, "%s%s=%u", id ? " " : "", metric->name, metric->count);
    }
    return g_string_free(text, FALSE);
}

char *spell_notes(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < hl_profile_count_notes(profile); i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", hl_profile_get_note(profile, i)->kind);
    return g_string_free(text, FALSE);
}

const HlModule *find_module(const HlProfile *profile, const char *name)
{
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        if (g_str_equal(hl_profile_get_module(profile, id)->name, name))
            return hl_profile_get_module(profile, id);
    }
    g_error("There is no module named %s", name);
}

uint64_t count_samples(const HlProfile *profile)
{
    uint64_t count = 0;
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++)
        count += hl_profile_get_metric(profile, id)->count;
    return count;
}
