/* See log.h. The runtime's own events are not described, so the decoders are asked. */
#include "log.h"

#include "event-names.h"
#include "nettrace/layouts.h"

HlEventFormId log_add_form(HlBuilder *builder, const NettraceEvent *event, uint8_t pointer_size,
                           bool is_marker)
{
    const NettraceType *type = event->type;
    const char *provider = type->provider;
    const HlEventDescription *known =
        *type->name && type->fields->len > 0
            ? NULL
            : hl_builder_describe_event(builder, provider, type->id, event->version, &provider);
    /* The runtime lists no fields at all for an event with one that it cannot describe. */
    bool is_described = *type->name && (type->fields->len > 0 || event->payload.left == 0);
    g_autofree char *layout = is_described ? nettrace_type_dup_layout(type) : NULL;
    g_autofree char *number = event_dup_unknown_name(type->id);
    const char *name = known ? known->name : *type->name ? type->name : number;
    return hl_builder_add_event_form(
        builder, &(HlEventForm){sizeof(HlEventForm), provider, name, known ? known->layout : layout,
                                pointer_size, event_find_phase(type->opcode, name), NULL,
                                is_marker ? HL_MARK_ALL : HL_MARK_NOTHING});
}
