/* See perf-writer.h. */
#include "perf-writer.h"

#include <string.h>
#include <zstd.h>

enum {
    N_FEATURES = 256,
    FILE_HEADER_BYTES = 104,
    USER_REGISTERS = 0x1c0,
    STACK_ROOM = 32,

    /* Odd and small, so that most records straddle two chunks. */
    CHUNK_BYTES = 53,
};

struct Writer {
    const Layout *layout;
    GArray *events;
    unsigned trailer_event;
    GByteArray *records;
    GArray *sample_ends;
    GByteArray *features[N_FEATURES];
    GByteArray *out; /* where put() writes */
    size_t record_start;
};

void writer_add_test(const char *path, GTestDataFunc test)
{
    static const Layout layouts[] = {
        {"file", .attribute_size = 128},
        {"pipe", .is_pipe = true, .attribute_size = 112},
        {"big-endian", .big_endian = true, .attribute_size = 200},
        {"big-endian-32-bit", .big_endian = true, .attribute_size = 128, .is_32_bit = true},
        {"big-endian-pipe", .is_pipe = true, .big_endian = true, .attribute_size = 136},
        {"zstd", .compression = 81, .attribute_size = 136},
        {"zstd2-pipe", .is_pipe = true, .compression = 83, .attribute_size = 136},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *name = g_strconcat(path, "/", layouts[i].label, NULL);
        g_test_add_data_func(name, &layouts[i], test);
    }
}

Writer *writer_new(const Layout *layout)
{
    Writer *writer = g_new0(Writer, 1);
    writer->layout = layout;
    writer->events = g_array_new(FALSE, FALSE, sizeof(Event));
    writer->records = g_byte_array_new();
    writer->sample_ends = g_array_new(FALSE, FALSE, sizeof(size_t));
    return writer;
}

void writer_free(Writer *writer)
{
    for (int i = 0; i < N_FEATURES; i++)
        g_clear_pointer(&writer->features[i], g_byte_array_unref);
    g_array_unref(writer->events);
    g_array_unref(writer->sample_ends);
    g_byte_array_unref(writer->records);
    g_free(writer);
}

void writer_start_app(Writer *writer)
{
    writer_name(writer, 7, 7, 0, 0, "app");
    writer_map(writer, (Mapping){7, .start = 0x1000, .length = 0x8000, .path = "/bin/app"});
}

Writer *writer_new_usual(const Layout *layout)
{
    Writer *writer = writer_new(layout);
    writer_event(writer, (Event){.type = 1,
                                 .period = 1000,
                                 .fields = USUAL_FIELDS,
                                 .flags = HAS_TRAILERS | BY_FREQUENCY});
    writer_start_app(writer);
    return writer;
}

static void poke(Writer *writer, size_t offset, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        writer->out->data[offset + (writer->layout->big_endian ? size - 1 - i : i)] =
            (uint8_t)(value >> 8 * i);
}

static void put(Writer *writer, uint64_t value, size_t size)
{
    g_byte_array_set_size(writer->out, writer->out->len + (guint)size);
    poke(writer, writer->out->len - size, value, size);
}

static void put_if(Writer *writer, uint64_t condition, uint64_t word)
{
    if (condition)
        put(writer, word, 8);
}

static void put_pair(Writer *writer, int first, int second)
{
    put(writer, (uint32_t)first, 4);
    put(writer, (uint32_t)second, 4);
}

static void put_words(Writer *writer, Words words)
{
    for (size_t i = 0; i < words.count; i++)
        put(writer, words.at[i], 8);
}

static void put_filler(Writer *writer, uint8_t byte, size_t count)
{
    while (count-- > 0)
        put(writer, byte, 1);
}

static void put_bytes(Writer *writer, const void *bytes, size_t length)
{
    g_byte_array_append(writer->out, bytes, (guint)length);
}

static void put_text(Writer *writer, const char *text)
{
    put_bytes(writer, text, strlen(text));
    put_filler(writer, 0, 8 - strlen(text) % 8);
}

static void put_string(Writer *writer, const char *text)
{
    put(writer, strlen(text) / 8 * 8 + 8, 4);
    put_text(writer, text);
}

static void put_build_id(Writer *writer, const char *hex)
{
    for (size_t i = 0; hex[i]; i += 2)
        put(writer, (uint64_t)g_ascii_xdigit_value(hex[i]) * 16 + g_ascii_xdigit_value(hex[i + 1]),
            1);
    put_filler(writer, 0, 20 - strlen(hex) / 2);
}

static void begin(Writer *writer, GByteArray *out, uint32_t type, uint16_t misc)
{
    writer->out = out;
    writer->record_start = out->len;
    put(writer, type, 4);
    put(writer, misc, 2);
    put(writer, 0, 2);
}

static void end(Writer *writer)
{
    g_assert_cmpuint(writer->out->len - writer->record_start, <=, UINT16_MAX);
    poke(writer, writer->record_start + 6, writer->out->len - writer->record_start, 2);
}

static const Event *get_event(const Writer *writer, unsigned index)
{
    return &g_array_index(writer->events, Event, index);
}

static uint64_t get_id(unsigned event)
{
    return 100 + 10 * event;
}

/* What perf makes up has time 0, id 0 and the first event's layout. */
static void end_with_trailer(Writer *writer, int pid, int tid, uint64_t time)
{
    const Event *event = get_event(writer, time ? writer->trailer_event : 0);
    uint64_t fields = event->flags & HAS_TRAILERS ? event->fields : 0;
    uint64_t id = time ? get_id(writer->trailer_event) : 0;
    if (fields & HAS_TID)
        put_pair(writer, pid, tid);
    put_if(writer, fields & HAS_TIME, time);
    put_if(writer, fields & HAS_ID, id);
    put_if(writer, fields & HAS_STREAM_ID, 999);
    put_if(writer, fields & HAS_CPU, 0);
    put_if(writer, fields & HAS_IDENTIFIER, id);
    end(writer);
}

void writer_event(Writer *writer, Event event)
{
    g_array_append_val(writer->events, event);
}

void writer_use_event(Writer *writer, unsigned event)
{
    writer->trailer_event = event;
}

static void put_counts(Writer *writer, uint64_t format, Words counts)
{
    bool is_group = format & READS_GROUP;
    put_if(writer, is_group, counts.count / 2);
    for (size_t i = 0; i < counts.count; i += 2) {
        put_if(writer, !is_group, counts.at[i]);
        if (i == 0 && format & READS_TIMES)
            put_words(writer, WORDS(777, 888));
        put_if(writer, is_group, counts.at[i]);
        put_if(writer, format & READS_ID, counts.at[i + 1]);
        put_if(writer, format & READS_LOST, 5);
    }
}

static void put_after_chain(Writer *writer, const Event *event, const Sample *sample)
{
    if (sample->raw) {
        put(writer, sample->raw->len, 4);
        put_bytes(writer, sample->raw->data, sample->raw->len);
    } else if (event->fields & HAS_RAW) {
        put(writer, 12, 4);
        put_filler(writer, 0xee, 12);
    }
    if (event->fields & HAS_BRANCHES) {
        put(writer, 1, 8);
        put_if(writer, event->branch_type & 1 << 17, 0); /* the hardware's index */
        put_words(writer, WORDS(0x1500, 0x1600, 0));
        put_if(writer, event->branch_type & 1 << 19, 0); /* counters */
    }
    if (sample->registers.count > 0) {
        put(writer, 2, 8);
        put_words(writer, sample->registers);
        put(writer, sample->stack.count * 8, 8);
        put_words(writer, sample->stack);
        put(writer, sample->stack_bytes, 8);
        return;
    }
    if (event->fields & HAS_REGISTERS)
        put_words(writer, sample->stack_bytes ? WORDS(2, 0, 0, 0) : WORDS(0));
    put_if(writer, event->fields & HAS_STACK_COPY, sample->stack_bytes ? STACK_ROOM : 0);
    if (sample->stack_bytes) {
        put_filler(writer, 0, STACK_ROOM);
        put(writer, sample->stack_bytes, 8);
    }
}

void writer_sample(Writer *writer, Sample sample)
{
    const Event *event = get_event(writer, sample.event);
    uint64_t id = get_id(sample.event) + sample.cpu % 2;
    begin(writer, writer->records, 9, sample.mode ? sample.mode : IN_USER);
    put_if(writer, event->fields & HAS_IDENTIFIER, id);
    put_if(writer, event->fields & HAS_IP, sample.ip);
    if (event->fields & HAS_TID)
        put_pair(writer, sample.pid, sample.tid ? sample.tid : sample.pid);
    put_if(writer, event->fields & HAS_TIME, sample.time);
    put_if(writer, event->fields & HAS_ADDR, 0xdada);
    put_if(writer, event->fields & HAS_ID, id);
    put_if(writer, event->fields & HAS_STREAM_ID, 999);
    if (event->fields & HAS_CPU)
        put_pair(writer, (int)sample.cpu, 0);
    put_if(writer, event->fields & HAS_PERIOD, MAX(sample.period, 1));
    if (event->fields & HAS_READ)
        put_counts(writer, event->read_format, sample.counts);
    if (event->fields & HAS_CHAIN) {
        put(writer, sample.chain.count, 8);
        put_words(writer, sample.chain);
    }
    put_after_chain(writer, event, &sample);
    end(writer);
    size_t offset = writer->records->len;
    g_array_append_val(writer->sample_ends, offset);
}

void writer_map(Writer *writer, Mapping mapping)
{
    bool is_mmap2 = mapping.inode || mapping.build_id;
    uint16_t mode = mapping.pid == -1 ? IN_KERNEL : IN_USER;
    uint16_t misc = mapping.misc | (mapping.misc & 7 ? 0 : mode) | (mapping.build_id ? 1 << 14 : 0);
    begin(writer, writer->records, is_mmap2 ? 10 : 1, misc);
    put_pair(writer, mapping.pid, mapping.pid);
    put_words(writer, WORDS(mapping.start, mapping.length, mapping.offset));
    if (mapping.build_id) {
        put(writer, strlen(mapping.build_id) / 2, 1);
        put_filler(writer, 0, 3);
        put_build_id(writer, mapping.build_id);
    } else if (is_mmap2) {
        put_pair(writer, 8, 1);
        put_words(writer, WORDS(mapping.inode, 3));
    }
    if (is_mmap2)
        put_pair(writer, (int)(5 | mapping.protection), 2); /* PROT_READ | PROT_EXEC, MAP_PRIVATE */
    put_text(writer, mapping.path);
    end_with_trailer(writer, mapping.pid, mapping.pid, mapping.time);
}

void writer_name(Writer *writer, int pid, int tid, uint64_t time, uint16_t misc, const char *name)
{
    begin(writer, writer->records, 3, misc);
    put_pair(writer, pid, tid);
    put_text(writer, name);
    end_with_trailer(writer, pid, tid, time);
}

void writer_fork(Writer *writer, int pid, int tid, int parent, uint64_t time, uint16_t misc)
{
    begin(writer, writer->records, 7, misc);
    put_pair(writer, pid, parent);
    put_pair(writer, tid, parent);
    put(writer, time, 8);
    end_with_trailer(writer, parent, parent, time);
}

void writer_exit(Writer *writer, int pid, int tid, uint64_t time)
{
    begin(writer, writer->records, 4, 0);
    put_pair(writer, pid, 1);
    put_pair(writer, tid, 1);
    put(writer, time, 8);
    end_with_trailer(writer, pid, tid, time);
}

void writer_kernel_symbol(Writer *writer, uint64_t time, uint64_t start, uint32_t length,
                          bool is_removal, const char *name)
{
    begin(writer, writer->records, 17, 0);
    put(writer, start, 8);
    put(writer, length, 4);
    put(writer, 1, 2); /* BPF */
    put(writer, is_removal, 2);
    put_text(writer, name);
    end_with_trailer(writer, 0, 0, time);
}

void writer_switch(Writer *writer, int pid, uint64_t time, bool is_out)
{
    begin(writer, writer->records, 14, is_out ? MISC_13 : 0);
    end_with_trailer(writer, pid, pid, time);
}

void writer_record(Writer *writer, uint32_t type, int pid, uint64_t time, Words words)
{
    begin(writer, writer->records, type, 0);
    put_words(writer, words);
    if (type < 64)
        end_with_trailer(writer, pid, pid, time);
    else
        end(writer);
}

void writer_bytes(Writer *writer, const void *bytes, size_t length)
{
    g_byte_array_append(writer->records, bytes, (guint)length);
}

static GByteArray *open_feature(Writer *writer, unsigned feature)
{
    if (!writer->features[feature])
        writer->features[feature] = g_byte_array_new();
    return writer->out = writer->features[feature];
}

void writer_empty_feature(Writer *writer, unsigned feature)
{
    open_feature(writer, feature);
}

void writer_feature(Writer *writer, unsigned feature, const GByteArray *content)
{
    if (feature == 1 && writer->layout->is_pipe) {
        begin(writer, writer->records, 66, 0);
        put_pair(writer, (int)content->len, 0);
        end(writer);
    } else {
        open_feature(writer, feature);
    }
    put_bytes(writer, content->data, content->len);
}

void bytes_add_number(GByteArray *bytes, uint64_t value, size_t size, bool big_endian)
{
    put(&(Writer){&(Layout){.big_endian = big_endian}, .out = bytes}, value, size);
}

void bytes_add_string(GByteArray *bytes, const char *text)
{
    g_byte_array_append(bytes, (const uint8_t *)text, (guint)strlen(text) + 1);
}

void bytes_mutate(GRand *random, uint8_t *bytes, size_t start, size_t end)
{
    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
        uint8_t *byte = bytes + g_rand_int_range(random, (int)start, (int)end);
        *byte = g_rand_boolean(random) ? *byte ^ 1 << g_rand_int_range(random, 0, 8)
                                       : (uint8_t)g_rand_int(random);
    }
}

void writer_build_id(Writer *writer, uint16_t mode, const char *path, const char *hex,
                     bool states_length)
{
    begin(writer, writer->layout->is_pipe ? writer->records : open_feature(writer, 2), 67,
          mode | (states_length ? 1 << 15 : 0));
    put(writer, UINT32_MAX, 4);
    put_build_id(writer, hex);
    put(writer, states_length ? strlen(hex) / 2 : 0, 1);
    put_filler(writer, 0, 3);
    put_text(writer, path);
    end(writer);
}

void writer_text_feature(Writer *writer, unsigned feature, const char *text)
{
    g_byte_array_set_size(open_feature(writer, feature), 0);
    put_string(writer, text);
}

void writer_architecture(Writer *writer, const char *machine)
{
    writer_text_feature(writer, 6, machine);
}

void writer_arguments(Writer *writer, const char *const *arguments)
{
    open_feature(writer, 11);
    put(writer, g_strv_length((char **)arguments), 4);
    while (*arguments)
        put_string(writer, *arguments++);
}

void writer_wall_clock(Writer *writer, uint64_t wall_ns, uint64_t own_ns)
{
    open_feature(writer, 29);
    put_pair(writer, 1, 1);
    put_words(writer, WORDS(wall_ns, own_ns));
}

static void put_attribute(Writer *writer, const Event *event)
{
    size_t start = writer->out->len;
    uint64_t flags = 0;
    for (int bit = 0; bit < 64; bit++)
        flags |= (event->flags >> bit & 1) << (writer->layout->big_endian ? 63 - bit : bit);
    put_pair(writer, (int)event->type, (int)writer->layout->attribute_size);
    put_words(writer,
              WORDS(event->config, event->period, event->fields, event->read_format, flags, 0, 0, 0,
                    event->branch_type, event->registers ? event->registers : USER_REGISTERS));
    put_pair(writer, 0, event->flags & IS_MONOTONIC ? 1 : 0);
    put(writer, 0, 8);
    put(writer, 0, 4);
    put(writer, event->max_stack, 2);
    put_filler(writer, 0, 2);
    g_byte_array_set_size(writer->out,
                          (guint)MIN(writer->out->len, start + writer->layout->attribute_size));
    put_filler(writer, 0xaa, start + writer->layout->attribute_size - writer->out->len);
}

static void put_ids(Writer *writer, unsigned event)
{
    put_words(writer, WORDS(get_id(event), get_id(event) + 1));
}

static void add_standard_features(Writer *writer)
{
    if (!writer->features[3])
        writer_text_feature(writer, 3, "host");
    if (writer->layout->is_pipe)
        return;
    g_byte_array_set_size(open_feature(writer, 12), 0);
    put_pair(writer, (int)writer->events->len, (int)writer->layout->attribute_size);
    for (unsigned i = 0; i < writer->events->len; i++) {
        const Event *event = get_event(writer, i);
        put_attribute(writer, event);
        put(writer, 2, 4);
        put_string(writer, event->name ? event->name : "");
        put_ids(writer, i);
    }
}

/* One stream whose frame never ends, as perf writes it, with other records between its chunks. */
static void put_compressed(Writer *writer)
{
    ZSTD_CStream *stream = ZSTD_createCStream();
    for (size_t at = 0; at < writer->records->len; at += CHUNK_BYTES) {
        uint8_t packed[4 * CHUNK_BYTES];
        ZSTD_inBuffer input = {writer->records->data + at,
                               MIN(CHUNK_BYTES, writer->records->len - at), 0};
        ZSTD_outBuffer output = {packed, sizeof packed, 0};
        g_assert_cmpuint(ZSTD_compressStream2(stream, &output, &input, ZSTD_e_flush), ==, 0);

        bool is_padded = writer->layout->compression == 83;
        begin(writer, writer->out, writer->layout->compression, 0);
        put_if(writer, is_padded, output.pos);
        put_bytes(writer, packed, output.pos);
        put_filler(writer, 0xff, is_padded ? 8 - output.pos % 8 : 0);
        end(writer);
        begin(writer, writer->out, 68, 0); /* the end of a round */
        end(writer);
    }
    ZSTD_freeCStream(stream);
}

static void put_records(Writer *writer, GArray *sample_ends)
{
    for (guint i = 0; sample_ends && i < writer->sample_ends->len; i++) {
        size_t offset = writer->out->len + g_array_index(writer->sample_ends, size_t, i);
        g_array_append_val(sample_ends, offset);
    }
    if (writer->layout->compression)
        put_compressed(writer);
    else
        put_bytes(writer, writer->records->data, writer->records->len);
}

static void put_pipe(Writer *writer, GArray *sample_ends)
{
    put(writer, 16, 8);
    for (unsigned i = 0; i < writer->events->len; i++) {
        begin(writer, writer->out, 64, 0);
        put_attribute(writer, get_event(writer, i));
        put_ids(writer, i);
        end(writer);
        if (get_event(writer, i)->name) {
            begin(writer, writer->out, 78, 0);
            put_words(writer, WORDS(2, get_id(i)));
            put_text(writer, get_event(writer, i)->name);
            end(writer);
        }
    }
    for (unsigned i = 0; i < N_FEATURES; i++) {
        if (writer->features[i]) {
            begin(writer, writer->out, 80, 0);
            put(writer, i, 8);
            put_bytes(writer, writer->features[i]->data, writer->features[i]->len);
            end(writer);
        }
    }
    put_records(writer, sample_ends);
}

static void put_features(Writer *writer)
{
    size_t offset = writer->out->len;
    for (int i = 0; i < N_FEATURES; i++)
        offset += writer->features[i] ? 16 : 0;
    for (int i = 0; i < N_FEATURES; i++) {
        if (writer->features[i]) {
            put_words(writer, WORDS(offset, writer->features[i]->len));
            offset += writer->features[i]->len;
        }
    }
    for (int i = 0; i < N_FEATURES; i++) {
        if (writer->features[i])
            put_bytes(writer, writer->features[i]->data, writer->features[i]->len);
    }
}

static void put_file(Writer *writer, GArray *sample_ends)
{
    size_t n_events = writer->events->len;
    size_t entry = writer->layout->attribute_size + 16;
    size_t attributes = FILE_HEADER_BYTES + 16 * n_events;
    size_t data = attributes + entry * n_events;
    put_words(writer, WORDS(FILE_HEADER_BYTES, entry, attributes, entry * n_events, data, 0, 0, 0));
    int word_bits = writer->layout->is_32_bit ? 32 : 64;
    for (int first = 0; first < N_FEATURES; first += word_bits) {
        uint64_t word = 0;
        for (int bit = 0; bit < word_bits; bit++)
            word |= (uint64_t)(writer->features[first + bit] != NULL) << bit;
        put(writer, word, (size_t)word_bits / 8);
    }
    for (unsigned i = 0; i < n_events; i++)
        put_ids(writer, i);
    for (unsigned i = 0; i < n_events; i++) {
        put_attribute(writer, get_event(writer, i));
        put_words(writer, WORDS(FILE_HEADER_BYTES + 16 * i, 16));
    }
    put_records(writer, sample_ends);
    poke(writer, 48, writer->out->len - data, 8);
    put_features(writer);
}

GByteArray *writer_finish(Writer *writer, GArray *sample_ends)
{
    add_standard_features(writer);
    writer->out = g_byte_array_new();
    put(writer, UINT64_C(0x32454c4946524550), 8); /* "PERFILE2" */
    if (writer->layout->is_pipe)
        put_pipe(writer, sample_ends);
    else
        put_file(writer, sample_ends);
    return writer->out;
}

HlProfile *writer_load(Writer *writer)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    HlProfile *profile = test_load(file->data, file->len, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(hl_profile_get_format(profile), ==, "perf");
    return profile;
}
