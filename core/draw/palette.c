/* The colours, light then dark. Blue means selection and yellow a search match, so no category
 * is either of those. */
#include "draw/canvas-private.h"
#include "model/format-private.h"

static const uint32_t roles[][2] = {
    [HL_COLOR_VIEW] = {0xffffff, 0x1e1e1e},
    [HL_COLOR_BAND] = {0xf6f6f7, 0x28282a},
    [HL_COLOR_TEXT] = {0x241f31, 0xeeeeec},
    [HL_COLOR_SECONDARY_TEXT] = {0x5e5c64, 0xb0afb4},
    [HL_COLOR_GRID] = {0xebebed, 0x303033},
    [HL_COLOR_DIVIDER] = {0xd5d5d9, 0x444448},
    [HL_COLOR_BAR] = {0xb4b4bc, 0x6c6c74},
    [HL_COLOR_SELECTION] = {0x1c71d8, 0x78aeed},
    [HL_COLOR_SELECTION_TEXT] = {0xffffff, 0x10203a},
    [HL_COLOR_SELECTED_ROW] = {0xe1edfb, 0x223650},
    [HL_COLOR_MATCH] = {0xffe45c, 0x6b5a00},
    [HL_COLOR_MATCH_OUTLINE] = {0x8f6a00, 0xf8e45c},
    [HL_COLOR_KEYWORD] = {0x813d9c, 0xdc9ff0},
    [HL_COLOR_TYPE] = {0x0b6e75, 0x6fd3c7},
    [HL_COLOR_FUNCTION] = {0x1a5fb4, 0x99c1f1},
    [HL_COLOR_NUMBER] = {0x9c4a00, 0xf2c18a},
    [HL_COLOR_STRING] = {0x26702f, 0x9ddc8f},
    [HL_COLOR_COMMENT] = {0x66646c, 0xa3a2a8},
    [HL_COLOR_HOT] = {0xc65a11, 0xf5a345},
    [HL_COLOR_RUNNING] = {0x23285a, 0xe4e7ff},
    [HL_COLOR_READY] = {0x8fd400, 0xb6f000},
    [HL_COLOR_BLOCKED] = {0xdfa3ad, 0x7d4450},
};

typedef struct {
    uint32_t tint[2];
    uint32_t solid[2];
} Shades;

static const Shades built_in[HL_CATEGORY_FIRST_OWN] = {
    [HL_CATEGORY_DEFAULT] = {{0xececee, 0x343437}, {0xa8a8b0, 0x77777f}},
    [HL_CATEGORY_APPLICATION] = {{0xd5e4f5, 0x2f435c}, {0x8db4e2, 0x7fa8d9}},
    [HL_CATEGORY_LIBRARY] = {{0xcfebdc, 0x27493b}, {0x54b08c, 0x4fb58c}},
    [HL_CATEGORY_SYSTEM] = {{0xe6e5e2, 0x3e3e40}, {0xc0bfbc, 0x8e8d8a}},
    [HL_CATEGORY_KERNEL] = {{0xfbdfc8, 0x5a3c24}, {0xee9a4d, 0xeba05c}},
    [HL_CATEGORY_MANAGED] = {{0xcdeaee, 0x22484e}, {0x4bb0bf, 0x5cbfce}},
    [HL_CATEGORY_GC] = {{0xf8d5df, 0x5b2f3e}, {0xc2456f, 0xe57ba0}},
    [HL_CATEGORY_JIT] = {{0xece8c3, 0x4a4624}, {0xa0932a, 0xc4b74f}},
    [HL_CATEGORY_RUNTIME] = {{0xe7daf3, 0x47385c}, {0x8a5fbf, 0xb08ae0}},
    /* Marks are stronger than any category's tint, so that they stand out. */
    {{0xf9a8a8, 0x8c2226}, {0xe01b24, 0xf66151}},
    {{0xffbe6f, 0x8a4200}, {0xe66100, 0xffa348}},
    {{0x8fe0a4, 0x17623a}, {0x26a269, 0x57e389}},
    {{0x7fdcdc, 0x0f5e63}, {0x0b8f96, 0x4fd2d9}},
    {{0xd3a6ee, 0x64308a}, {0x9141ac, 0xc88af0}},
    {{0xfaa9d8, 0x86255f}, {0xd6359a, 0xf582c6}},
    {{0xd9b78f, 0x684727}, {0x865e3c, 0xcdab8f}},
};

static const Shades cycle[] = {
    {{0xd9dcf7, 0x373b63}, {0x7f88dc, 0x939bea}}, {{0xdcecc8, 0x384a26}, {0x83b04a, 0x95c25c}},
    {{0xf7d9d3, 0x5c332c}, {0xd9705c, 0xe88c7a}}, {{0xc9ece6, 0x214a44}, {0x3fae9c, 0x55c4b2}},
    {{0xf1d7ee, 0x553252}, {0xbd62b2, 0xd485ca}}, {{0xeadfcf, 0x4c3f2d}, {0xb08c5a, 0xc4a272}},
    {{0xd3e6ee, 0x2b4450}, {0x5f9bb5, 0x78b2cb}}, {{0xe3dfe9, 0x433d4c}, {0x9486a8, 0xab9dbf}},
};

enum {
    PAINT = 1 << 30, /* in place of a category, with a colour in its low 24 bits */
    RGB = 0xffffff,
};

static HlColor opaque(uint32_t rgb)
{
    return rgb << 8 | 0xff;
}

HlColor hl_canvas_get_color(const HlCanvas *canvas, HlColorRole role)
{
    g_return_val_if_fail(role < G_N_ELEMENTS(roles), 0);
    HlColor color = opaque(roles[role][canvas->dark]);
    bool is_faint = role == HL_COLOR_SECONDARY_TEXT || role == HL_COLOR_GRID ||
                    role == HL_COLOR_DIVIDER || role == HL_COLOR_BAR;
    if (canvas->high_contrast && is_faint)
        return hl_color_mix(color, opaque(roles[HL_COLOR_TEXT][canvas->dark]), 0.45);
    return color;
}

/* The hues are all as bright, to suit both styles, and leave out the selection's blue. */
HlCategoryId hl_paint_for_name(const char *name)
{
    static const uint32_t hues[] = {0x8f5fdb, 0xcf52c0, 0xe0505f, 0xe58a2e,
                                    0xa8a825, 0x4aad4a, 0x1fadb5};
    uint32_t steps = 8 * (G_N_ELEMENTS(hues) - 1);
    uint32_t step = (uint32_t)((uint64_t)(g_str_hash(name) * 0x9e3779b1U) * steps >> 32);
    return PAINT |
           hl_color_mix(opaque(hues[step / 8]), opaque(hues[step / 8 + 1]), step % 8 / 8.0) >> 8;
}

HlCategoryId hl_paint_for_marker(const HlMarker *marker)
{
    for (uint32_t i = 0; i < marker->n_fields; i++) {
        const char *text = marker->fields[i].value;
        if (g_str_equal(marker->fields[i].key, "color") && *text == '#' &&
            strspn(text + 1, "0123456789abcdefABCDEF") == 6 && !text[7])
            return PAINT | (uint32_t)g_ascii_strtoull(text + 1, NULL, 16);
    }
    return hl_paint_for_name(marker->name);
}

static const Shades *get_shades(HlCategoryId category)
{
    if (category < G_N_ELEMENTS(built_in))
        return &built_in[category];
    return &cycle[(category - G_N_ELEMENTS(built_in)) % G_N_ELEMENTS(cycle)];
}

static bool is_paint(HlCategoryId category)
{
    return (category & ~(uint32_t)RGB) == PAINT;
}

HlColor hl_canvas_get_tint(const HlCanvas *canvas, HlCategoryId category)
{
    if (is_paint(category))
        return hl_color_mix(hl_canvas_get_color(canvas, HL_COLOR_VIEW), opaque(category & RGB),
                            0.35);
    return opaque(get_shades(category)->tint[canvas->dark]);
}

HlColor hl_canvas_get_solid(const HlCanvas *canvas, HlCategoryId category)
{
    return opaque(is_paint(category) ? category & RGB : get_shades(category)->solid[canvas->dark]);
}

HlCategoryId hl_category_for_owner(HlCategoryId category, bool is_of_others)
{
    return is_of_others && category == HL_CATEGORY_APPLICATION ? HL_CATEGORY_SYSTEM : category;
}

/* A mark's tint is strong already. */
HlColor hl_canvas_get_box_tint(const HlCanvas *canvas, HlCategoryId category, HlBoxStyle style)
{
    bool is_mark = category >= HL_CATEGORY_FIRST_MARK && category < HL_CATEGORY_FIRST_OWN;
    return hl_color_mix(hl_canvas_get_tint(canvas, category), hl_canvas_get_solid(canvas, category),
                        !(style & HL_BOX_MINE) || is_mark ? 0
                        : canvas->dark                    ? 0.25
                                                          : 0.55);
}

HlColor hl_canvas_get_heat(const HlCanvas *canvas, int64_t part, int64_t whole)
{
    static const struct {
        double percent;
        uint32_t color[2];
    } steps[] = {
        {20, {0xee7f33, 0xf5a345}}, {10, {0xf9a552, 0x9c5214}},  {5, {0xfdc97e, 0x74451b}},
        {2, {0xfee5b0, 0x4d3520}},  {0.5, {0xfff6e0, 0x332a22}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && whole > 0; i++) {
        if (100 * (double)part >= steps[i].percent * (double)whole)
            return opaque(steps[i].color[canvas->dark]);
    }
    return hl_canvas_get_color(canvas, HL_COLOR_VIEW);
}

void hl_canvas_draw_on_heat(HlCanvas *canvas, HlRect rect, int64_t part, int64_t whole,
                            const char *text)
{
    if (part <= 0 || whole <= 0)
        return;
    HlColor fill = hl_canvas_get_heat(canvas, part, whole);
    bool is_hottest = fill == hl_canvas_get_heat(canvas, whole, whole);
    bool is_cold = fill == hl_canvas_get_color(canvas, HL_COLOR_VIEW);
    if (!is_cold)
        hl_canvas_fill(canvas, rect, 3, fill);
    rect.width -= 4;
    hl_canvas_draw_text(canvas, rect, text,
                        HL_TEXT_TINY | HL_TEXT_RIGHT | HL_TEXT_SQUEEZED |
                            (is_hottest ? HL_TEXT_BOLD : 0),
                        hl_canvas_get_color(canvas, is_cold ? HL_COLOR_SECONDARY_TEXT
                                                    : is_hottest && canvas->dark ? HL_COLOR_VIEW
                                                                                 : HL_COLOR_TEXT));
}

void hl_canvas_draw_heat(HlCanvas *canvas, HlRect rect, int64_t part, int64_t whole)
{
    if (part > 0 && whole > 0)
        hl_canvas_draw_on_heat(canvas, rect, part, whole, hl_format_percent(part, whole).text);
}

HlColor hl_color_mix(HlColor from, HlColor to, double amount)
{
    HlColor mixed = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        double a = from >> shift & 0xff;
        double b = to >> shift & 0xff;
        mixed |= (HlColor)lround(a + (b - a) * CLAMP(amount, 0, 1)) << shift;
    }
    return mixed;
}

HlBoxStyle hl_box_style_for_difference(const HlDifference *difference)
{
    double change = fabs((double)difference->after - (double)difference->before);
    if (!difference->is_significant)
        return HL_BOX_NOISE;
    return (difference->after > difference->before ? HL_BOX_MORE : HL_BOX_LESS) |
           (change >= 0.3 * (double)difference->before   ? HL_BOX_BY_30_PERCENT
            : change >= 0.1 * (double)difference->before ? HL_BOX_BY_10_PERCENT
                                                         : 0);
}

/* More, then less: three fills, then text. They stay apart for every kind of colour blindness. */
static const uint32_t changes[2][4][2] = {
    {{0xfde6cf, 0x54402e}, {0xfac596, 0x7d4c20}, {0xf39c55, 0xa85410}, {0xa34700, 0xffb570}},
    {{0xd9ecf5, 0x2a424f}, {0xa9d3ea, 0x205875}, {0x6db4dc, 0x0f6c9e}, {0x0b6291, 0x7ccbf2}},
};

HlColor hl_canvas_get_change_fill(const HlCanvas *canvas, HlBoxStyle style)
{
    int step = style & HL_BOX_BY_30_PERCENT ? 2 : style & HL_BOX_BY_10_PERCENT ? 1 : 0;
    return style & HL_BOX_NOISE ? hl_canvas_get_tint(canvas, HL_CATEGORY_DEFAULT)
                                : opaque(changes[(style & HL_BOX_LESS) != 0][step][canvas->dark]);
}

HlColor hl_canvas_get_change_ink(const HlCanvas *canvas, HlBoxStyle style)
{
    return style & HL_BOX_NOISE ? hl_canvas_get_color(canvas, HL_COLOR_SECONDARY_TEXT)
                                : opaque(changes[(style & HL_BOX_LESS) != 0][3][canvas->dark]);
}

HlColor hl_canvas_get_change_color(const HlCanvas *canvas, const HlDifference *difference)
{
    return hl_canvas_get_change_ink(canvas, hl_box_style_for_difference(difference));
}
