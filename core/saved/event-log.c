/* The machine, the transfers and the log of events of a saved profile. The log is a frame of its
 * own at the file's end, so that it is unpacked only when it is wanted. */
#include "model/event-log.h"
#include "saved/sections.h"

#include <hotloupe/transfers.h>

void hl_pack_machine(HlPacker *out, const HlMachine *machine)
{
    hl_pack_text(out, machine->name);
    hl_pack_text(out, machine->system);
    hl_pack_text(out, machine->processor);
    hl_pack_number(out, machine->n_processors);
    hl_pack_signed(out, machine->origin_ns);
    hl_pack_signed(out, machine->unix_ns);
    hl_pack_text(out, machine->origin_of);
}

void hl_unpack_machine(HlUnpacker *in, HlBuilder *builder)
{
    HlMachine machine = {sizeof machine, hl_unpack_text(in)};
    machine.system = hl_unpack_text(in);
    machine.processor = hl_unpack_text(in);
    machine.n_processors = hl_unpack_below(in, UINT64_C(1) << 32);
    machine.origin_ns = hl_unpack_signed(in);
    machine.unix_ns = hl_unpack_signed(in);
    machine.origin_of = hl_unpack_text(in);
    hl_builder_set_machine(builder, &machine);
}

void hl_pack_transfers(HlPacker *out, const HlProfile *profile)
{
    uint32_t count = 0;
    const HlTransfer *rows = hl_profile_get_transfers(profile, &count);
    hl_pack_number(out, count);
    for (uint32_t i = 0; i < count; i++) {
        hl_pack_signed(out, rows[i].time.start_ns - (i ? rows[i - 1].time.start_ns : 0));
        hl_pack_number(out, (uint64_t)(rows[i].time.end_ns - rows[i].time.start_ns));
        hl_pack_number(out, (uint64_t)rows[i].bytes);
        hl_pack_text(out, rows[i].operation);
        hl_pack_text(out, rows[i].path);
        hl_pack_id(out, rows[i].process);
        hl_pack_id(out, rows[i].thread);
        hl_pack_number(out, rows[i].kind);
    }
}

void hl_unpack_transfers(HlUnpacker *in, HlBuilder *builder)
{
    HlTransfer row = {0};
    HL_UNPACK_EACH (in, i) {
        int64_t step_ns = hl_unpack_signed(in);
        hl_unpacker_require(in, i == 0 || step_ns >= 0);
        row.time.start_ns = (int64_t)((uint64_t)row.time.start_ns + (uint64_t)step_ns);
        row.time.end_ns = (int64_t)((uint64_t)row.time.start_ns + hl_unpack_number(in));
        row.bytes = (int64_t)hl_unpack_number(in);
        row.operation = hl_unpack_name(in);
        row.path = hl_unpack_name(in);
        row.process = hl_unpack_id(in, builder->profile->processes.count);
        row.thread = hl_unpack_id(in, builder->profile->threads.count);
        row.kind = hl_unpack_below(in, HL_TRANSFER_FAULT + 1);
        hl_builder_add_transfer(builder, &row);
        hl_saved_check_row(in, builder, i, i);
    }
}

void hl_pack_event_log(HlPacker *out, const HlEventStore *store)
{
    const HlEventLog *log = &store->log;
    const HlFormRow *forms = (const void *)store->forms->data;
    hl_pack_number(out, store->forms->len);
    for (const HlFormRow *form = forms; form < forms + store->forms->len; form++) {
        hl_pack_text(out, log->kinds[form->kind]->provider);
        hl_pack_text(out, log->kinds[form->kind]->name);
        hl_pack_text(out, form->text);
        hl_pack_number(out, form->pointer_size);
    }
    hl_pack_number(out, log->count);
    for (HlEventId id = 0; id < log->count; id++) {
        HlCursor bytes;
        hl_pack_number(out, (uint64_t)(hl_event_store_get_bytes(store, id, &bytes) - forms));
        hl_pack_signed(out, log->time_ns[id] - (id ? log->time_ns[id - 1] : 0));
        hl_pack_signed(out, log->duration_ns[id]);
        hl_pack_id(out, log->process[id]);
        hl_pack_id(out, log->thread[id]);
        hl_pack_id(out, log->stack[id]);
        hl_pack_bytes(out, bytes.at, bytes.left);
    }
}

void hl_unpack_event_log(HlUnpacker *in, HlBuilder *builder)
{
    const HlProfile *profile = builder->profile;
    HL_UNPACK_EACH (in, id) {
        HlEventForm form = {sizeof form, hl_unpack_name(in)};
        form.name = hl_unpack_name(in);
        form.layout = hl_unpack_name(in);
        form.pointer_size = hl_unpack_below(in, UINT64_C(1) << 32);
        hl_saved_check_row(in, builder, id, hl_builder_add_event_form(builder, &form));
    }
    HlLoggedEvent event = {sizeof event};
    HL_UNPACK_EACH (in, id) {
        event.form = hl_unpack_below(in, profile->events->forms->len);
        event.time_ns = (int64_t)((uint64_t)event.time_ns + (uint64_t)hl_unpack_signed(in));
        event.duration_ns = hl_unpack_signed(in);
        event.process = hl_unpack_id(in, profile->processes.count);
        event.thread = hl_unpack_id(in, profile->threads.count);
        event.stack = hl_unpack_id(in, profile->stacks.count);
        g_autoptr(GBytes) bytes = hl_unpack_bytes(in);
        event.bytes = hl_cursor(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        hl_builder_add_event(builder, &event);
        hl_saved_check_row(in, builder, id, id);
    }
}
