/* The tables of a saved profile that have no time axis. They are read through the builder, which
 * checks them as it does any trace's. Only the stacks go past it, being merged already. */
#include "saved/sections.h"

enum {
    WALKS_FRAME_POINTERS = 1 << 0,
    HAS_EXIT_STATUS = 1 << 1,
};

/* --- Writing --- */

void hl_pack_categories(HlPacker *out, const HlProfile *profile, HlCategoryId first)
{
    hl_pack_number(out, hl_profile_count_categories(profile) - first);
    for (HlCategoryId id = first; id < hl_profile_count_categories(profile); id++)
        hl_pack_text(out, hl_profile_get_category_key(profile, id));
}

void hl_pack_process(HlPacker *out, const HlProcess *process)
{
    hl_pack_signed(out, process->pid);
    hl_pack_signed(out, process->lifetime.start_ns);
    hl_pack_signed(out, process->lifetime.end_ns);
    hl_pack_text(out, process->name);
    hl_pack_text(out, process->command_line);
    hl_pack_signed(out, process->parent_pid);
}

void hl_pack_thread(HlPacker *out, const HlThread *thread)
{
    hl_pack_number(out, thread->process);
    hl_pack_signed(out, thread->tid);
    hl_pack_signed(out, thread->lifetime.start_ns);
    hl_pack_signed(out, thread->lifetime.end_ns);
    hl_pack_text(out, thread->name);
}

void hl_pack_modules(HlPacker *out, const HlProfile *profile, HlModuleId first)
{
    hl_pack_number(out, hl_profile_count_modules(profile) - first);
    for (HlModuleId id = first; id < hl_profile_count_modules(profile); id++) {
        const HlModule *module = hl_profile_get_module(profile, id);
        const char *texts[] = {module->path,     module->name,       module->architecture,
                               module->build_id, module->debug_path, module->debug_id,
                               module->anchor};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            hl_pack_text(out, texts[i]);
        hl_pack_number(out, module->kind);
        hl_pack_number(out, module->address_kind);
        hl_pack_number(out, module->category);
        hl_pack_number(out, module->inode);
        hl_pack_signed(out, module->recorded_at);
    }
}

void hl_pack_bodies(HlPacker *out, const HlProfile *profile, uint32_t first, bool with_code)
{
    hl_pack_number(out, profile->bodies->len - first);
    for (uint32_t i = first; i < profile->bodies->len; i++) {
        const HlStoredBody *stored = profile->bodies->pdata[i];
        const HlBody *body = &stored->body;
        hl_pack_number(out, stored->start);
        hl_pack_number(out, stored->address);
        hl_pack_number(out, stored->length);
        hl_pack_bytes(out, body->code, with_code && body->code ? stored->length : 0);
        hl_pack_text(out, body->tier);
        hl_pack_number(out, body->method);
        hl_pack_number(out, body->n_places);
        for (const HlBodyPlace *at = body->places; at < body->places + body->n_places; at++) {
            hl_pack_number(out, at->offset);
            hl_pack_number(out, at->line);
            hl_pack_text(out, at->file);
        }
    }
}

void hl_pack_frames(HlPacker *out, const HlProfile *profile, HlFrameId first)
{
    hl_pack_number(out, hl_profile_count_frames(profile) - first);
    for (HlFrameId id = first; id < hl_profile_count_frames(profile); id++) {
        const HlFrame *frame = hl_profile_get_frame(profile, id);
        hl_pack_id(out, frame->module);
        hl_pack_number(out, frame->flags);
        hl_pack_number(out, frame->address);
        hl_pack_text(out, frame->name);
        hl_pack_text(out, frame->file);
        hl_pack_number(out, frame->line);
        hl_pack_number(out, frame->category);
        hl_pack_text(out, frame->definition_file);
        hl_pack_number(out, frame->definition_line);
        hl_pack_number(out, frame->definition_column);
        hl_pack_number(out, frame->entry);
        hl_pack_number(out, frame->body);
    }
}

enum {
    AHEAD = 1 << 20, /* stacks, whose pages another core readies while these are read */
};

void hl_pack_stacks(HlPacker *out, const HlProfile *profile)
{
    const HlStack *stacks = hl_profile_get_stacks(profile);
    uint32_t count = hl_profile_count_stacks(profile);
    for (HlStackId id = 0, end = 0; id < count; id = end) {
        for (end = id + 1;
             end < MIN(count, id + HL_MAX_STACK_RUN) && stacks[end].parent == end - 1;)
            end++;
        hl_pack_number(out, end - id);
        hl_pack_id(out, stacks[id].parent);
        for (HlStackId row = id; row < end; row++)
            hl_pack_number(out, stacks[row].frame);
    }
    hl_pack_number(out, 0);
}

/* These notes are about this machine's settings and the archive, and not about the trace. */
static bool is_of_trace(const HlNote *note)
{
    return !g_str_equal(note->kind, "category-rules") && !g_str_equal(note->kind, "several-traces");
}

void hl_pack_notes(HlPacker *out, const HlProfile *profile)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < hl_profile_count_notes(profile); i++)
        count += is_of_trace(hl_profile_get_note(profile, i));
    hl_pack_number(out, count);
    for (uint32_t i = 0; i < hl_profile_count_notes(profile); i++) {
        const HlNote *note = hl_profile_get_note(profile, i);
        if (!is_of_trace(note))
            continue;
        hl_pack_text(out, note->kind);
        hl_pack_text(out, note->title);
        hl_pack_text(out, note->cause);
        hl_pack_text(out, note->remedy);
        hl_pack_real(out, note->share);
    }
}

void hl_pack_tables(HlPacker *out, const HlProfile *profile, bool with_code)
{
    hl_pack_number(out, (profile->walks_frame_pointers ? WALKS_FRAME_POINTERS : 0) |
                            (profile->has_exit_status ? HAS_EXIT_STATUS : 0));
    if (profile->has_exit_status)
        hl_pack_signed(out, profile->exit_status);
    hl_pack_categories(out, profile, HL_CATEGORY_FIRST_OWN);
    hl_pack_number(out, hl_profile_count_processes(profile));
    for (HlProcessId id = 0; id < hl_profile_count_processes(profile); id++)
        hl_pack_process(out, hl_profile_get_process(profile, id));
    hl_pack_number(out, hl_profile_count_threads(profile));
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        hl_pack_thread(out, hl_profile_get_thread(profile, id));
    hl_pack_modules(out, profile, 0);
    hl_pack_bodies(out, profile, 0, with_code);
    hl_pack_frames(out, profile, 0);
    hl_pack_stacks(out, profile);
    hl_pack_notes(out, profile);
}

/* --- Reading --- */

/* Those of the rule files come first in a profile, and differ from one machine to the next. */
void hl_unpack_categories(HlUnpacker *in, HlBuilder *builder, HlVector *categories)
{
    for (HlCategoryId id = categories->count; id < HL_CATEGORY_FIRST_OWN; id++)
        HL_UNPACKER_APPEND(in, categories, id);
    HL_UNPACK_EACH (in, i) {
        HlCategoryId id = hl_builder_add_category(builder, hl_unpack_name(in));
        HL_UNPACKER_APPEND(in, categories, id);
    }
}

void hl_unpack_process(HlUnpacker *in, HlBuilder *builder, HlProcessId id)
{
    int64_t pid = hl_unpack_signed(in);
    int64_t start_ns = hl_unpack_signed(in);
    int64_t end_ns = hl_unpack_signed(in);
    const char *name = hl_unpack_name(in);
    const char *command_line = hl_unpack_text(in);
    int64_t parent_pid = hl_unpacker_get_version(in) >= 2 ? hl_unpack_signed(in) : -1;
    if (!hl_unpacker_is_ok(in))
        return;
    if (id == builder->profile->processes.count)
        hl_saved_check_row(in, builder, id, hl_builder_add_process(builder, pid, start_ns));
    hl_builder_end_process(builder, id, end_ns);
    hl_builder_name_process(builder, id, name);
    hl_builder_set_command_line(builder, id, command_line);
    hl_builder_set_parent(builder, id, parent_pid);
}

void hl_unpack_thread(HlUnpacker *in, HlBuilder *builder, HlThreadId id)
{
    HlProcessId process = hl_unpack_below(in, builder->profile->processes.count);
    int64_t tid = hl_unpack_signed(in);
    int64_t start_ns = hl_unpack_signed(in);
    int64_t end_ns = hl_unpack_signed(in);
    const char *name = hl_unpack_name(in);
    if (!hl_unpacker_is_ok(in))
        return;
    if (id == builder->profile->threads.count)
        hl_saved_check_row(in, builder, id, hl_builder_add_thread(builder, process, tid, start_ns));
    hl_builder_end_thread(builder, id, end_ns);
    hl_builder_name_thread(builder, id, name);
}

void hl_unpack_modules(HlUnpacker *in, HlBuilder *builder, const HlVector *categories)
{
    HlModuleId first = builder->profile->modules.count;
    HL_UNPACK_EACH (in, id) {
        HlModule module = {sizeof module};
        const char **texts[] = {&module.path,     &module.name,       &module.architecture,
                                &module.build_id, &module.debug_path, &module.debug_id,
                                &module.anchor};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            *texts[i] = hl_unpack_text(in);
        module.kind = hl_unpack_below(in, HL_MODULE_JIT + 1);
        module.address_kind = hl_unpack_below(in, HL_ADDRESS_BYTECODE + 1);
        module.category = hl_unpack_category(in, categories);
        module.inode = hl_unpack_number(in);
        module.recorded_at = hl_unpack_signed(in);
        hl_saved_check_row(in, builder, first + id, hl_builder_add_module(builder, &module));
    }
}

void hl_unpack_bodies(HlUnpacker *in, HlBuilder *builder)
{
    HlVector places = {0};
    HL_UNPACK_EACH (in, i) {
        HlStoredBody stored = {{sizeof stored.body}, hl_unpack_number(in)};
        stored.address = hl_unpack_number(in);
        stored.length = hl_unpack_number(in);
        g_autoptr(GBytes) code = hl_unpack_bytes(in);
        size_t size = 0;
        const uint8_t *bytes = g_bytes_get_data(code, &size);
        stored.body.code = size > 0 ? bytes : NULL;
        stored.body.tier = hl_unpack_text(in);
        stored.body.method = hl_unpack_below(in, UINT64_C(1) << 32);
        places.count = 0;
        HL_UNPACK_EACH (in, k) {
            HlBodyPlace place = {hl_unpack_below(in, UINT64_C(1) << 32)};
            place.line = hl_unpack_below(in, UINT64_C(1) << 32);
            place.file = hl_unpack_text(in);
            HL_UNPACKER_APPEND(in, &places, place);
        }
        stored.body.n_places = places.count;
        stored.body.places = places.data;
        if (hl_unpacker_require(in, size == 0 || size == stored.length))
            hl_builder_add_body(builder, &stored);
    }
    hl_vector_clear(&places);
}

void hl_unpack_frames(HlUnpacker *in, HlBuilder *builder, const HlVector *categories)
{
    HlFrameId first = builder->profile->frames.count;
    HL_UNPACK_EACH (in, id) {
        HlFrame frame = {sizeof frame, hl_unpack_id(in, builder->profile->modules.count)};
        frame.flags = hl_unpack_below(in, HL_FRAME_IN_PAUSE << 1);
        frame.address = hl_unpack_number(in);
        frame.name = hl_unpack_text(in);
        frame.file = hl_unpack_text(in);
        frame.line = hl_unpack_below(in, UINT64_C(1) << 32);
        frame.category = hl_unpack_category(in, categories);
        if (hl_unpacker_get_version(in) >= 2) {
            frame.definition_file = hl_unpack_text(in);
            frame.definition_line = hl_unpack_below(in, UINT64_C(1) << 32);
            frame.definition_column = hl_unpack_below(in, UINT64_C(1) << 32);
            frame.entry = hl_unpack_number(in);
            frame.body = hl_unpack_below(in, builder->profile->bodies->len + 1);
        }
        hl_saved_check_row(in, builder, first + id, hl_builder_add_frame(builder, &frame));
    }
}

static void unpack_stacks(HlUnpacker *in, HlBuilder *builder)
{
    HlVector *stacks = &builder->profile->stacks;
    uint32_t n_frames = builder->profile->frames.count;
    uint32_t ready = 0; /* rows whose pages have been asked for */
    for (uint32_t length; (length = hl_unpack_below(in, HL_MAX_STACK_RUN + 1)) > 0;) {
        uint64_t frames[HL_MAX_STACK_RUN];
        HlStackId parent = hl_unpack_id(in, stacks->count);
        hl_unpack_numbers(in, frames, length);
        while (stacks->capacity - stacks->count < length && hl_unpacker_is_ok(in)) {
            if (!hl_vector_grow(stacks, sizeof(HlStack)))
                hl_unpacker_fail_memory(in);
        }
        if (stacks->capacity - ready >= AHEAD && ready - MIN(ready, stacks->count) < AHEAD) {
            hl_populate_soon(&HL_AT(stacks, HlStack, ready), AHEAD * sizeof(HlStack));
            ready += AHEAD;
        }
        uint64_t highest = 0;
        for (uint32_t i = 0, count = hl_unpacker_is_ok(in) ? length : 0; i < count; i++) {
            HL_AT(stacks, HlStack, stacks->count) = (HlStack){parent, (HlFrameId)frames[i]};
            parent = stacks->count++;
            highest = MAX(highest, frames[i]);
        }
        hl_unpacker_require(in, highest < n_frames);
    }
    builder->has_merged_stacks = true;
    builder->n_stack_handles = stacks->count;
}

void hl_unpack_notes(HlUnpacker *in, HlBuilder *builder)
{
    HL_UNPACK_EACH (in, index) {
        HlNote note = {sizeof note, hl_unpack_name(in)};
        note.title = hl_unpack_name(in);
        note.cause = hl_unpack_name(in);
        note.remedy = hl_unpack_text(in);
        note.share = hl_unpack_real(in);
        if (hl_unpacker_is_ok(in))
            hl_builder_add_note(builder, &note);
        hl_saved_check_row(in, builder, index, index);
    }
}

void hl_unpack_tables(HlUnpacker *in, HlBuilder *builder, HlVector *categories)
{
    HlProfile *profile = builder->profile;
    uint32_t flags = hl_unpack_below(in, HAS_EXIT_STATUS << 1);
    profile->walks_frame_pointers = flags & WALKS_FRAME_POINTERS;
    profile->has_exit_status = flags & HAS_EXIT_STATUS;
    profile->exit_status = profile->has_exit_status ? hl_unpack_signed(in) : 0;
    hl_unpack_categories(in, builder, categories);
    HL_UNPACK_EACH (in, id)
        hl_unpack_process(in, builder, id);
    HL_UNPACK_EACH (in, id)
        hl_unpack_thread(in, builder, id);
    builder->file_modified_at = 0; /* that is when it was saved, not when it was recorded */
    hl_unpack_modules(in, builder, categories);
    if (hl_unpacker_get_version(in) >= 2)
        hl_unpack_bodies(in, builder);
    hl_unpack_frames(in, builder, categories);
    unpack_stacks(in, builder);
    hl_unpack_notes(in, builder);
}

void hl_saved_check_row(HlUnpacker *in, HlBuilder *builder, uint32_t expected, uint32_t added)
{
    if (builder->error && builder->error->code == HL_ERROR_LIMIT)
        hl_unpacker_fail(in, g_error_copy(builder->error));
    hl_unpacker_require(in, !builder->error && added == expected);
}
