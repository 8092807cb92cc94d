/* Spells instructions for people. */
#include "code/code-private.h"

#include <hotloupe/format.h>

enum {
    MNEMONIC_COLUMNS = 9
};

/* Numbers get their colour. "ptr" says nothing that the brackets do not. */
static void spell_operands(const char *text, size_t length, HlAppendFunc append, void *data)
{
    for (const char *at = text, *end = text + length; at < end;) {
        size_t run = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
        run = CLAMP(run, 1, (size_t)(end - at));
        bool is_noise = g_str_has_prefix(at, "ptr ");
        if (!is_noise)
            append(data, at, run, g_ascii_isdigit(*at) ? HL_COLOR_NUMBER : HL_COLOR_TEXT);
        at += run + is_noise;
    }
}

static void spell(const HlInstruction *self, bool is_short, HlAppendFunc append, void *data)
{
    size_t length = strlen(self->mnemonic);
    append(data, self->mnemonic, length,
           self->kind == HL_INSTRUCTION_DATA || (self->flags & HL_INSTRUCTION_PADDING)
               ? HL_COLOR_COMMENT
           : self->kind == HL_INSTRUCTION_PLAIN ? HL_COLOR_TEXT
                                                : HL_COLOR_KEYWORD);
    if (!*self->operands)
        return;
    append(data, "         ", is_short ? MNEMONIC_COLUMNS - MIN(length, MNEMONIC_COLUMNS - 1) : 1,
           HL_COLOR_TEXT);
    g_autofree char *target = self->target_block != HL_NONE && is_short
                                  ? g_strdup_printf("B%u", self->target_block + 1)
                              : self->target_name && is_short ? hl_name_shorten(self->target_name)
                                                              : g_strdup(self->target_name);
    const char *comma = self->target ? strrchr(self->operands, ',') : NULL;
    if (!is_short && !target)
        append(data, self->operands, strlen(self->operands), HL_COLOR_TEXT);
    else
        spell_operands(self->operands,
                       !target ? strlen(self->operands)
                       : comma ? (size_t)(comma - self->operands) + 2
                               : 0,
                       append, data);
    if (target)
        append(data, target, strlen(target), HL_COLOR_FUNCTION);
}

void hl_code_spell_instruction(const HlCode *code, uint32_t index, HlAppendFunc append, void *data)
{
    spell(hl_code_get_instruction(code, index), true, append, data);
}

static void append_plain(void *string, const char *text, size_t length, HlColorRole color)
{
    g_string_append_len(string, text, (gssize)length);
}

char *hl_code_dup_instruction_text(const HlCode *code, uint32_t index)
{
    GString *text = g_string_new(NULL);
    spell(hl_code_get_instruction(code, index), false, append_plain, text);
    return g_string_free(text, FALSE);
}
