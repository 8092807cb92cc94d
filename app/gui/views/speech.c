/* See speech.h. */
#include "views/speech.h"

#include "views/subject.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/table.h>
#include <hotloupe/format.h>

enum {
    MOST_PHRASE_CHARS = 400
};

static void add_weight(GStrvBuilder *phrases, const HlSnapshot *snapshot, const char *title,
                       int64_t weight)
{
    g_autofree char *phrase = g_strdup_printf(
        "%s: %s, %s", title, hl_format_weight(hl_snapshot_get_unit(snapshot), weight).text,
        hl_format_share(weight, hl_snapshot_get_total(snapshot)).text);
    g_strv_builder_add(phrases, phrase);
}

static void describe_subject(HlAnalysis *analysis, HlSubject subject, GStrvBuilder *phrases)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    g_autofree char *name = gui_subject_dup_name(analysis, subject);
    if (!name)
        return;
    g_strv_builder_add(phrases, name);
    if (subject.kind <= HL_SUBJECT_THREAD) {
        int64_t total = 0;
        int64_t self = 0;
        gui_subject_weigh(snapshot, subject, &total, &self);
        add_weight(phrases, snapshot, _("Total"), total);
        if (self >= 0)
            add_weight(phrases, snapshot, _("Self"), self);
    }
    g_autofree char *facts = gui_subject_list_facts(snapshot, subject);
    g_strv_builder_add(phrases, facts);
}

char *gui_view_dup_speech(HlView *view)
{
    g_autoptr(GStrvBuilder) phrases = g_strv_builder_new();
    hl_view_describe_message(view, phrases);
    HlHit focus = hl_view_get_focus(view);
    if (focus.speech) {
        g_strv_builder_add(phrases, focus.speech);
    } else if (focus.table) {
        hl_table_describe_row(focus.table, focus.row, phrases);
        g_autofree char *range = gui_hit_dup_range(&focus);
        g_strv_builder_add(phrases, range ? range : "");
    } else {
        describe_subject(hl_view_get_analysis(view), focus.subject, phrases);
        g_strv_builder_add(phrases, focus.detail ? focus.detail : "");
    }

    g_auto(GStrv) list = g_strv_builder_end(phrases);
    g_autofree char *joined = g_strjoinv("\n", list);
    g_auto(GStrv) lines = g_strsplit(joined, "\n", -1);
    GString *speech = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_autofree char *phrase = gui_clip_text(g_strstrip(*line), MOST_PHRASE_CHARS);
        if (*phrase && speech->len > 0)
            g_string_append(speech, strchr(".?!", speech->str[speech->len - 1]) ? " " : ". ");
        g_string_append(speech, phrase);
    }
    return g_string_free(speech, FALSE);
}
