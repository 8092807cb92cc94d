/* See changes.h. */
#include "changes.h"

#include "format.h"

enum {
    STRING_BLOCK_BYTES = 64 << 10,
    MAX_PATH_BYTES = 4096,
};

void perf_changes_init(PerfChanges *changes)
{
    changes->list = g_array_new(FALSE, FALSE, sizeof(PerfChange));
    changes->strings = g_string_chunk_new(STRING_BLOCK_BYTES);
}

void perf_change_drop_code(PerfChange *change)
{
    if (change->type == PERF_CHANGE_JIT_CODE)
        g_clear_pointer(&change->code, perf_jit_code_free);
}

void perf_changes_clear(PerfChanges *changes)
{
    for (guint i = changes->n_applied; i < changes->list->len; i++)
        perf_change_drop_code(&g_array_index(changes->list, PerfChange, i));
    g_array_unref(changes->list);
    g_string_chunk_free(changes->strings);
}

static const char *take_name(PerfChanges *changes, HlCursor *body)
{
    HlCursor name = hl_cursor_slice(body, MIN(body->left, MAX_PATH_BYTES));
    return g_string_chunk_insert_const(changes->strings, hl_cursor_string(&name));
}

/* MMAP2 tells which file it was by a build id, or else by a device and an inode. */
static void take_file_identity(PerfChanges *changes, HlCursor *body, PerfChange *change)
{
    if (change->misc & PERF_MISC_MMAP_BUILD_ID) {
        uint8_t length = hl_cursor_u8(body);
        hl_cursor_take(body, 3); /* reserved */
        const uint8_t *bytes = hl_cursor_take(body, PERF_BUILD_ID_BYTES);
        g_autofree char *id = bytes ? perf_spell_build_id(bytes, length) : NULL;
        change->build_id = id ? g_string_chunk_insert_const(changes->strings, id) : NULL;
    } else {
        hl_cursor_u64(body); /* the device */
        change->inode = hl_cursor_u64(body);
        hl_cursor_u64(body); /* the inode's generation */
    }
    change->is_simpleperf_jit = hl_cursor_u32(body) & PERF_PROTECTION_SIMPLEPERF_JIT;
    hl_cursor_u32(body); /* its flags */
}

static void parse_mapping(PerfChanges *changes, HlCursor *body, PerfChange *change)
{
    change->pid = (int32_t)hl_cursor_u32(body);
    change->tid = (int32_t)hl_cursor_u32(body);
    change->start = hl_cursor_u64(body);
    change->length = hl_cursor_u64(body);
    change->file_offset = hl_cursor_u64(body);
    if (change->type == PERF_RECORD_MMAP2)
        take_file_identity(changes, body, change);
    change->type = PERF_RECORD_MMAP;
    change->name = take_name(changes, body);
}

static void parse_kernel_symbol(PerfChanges *changes, HlCursor *body, PerfChange *change)
{
    change->start = hl_cursor_u64(body);
    change->length = hl_cursor_u32(body);
    change->is_bpf = hl_cursor_u16(body) == PERF_KSYMBOL_BPF;
    change->is_removal = hl_cursor_u16(body) & PERF_KSYMBOL_UNREGISTER;
    change->name = take_name(changes, body);
}

static void parse_name(PerfChanges *changes, HlCursor *body, PerfChange *change)
{
    change->pid = (int32_t)hl_cursor_u32(body);
    change->tid = (int32_t)hl_cursor_u32(body);
    change->name = take_name(changes, body);
}

static void parse_fork_or_exit(HlCursor *body, PerfChange *change)
{
    change->pid = (int32_t)hl_cursor_u32(body);
    change->parent_pid = (int32_t)hl_cursor_u32(body);
    change->tid = (int32_t)hl_cursor_u32(body);
    change->parent_tid = (int32_t)hl_cursor_u32(body);
    /* An older perf sets no bit, but leaves the record's own time at zero. */
    change->is_made_up = hl_cursor_u64(body) == 0 || change->misc & PERF_MISC_FORK_MADE_UP;
}

bool perf_changes_add(PerfChanges *changes, const PerfRecord *record, int64_t time_ns)
{
    PerfChange change;
    memset(&change, 0, sizeof change);
    change.time_ns = time_ns;
    change.type = record->type;
    change.misc = record->misc;

    HlCursor body = record->body;
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        parse_mapping(changes, &body, &change);
    else if (record->type == PERF_RECORD_KSYMBOL)
        parse_kernel_symbol(changes, &body, &change);
    else if (record->type == PERF_RECORD_COMM)
        parse_name(changes, &body, &change);
    else
        parse_fork_or_exit(&body, &change);
    if (!body.failed)
        g_array_append_val(changes->list, change);
    return !body.failed;
}

static int compare_times(const void *left, const void *right, void *unused)
{
    int64_t a = ((const PerfChange *)left)->time_ns;
    int64_t b = ((const PerfChange *)right)->time_ns;
    return (a > b) - (a < b);
}

void perf_changes_sort(PerfChanges *changes)
{
    if (changes->n_applied < changes->list->len)
        g_qsort_with_data(&g_array_index(changes->list, PerfChange, changes->n_applied),
                          (int)(changes->list->len - changes->n_applied), sizeof(PerfChange),
                          compare_times, NULL);
}
