/* Large arrays that are given back are taken again, and no others. */
#include "base/spares.h"

#include <string.h>

static const size_t least = HL_LEAST_SPARE_BYTES;

static char *take_filled(size_t size, int value)
{
    char *array = HL_TAKE_ARRAY(char, size);
    g_assert_nonnull(array);
    return memset(array, value, size);
}

/* The kernel may drop whole pages of a spare, but not the one in which it starts. */
static void test_the_nearest_is_taken(void)
{
    char *small = take_filled(least, 's');
    char *large = take_filled(2 * least, 'l');
    HL_GIVE_ARRAY(small, least);
    HL_GIVE_ARRAY(large, 2 * least);
    g_free(take_filled(least / 2, 0));

    g_autofree char *shrunk = HL_TAKE_ARRAY(char, 2 * least - 9);
    g_autofree char *grown = HL_TAKE_ARRAY(char, 3 * least);
    g_assert_cmpint(shrunk[0], ==, 'l');
    g_assert_cmpint(grown[0], ==, 's');
    grown[3 * least - 1] = 1;
    g_assert_false(hl_spares_free());
}

static void test_only_large_ones_are_kept(void)
{
    HL_GIVE_ARRAY(HL_TAKE_ARRAY(char, least - 1), least - 1);
    HL_GIVE_ARRAY((char *)NULL, least);
    g_assert_false(hl_spares_free());

    char *arrays[20];
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        arrays[i] = HL_TAKE_ARRAY(char, least);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        HL_GIVE_ARRAY(arrays[i], least);
    g_assert_true(hl_spares_free());
    g_assert_false(hl_spares_free());
}

static void test_a_lack_of_memory_frees_them(void)
{
    HL_GIVE_ARRAY(HL_TAKE_ARRAY(char, least), least);
    g_assert_null(hl_try_array(SIZE_MAX, 2, false));
    g_assert_false(hl_spares_free());
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/spares/the-nearest-is-taken", test_the_nearest_is_taken);
    g_test_add_func("/spares/only-large-ones-are-kept", test_only_large_ones_are_kept);
    g_test_add_func("/spares/a-lack-of-memory-frees-them", test_a_lack_of_memory_frees_them);
    return g_test_run();
}
