/* See machine.h. The file's header has the least that is known, and the kernel's list of hardware
 * and a merge add to it. */
#include "machine.h"

#define FILETIME_OF_1970 UINT64_C(116444736000000000)
#define CLASS_OF_PROCESSORS "50127dc3-0f36-415e-a6cc-4cb3be910b65"

enum {
    COMPUTER_NAME_AT = 20,
    PROCESSOR_NAME_AT = 12,
};

typedef struct {
    char *name;
    char *product;
    char *processor;
} Facts;

/* A later record that is short or empty leaves the fact as it was. */
static void read_fact(char **fact, HlCursor text)
{
    g_autofree char *value = g_strstrip(win_read_text(&text));
    if (*value) {
        g_free(*fact);
        *fact = g_steal_pointer(&value);
    }
}

static void read_computer(void *data, EtlRecord *record, int64_t time_ns)
{
    HlCursor payload = record->payload;
    hl_cursor_take(&payload, COMPUTER_NAME_AT);
    read_fact(&((Facts *)data)->name, payload);
}

static void read_processor(void *data, EtlRecord *record, int64_t time_ns)
{
    HlCursor payload = record->payload;
    hl_cursor_take(&payload, PROCESSOR_NAME_AT);
    read_fact(&((Facts *)data)->processor, payload);
}

/* Older systems name their processor only among their devices. */
static void read_device(void *data, EtlRecord *record, int64_t time_ns)
{
    Facts *facts = data;
    HlCursor payload = record->payload;
    if (facts->processor || record->version < 4 ||
        !g_str_equal(hl_cursor_guid(&payload).text, CLASS_OF_PROCESSORS))
        return;
    hl_cursor_take_array(&payload, record->version == 4 ? 2 : 4, sizeof(uint32_t));
    hl_cursor_utf16(&payload); /* its id */
    hl_cursor_utf16(&payload); /* and its kind */
    read_fact(&facts->processor, payload);
}

static void read_build(void *data, EtlRecord *record, int64_t time_ns)
{
    HlCursor payload = record->payload;
    hl_cursor_u64(&payload);   /* when it was installed */
    hl_cursor_utf16(&payload); /* the build's full name */
    read_fact(&((Facts *)data)->product, payload);
}

void etl_add_machine(EtlJournal *journal, HlBuilder *builder)
{
    static const EtlApply handlers[ETL_N_TYPES] = {[ETL_COMPUTER] = read_computer,
                                                   [ETL_PROCESSOR] = read_processor,
                                                   [ETL_DEVICE] = read_device,
                                                   [ETL_BUILD] = read_build};
    Facts facts = {0};
    etl_journal_replay(journal, handlers, &facts);
    const EtlFile *file = journal->recording->files->pdata[0];
    g_autofree char *system =
        g_strdup_printf("%s (%u.%u.%u)", facts.product ? facts.product : "Windows",
                        file->major_version, file->minor_version, file->windows_build);
    uint64_t since_1970 = file->start_filetime - FILETIME_OF_1970;
    hl_builder_set_machine(builder, &(HlMachine){sizeof(HlMachine), facts.name, system,
                                                 facts.processor, file->n_processors, 0,
                                                 since_1970 < INT64_MAX / 2 / ETL_FILETIME_NS
                                                     ? (int64_t)since_1970 * ETL_FILETIME_NS
                                                     : 0,
                                                 "PerfView"});
    g_free(facts.name);
    g_free(facts.product);
    g_free(facts.processor);
}
