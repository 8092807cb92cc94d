/* A third party's view for the tests of `serve`. With "wait", it is busy until it is cancelled, and
 * leaves the files "waiting" and "cancelled" to show that. */
#include <hotloupe/hotloupe.h>

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    if (hl_options_get_switch(options, "wait")) {
        g_file_set_contents("waiting", "", 0, NULL);
        while (!g_cancellable_is_cancelled(cancellable))
            g_usleep(5000);
        g_file_set_contents("cancelled", "", 0, NULL);
    }
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "word", "Word", HL_COLUMN_TEXT);
    hl_table_add_column(table, "file", "File", HL_COLUMN_TEXT);
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE, 0});
    hl_table_add_text(table, hl_options_get_text(options, "word"));
    hl_table_add_text(table, hl_options_get_text(options, "file"));
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "echo",
    .name = "Echo",
    .options =
        (const HlOption *const[]){
            &(const HlOption){sizeof(HlOption), "wait", "Wait", HL_OPTION_SWITCH},
            &(const HlOption){sizeof(HlOption), "word", "Word", HL_OPTION_TEXT,
                              .is_plain_text = true},
            &(const HlOption){sizeof(HlOption), "file", "File", HL_OPTION_TEXT},
            NULL,
        },
    .make_table = make_table,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "echo",
    .name = "Echo",
    .version = "1",
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
