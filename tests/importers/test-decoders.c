/* The tables of the bundled decoders. check-events.py holds their values against TraceEvent's. */
#include "support.h"

static void check_decoder(const HlEventDecoder *decoder)
{
    g_assert_true(g_uuid_string_is_valid(decoder->guid));
    g_assert_nonnull(decoder->events->name);
    for (const HlEventDescription *event = decoder->events; event->name; event++) {
        g_autoptr(HlLayout) layout = hl_layout_new(event->layout, 8);
        if (!hl_layout_is_whole(layout))
            g_test_fail_printf("%s of %s has a wrong layout", event->name, decoder->id);
        for (const HlEventDescription *other = decoder->events; other < event; other++) {
            if (other->id == event->id && other->version == event->version)
                g_test_fail_printf("%s hides %s", other->name, event->name);
        }
    }
}

static void test_every_layout_is_whole(void)
{
    const GPtrArray *decoders = hl_registry_get_components(test_registry(), HL_COMPONENT_DECODER);
    g_assert_nonnull(hl_registry_find(test_registry(), HL_COMPONENT_DECODER, "kernel-process"));
    g_assert_nonnull(hl_registry_find(test_registry(), HL_COMPONENT_DECODER, "dotnet-runtime"));
    for (guint i = 0; i < decoders->len; i++)
        check_decoder(((const HlComponent *)decoders->pdata[i])->decoder);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/decoders/every-layout-is-whole", test_every_layout_is_whole);
    return g_test_run();
}
