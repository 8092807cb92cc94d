/* See parser.h. Callbacks and walks call each other, no deeper than MAX_DEPTH. */
#include "parser.h"

#include <glib/gi18n-lib.h>

#define REFERENCE_KEY "$s"

enum {
    MAX_DEPTH = 64
};

void ff_parser_fail(FfParser *parser, HlError code, const char *message)
{
    if (!parser->error)
        parser->error = g_error_new_literal(HL_ERROR, (int)code, message);
}

static void descend(FfParser *parser)
{
    if (++parser->depth > MAX_DEPTH)
        ff_parser_fail(parser, HL_ERROR_LIMIT,
                       _("Its processes or slabs are nested more than 64 deep, which is the "
                         "limit."));
}

FfPassage ff_skip_passage(FfParser *parser)
{
    uint64_t offset = hl_json_get_offset(parser->json);
    hl_json_skip(parser->json);
    uint64_t end = hl_json_get_offset(parser->json);
    return (FfPassage){offset, end - offset};
}

void ff_read_passage(FfParser *parser, FfPassage passage, FfReadValue read, void *data)
{
    g_autoptr(HlJson) json = hl_json_new(parser->source, passage.offset, passage.length);
    HlJson *outer = parser->json;
    parser->json = json;
    descend(parser);
    if (!parser->error)
        read(parser, data);
    if (!parser->error)
        hl_json_finish(json, &parser->error);
    parser->depth--;
    parser->json = outer;
}

static const FfSlab *open_slab(FfParser *parser, int64_t number, FfReadValue read, void *data)
{
    const FfSlab *slab =
        parser->error ? NULL : ff_slabs_claim(parser->slabs, number, &parser->error);
    if (!slab || slab->type != FF_SLAB_JSON)
        return slab;
    ff_read_passage(parser, (FfPassage){slab->offset, slab->length}, read, data);
    return NULL;
}

bool ff_parse(HlSource *source, GStringChunk *text, FfReadValue read, void *data, GError **error)
{
    FfParser parser = {.source = source, .text = text};
    g_autoptr(FfSlabs) slabs = parser.slabs = ff_slabs_open(source, &parser.error);
    if (slabs)
        open_slab(&parser, ff_slabs_get_root(slabs), read, data);
    else
        ff_read_passage(&parser, (FfPassage){0, UINT64_MAX}, read, data);
    if (parser.error)
        g_propagate_error(error, parser.error);
    return !parser.error;
}

const FfSlab *ff_follow_reference(FfParser *parser, FfReadValue read, void *data)
{
    const FfSlab *slab = NULL;
    if (parser->slabs && hl_json_enter_object(parser->json))
        for (const char *key; (key = hl_json_next_key(parser->json));)
            if (g_str_equal(key, REFERENCE_KEY))
                slab = open_slab(parser, hl_json_read_integer(parser->json, -1), read, data);
    return parser->error ? NULL : slab;
}

/* A walk that goes on in another slab. */
typedef struct {
    FfReadMember read_member;
    FfReadValue read_item;
    void *data;
} Walk;

static void resume(FfParser *parser, void *data)
{
    const Walk *walk = data;
    if (walk->read_member)
        ff_read_object(parser, walk->read_member, walk->data);
    else
        ff_read_array(parser, walk->read_item, walk->data);
}

void ff_read_object(FfParser *parser, FfReadMember read, void *data)
{
    if (!hl_json_enter_object(parser->json))
        return;
    descend(parser);
    for (const char *key; !parser->error && (key = hl_json_next_key(parser->json));) {
        if (parser->slabs && g_str_equal(key, REFERENCE_KEY))
            open_slab(parser, hl_json_read_integer(parser->json, -1), resume,
                      &(Walk){.read_member = read, .data = data});
        else
            read(parser, key, data);
    }
    parser->depth--;
}

void ff_read_array(FfParser *parser, FfReadValue read, void *data)
{
    if (hl_json_peek(parser->json) == HL_JSON_OBJECT)
        ff_follow_reference(parser, resume, &(Walk){.read_item = read, .data = data});
    else if (hl_json_enter_array(parser->json))
        while (!parser->error && hl_json_next_item(parser->json))
            read(parser, data);
}

const char *ff_read_text(FfParser *parser)
{
    HlJsonType type = hl_json_peek(parser->json);
    if (type != HL_JSON_STRING && type != HL_JSON_NUMBER)
        return NULL;
    const char *text = hl_json_read_text(parser->json);
    return *text ? g_string_chunk_insert(parser->text, text) : NULL;
}
