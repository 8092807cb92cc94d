/* See etl-writer.h. */
#include "etl-writer.h"

#include "xpress-writer.h"

#include <string.h>

#define SECOND INT64_C(10000000)
#define YEAR_2020 INT64_C(132223104000000000)

enum {
    BUFFER_HEADER_BYTES = 72,
    N_BUFFERS_AT = 72 + 32 + 36,
};

static void put_number(GByteArray *bytes, uint64_t value, int size)
{
    value = GUINT64_TO_LE(value);
    g_byte_array_append(bytes, (const uint8_t *)&value, size);
}

static void put_filler(GByteArray *bytes, int value, guint count)
{
    g_byte_array_set_size(bytes, bytes->len + count);
    if (count > 0)
        memset(bytes->data + bytes->len - count, value, count);
}

static void put_wide_text(GByteArray *bytes, const char *text)
{
    glong length = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, &length, NULL);
    for (glong i = 0; i <= length; i++)
        put_number(bytes, units[i], 2);
}

/* The analyzer does not see that each caller has started the list. */
/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
static void put_values(const EtlWriter *writer, GByteArray *bytes, const char *letters,
                       va_list values)
{
    int pointer_size = writer->layout.pointer_size;
    for (const char *letter = letters; *letter; letter++) {
        if (strchr("bhw", *letter)) {
            put_number(bytes, va_arg(values, unsigned),
                       *letter == 'b'   ? 1
                       : *letter == 'h' ? 2
                                        : 4);
        } else if (strchr("qp", *letter)) {
            put_number(bytes, va_arg(values, uint64_t), *letter == 'q' ? 8 : pointer_size);
        } else if (*letter == 's') {
            const char *text = va_arg(values, const char *);
            g_byte_array_append(bytes, (const uint8_t *)text, strlen(text) + 1);
        } else if (*letter == 't') {
            put_wide_text(bytes, va_arg(values, const char *));
        } else if (*letter == 'z') {
            put_filler(bytes, 0, va_arg(values, unsigned));
        } else if (*letter == 'r') {
            guint size = va_arg(values, unsigned);
            g_byte_array_append(bytes, va_arg(values, const uint8_t *), size);
        } else {
            g_assert_true(*letter == 'a');
            Addresses addresses = va_arg(values, Addresses);
            for (size_t i = 0; i < addresses.count; i++)
                put_number(bytes, addresses.values[i], pointer_size);
        }
    }
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */

#define PUT_ARGUMENTS(writer, bytes, letters)                                                      \
    G_STMT_START                                                                                   \
    {                                                                                              \
        va_list values;                                                                            \
        va_start(values, letters);                                                                 \
        put_values(writer, bytes, letters, values);                                                \
        va_end(values);                                                                            \
    }                                                                                              \
    G_STMT_END

static void put(const EtlWriter *writer, GByteArray *bytes, const char *letters, ...)
{
    PUT_ARGUMENTS(writer, bytes, letters);
}

static void put_guid(GByteArray *bytes, const char *text)
{
    static const int places[] = {6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        put_number(bytes,
                   g_ascii_xdigit_value(text[places[i]]) * 16 +
                       g_ascii_xdigit_value(text[places[i] + 1]),
                   1);
}

static void set_number(GByteArray *bytes, guint offset, uint32_t value, size_t size)
{
    value = GUINT32_TO_LE(value);
    memcpy(bytes->data + offset, &value, size);
}

static void write_buffer(EtlWriter *writer, int cpu, GByteArray *records)
{
    GByteArray *file = writer->file;
    guint start = file->len;
    bool is_packed = writer->layout.is_compressed && start > 0;
    guint filled = BUFFER_HEADER_BYTES + records->len;
    put(writer, file, "zhhwwhhz", 40, cpu, 1, writer->layout.is_compressed ? 3 : 0, filled,
        is_packed ? 0x60 : 0x20, start == 0 ? 4 : 0, 16);
    if (is_packed)
        xpress_compress(file, records->data, records->len);
    else
        g_byte_array_append(file, records->data, records->len);
    if (!writer->layout.is_compressed)
        put_filler(file, 0xff, writer->layout.buffer_size - filled);
    set_number(file, start, file->len - start, 4);
    g_array_append_val(writer->buffer_ends, file->len);
    set_number(file, N_BUFFERS_AT, writer->buffer_ends->len, 4);
    g_byte_array_set_size(records, 0);
}

/* `size_at` is where the record's header states its size. */
static void write_record(EtlWriter *writer, GByteArray *record, guint size_at)
{
    while (writer->buffers->len <= (guint)writer->cpu)
        g_ptr_array_add(writer->buffers, g_byte_array_new());
    GByteArray *buffer = writer->buffers->pdata[writer->cpu];
    set_number(record, size_at, record->len, 2);
    put_filler(record, 0, -record->len % 8);
    g_assert_cmpuint(BUFFER_HEADER_BYTES + record->len, <=, writer->layout.buffer_size);
    if (BUFFER_HEADER_BYTES + buffer->len + record->len > writer->layout.buffer_size)
        write_buffer(writer, writer->cpu, buffer);
    g_byte_array_append(buffer, record->data, record->len);
}

GByteArray *etl_flush(EtlWriter *writer)
{
    for (guint cpu = 0; cpu < writer->buffers->len; cpu++) {
        GByteArray *buffer = writer->buffers->pdata[cpu];
        if (buffer->len > 0)
            write_buffer(writer, (int)cpu, buffer);
    }
    return writer->file;
}

static bool is_wide(const EtlWriter *writer)
{
    return writer->layout.pointer_size == 8;
}

void etl_write_kernel(EtlWriter *writer, int group, int opcode, int version, const char *letters,
                      ...)
{
    g_autoptr(GByteArray) record = g_byte_array_sized_new(512);
    bool names_caller = group == MEMORY_GROUP || group == HEAP_GROUP;
    bool is_switch = group == THREAD_GROUP && opcode == 36;
    if (group == PERFINFO_GROUP || group == STACK_GROUP || (is_switch && writer->n_counters > 0)) {
        put(writer, record, "bbbbhbbq", version, writer->n_counters, is_wide(writer) ? 0x11 : 0x10,
            0xc0, 0, opcode, group, U64(writer->ticks));
        for (int i = 0; i < writer->n_counters; i++)
            put_number(record, writer->counters[i], 8);
    } else {
        put(writer, record, "hbbhbbwwqz", version, is_wide(writer) ? 2 : 1, 0xc0, 0, opcode, group,
            names_caller ? writer->tid : 1, names_caller ? writer->pid : 1, U64(writer->ticks), 8);
    }
    PUT_ARGUMENTS(writer, record, letters);
    write_record(writer, record, 4);
}

void etl_write_classic(EtlWriter *writer, const char *guid, int opcode, const char *letters, ...)
{
    g_autoptr(GByteArray) record = g_byte_array_new();
    put(writer, record, "hbbbbhwwq", 0, is_wide(writer) ? 0x14 : 0x0a, 0xc0, opcode, 0, 2,
        writer->tid, writer->pid, U64(writer->ticks));
    put_guid(record, guid);
    put_filler(record, 0, 8);
    PUT_ARGUMENTS(writer, record, letters);
    write_record(writer, record, 0);
}

void etl_add_item(EtlWriter *writer, int type, const char *letters, ...)
{
    g_autoptr(GByteArray) data = g_byte_array_new();
    PUT_ARGUMENTS(writer, data, letters);
    guint padding = -data->len % 8;
    put(writer, writer->items, "hhhhrz", 8 + data->len + padding, type, 1, data->len, data->len,
        data->data, padding);
}

void etl_write_event(EtlWriter *writer, const char *guid, int id, int version, const char *letters,
                     ...)
{
    g_autoptr(GByteArray) record = g_byte_array_new();
    GByteArray *items = writer->items;
    put(writer, record, "hbbhhwwq", 0, is_wide(writer) ? 0x13 : 0x12, 0xc0, items->len > 0, 0,
        writer->tid, writer->pid, U64(writer->ticks));
    put_guid(record, guid);
    put(writer, record, "hbzbhzwz", id, version, 2, writer->opcode, writer->task, 16,
        writer->activity, 12);
    for (guint at = 0, size; at < items->len; at += size) {
        size = items->data[at] | items->data[at + 1] << 8;
        items->data[at + 4] = at + size < items->len; /* whether another follows */
    }
    g_byte_array_append(record, items->data, items->len);
    g_byte_array_set_size(items, 0);
    PUT_ARGUMENTS(writer, record, letters);
    write_record(writer, record, 0);
}

EtlWriter *etl_writer_new(const EtlLayout *layout)
{
    EtlWriter *writer = g_new(EtlWriter, 1);
    *writer = (EtlWriter){
        .ticks = layout->start_seconds * SECOND,
        .layout = *layout,
        .file = g_byte_array_new(),
        .items = g_byte_array_new(),
        .buffers = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref),
        .buffer_ends = g_array_new(FALSE, FALSE, sizeof(guint)),
    };
    writer->layout.pointer_size = layout->pointer_size ? layout->pointer_size : 8;
    writer->layout.buffer_size = layout->buffer_size ? layout->buffer_size : 4096;

    uint64_t boot = YEAR_2020 + layout->boot_seconds * SECOND;
    uint64_t start = boot + writer->ticks;
    uint32_t mode = 1 | (layout->is_merged ? 0x10000 : 0) | (layout->is_compressed ? 0x4000000 : 0);
    etl_write_kernel(writer, 0, 0, 2,
                     "wwwwq"
                     "wwwwwwww"
                     "ppz"
                     "qqqww"
                     "tt",
                     writer->layout.buffer_size, 0x0501000a,
                     layout->windows_build ? layout->windows_build : 19041, 8,
                     layout->is_unfinished ? 0 : start + 60 * SECOND, 156250, 0, mode, 0, 1,
                     writer->layout.pointer_size, layout->n_lost_events, 2000, U64(0), U64(0), 176,
                     boot, U64(layout->clock ? 1 : SECOND), start, MAX(layout->clock, 1), 0, "Test",
                     "");
    etl_flush(writer);
    return writer;
}

void etl_writer_free(EtlWriter *writer)
{
    g_byte_array_unref(writer->file);
    g_byte_array_unref(writer->items);
    g_ptr_array_unref(writer->buffers);
    g_array_unref(writer->buffer_ends);
    g_free(writer);
}

void etl_write_process(EtlWriter *writer, int opcode, uint32_t pid, const char *name)
{
    static const uint8_t sid[] = {1, 1, 0, 0, 0, 0, 0, 5, 18, 0, 0, 0};
    etl_write_kernel(writer, PROCESS_GROUP, opcode, 4, "pwwwwpwpprsttt", U64(0), pid, 4, 1, 259,
                     U64(0), 0, U64(0), U64(0), (int)sizeof sid, sid, name, "run --fast", "", "");
}

void etl_write_thread(EtlWriter *writer, int opcode, uint32_t pid, uint32_t tid, const char *name)
{
    etl_write_kernel(writer, THREAD_GROUP, opcode, 3, name ? "wwzt" : "wwz", pid, tid,
                     7 * writer->layout.pointer_size + 8, name);
}

void etl_write_image(EtlWriter *writer, int opcode, uint32_t pid, uint64_t base, uint64_t size,
                     const char *path)
{
    bool is_load = opcode == STARTS;
    etl_write_kernel(writer, is_load ? PROCESS_GROUP : IMAGE_GROUP, is_load ? 10 : opcode, 3,
                     "ppwwwwpzt", base, size, pid, 0, 0, 0, base, 16, path);
}

void etl_write_sample(EtlWriter *writer, uint32_t tid, uint64_t address)
{
    etl_write_kernel(writer, PERFINFO_GROUP, 46, 2, "pwhbb", address, tid, 1, 8 << 3, 0);
}

void etl_write_stack(EtlWriter *writer, int64_t event_ticks, uint32_t tid, Addresses addresses)
{
    etl_write_kernel(writer, STACK_GROUP, 32, 2, "qwwa", U64(event_ticks), writer->pid, tid,
                     addresses);
}

void etl_write_key_use(EtlWriter *writer, int64_t event_ticks, uint32_t tid, bool is_kernel,
                       uint64_t key)
{
    etl_write_kernel(writer, STACK_GROUP, is_kernel ? 37 : 38, 2, "qwwp", U64(event_ticks),
                     writer->pid, tid, key);
}

void etl_write_key_definition(EtlWriter *writer, uint64_t key, Addresses addresses)
{
    etl_write_kernel(writer, STACK_GROUP, 35, 2, "pa", key, addresses);
}

void etl_write_method(EtlWriter *writer, int opcode, uint64_t address, uint32_t size,
                      const char *name)
{
    etl_write_event(writer, opcode == STARTS ? RUNTIME_GUID : RUNDOWN_GUID,
                    opcode == STARTS ? 143 : 144, 1, "qqqwwwttth", address, U64(1), address, size,
                    0, 8, "App", name, "void  ()", 0);
}

uint64_t etl_get_kernel_base(const EtlWriter *writer)
{
    return is_wide(writer) ? UINT64_C(0xfffff80000000000) : 0x80000000;
}

EtlWriter *etl_writer_new_usual(const EtlLayout *layout)
{
    EtlWriter *writer = etl_writer_new(layout);
    writer->pid = 4000;
    writer->tid = 7;
    etl_write_process(writer, AT_OPENING, 4000, "app.exe");
    etl_write_thread(writer, AT_OPENING, 4000, 7, "main");
    etl_write_image(writer, AT_OPENING, 0, etl_get_kernel_base(writer), 0x10000,
                    "\\SystemRoot\\nt");
    etl_write_image(writer, AT_OPENING, 4000, 0x10000, 0x10000, "C:\\app");
    etl_write_classic(writer, IMAGE_ID_GUID, 36, "pwzws", U64(0), 0, 16, 0, "");
    return writer;
}
