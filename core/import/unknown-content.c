/* See unknown-content.h. */
#include "import/unknown-content.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/json.h>
#include <hotloupe/plugin.h>

#define MAGIC(text) text, sizeof(text) - 1

/* What people bring in the belief that it is a trace. */
static const struct {
    const char *magic;
    size_t length;
    const char *message;
} kinds[] = {
    {MAGIC("# callgrind format"), N_("It is a Callgrind profile, which Hotloupe does not read.")},
    {MAGIC("version https://git-lfs"),
     N_("It is only a Git LFS pointer. Fetch the file with “git lfs pull”.")},
    {MAGIC("7z\xbc\xaf\x27\x1c"), N_("It is a 7z archive. Unpack it first.")},
    {MAGIC("Rar!\x1a\x07"), N_("It is a RAR archive. Unpack it first.")},
    {MAGIC("\x04\x22\x4d\x18"), N_("It is compressed with LZ4. Unpack it first.")},
    {MAGIC("PK\x03\x04"), N_("It is an archive inside an archive. Unpack it first.")},
    {MAGIC("<!doctype html"), N_("It is a web page, not a profile.")},
    {MAGIC("<html"), N_("It is a web page, not a profile.")},
    {MAGIC("<?xml"),
     N_("It is XML, such as a drawn flame graph, and not a profile that Hotloupe reads.")},
};

static bool starts_with(const char *head, size_t length, const char *magic, size_t magic_length)
{
    return length >= magic_length &&
           (memcmp(head, magic, magic_length) == 0 ||
            (magic[0] == '<' && !g_ascii_strncasecmp(head, magic, magic_length)));
}

static const char *describe(const char *head, size_t length)
{
    if (length == 0)
        return _("The file is empty.");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (starts_with(head, length, kinds[i].magic, kinds[i].length))
            return _(kinds[i].message);
    }
    if (head[0] == 0 && memcmp(head, head + 1, length - 1) == 0)
        return _("It starts with nothing but zeros. It was not written or copied to its end.");
    return _("It is not a profile in a format that Hotloupe reads.");
}

void hl_explain_unknown_content(HlSource *source, GError **error)
{
    g_autofree uint8_t *head = g_malloc0(HL_PROBE_BYTES + 1);
    int64_t length = hl_source_read(source, 0, head, HL_PROBE_BYTES, error);
    if (length < 0)
        return;
    g_auto(GStrv) keys = hl_json_list_keys(head, (size_t)length);
    g_autoptr(HlJson) json = keys && *keys ? hl_json_new(source, 0, UINT64_MAX) : NULL;
    if (!json || hl_json_finish(json, error))
        g_set_error_literal(
            error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
            json ? _("It is JSON, but not a profile in a format that Hotloupe reads.")
                 : describe((const char *)head, (size_t)length));
}
