/* Where and when a trace was recorded. */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>

static const char *intern_known(HlBuilder *builder, const char *text)
{
    return text && *text ? hl_builder_intern(builder, text) : NULL;
}

void hl_builder_set_machine(HlBuilder *builder, const HlMachine *machine)
{
    HlMachine *own = &builder->profile->machine;
    hl_struct_copy(own, sizeof *own, machine);
    own->name = intern_known(builder, own->name);
    own->system = intern_known(builder, own->system);
    own->processor = intern_known(builder, own->processor);
    own->origin_of = intern_known(builder, own->origin_of);
    if (own->origin_ns < -HL_MAX_TIME || own->origin_ns > HL_MAX_TIME || own->unix_ns < 0 ||
        own->unix_ns > HL_MAX_TIME)
        *own = (HlMachine){own->size, own->name, own->system, own->processor, own->n_processors};
}

const HlMachine *hl_profile_get_machine(const HlProfile *profile)
{
    return &profile->machine;
}

char *hl_machine_dup_start(const HlMachine *machine)
{
    int64_t start_us = machine->unix_ns / 1000 - machine->origin_ns / 1000;
    g_autoptr(GDateTime) second =
        machine->unix_ns ? g_date_time_new_from_unix_utc(start_us / G_USEC_PER_SEC) : NULL;
    g_autoptr(GDateTime) start = second ? g_date_time_add(second, start_us % G_USEC_PER_SEC) : NULL;
    return start ? g_date_time_format_iso8601(start) : NULL;
}

static void add_fact(GPtrArray *facts, const char *title, char *value)
{
    if (value) {
        g_ptr_array_add(facts, g_strdup(title));
        g_ptr_array_add(facts, value);
    }
}

GStrv hl_machine_list_facts(const HlMachine *machine)
{
    GPtrArray *facts = g_ptr_array_new();
    add_fact(facts, _("Started"), hl_machine_dup_start(machine));
    add_fact(facts, _("Machine"), g_strdup(machine->name));
    add_fact(facts, _("System"), g_strdup(machine->system));
    if (machine->n_processors > 0)
        add_fact(facts, _("Processors"),
                 g_strdup_printf(machine->processor ? "%u × %s" : "%u%s", machine->n_processors,
                                 machine->processor ? machine->processor : ""));
    else
        add_fact(facts, _("Processors"), g_strdup(machine->processor));
    if (machine->origin_of)
        /* Translators: a time, and another program, such as PerfView */
        add_fact(facts, _("Time Zero"),
                 g_strdup_printf(_("%.3f ms in %s"), (double)-machine->origin_ns / 1e6,
                                 machine->origin_of));
    g_ptr_array_add(facts, NULL);
    return (GStrv)g_ptr_array_free(facts, FALSE);
}
