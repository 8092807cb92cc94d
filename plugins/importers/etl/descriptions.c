/* See descriptions.h. */
#include "descriptions.h"

#include "event-info.h"
#include "manifest.h"

#include <hotloupe/keyed-table.h>

enum {
    MANIFEST_IS_XML = 1,
    MAX_MANIFEST_BYTES = 16 << 20,
    MAX_MANIFESTS = 16, /* different ones, of one provider */
};

typedef struct {
    HlRowKey key;         /* its GUID */
    HlCursor any_info;    /* for its name */
    GHashTable *maps;     /* name -> HlCursor; or NULL */
    GPtrArray *texts;     /* GBytes, of its whole manifests; or NULL */
    GPtrArray *manifests; /* EtlManifest, of the first so many texts */
} Provider;

typedef struct {
    HlRowKey key; /* a GUID, and an id or opcode with a version */
    HlCursor info;
} Info;

/* A manifest comes in pieces. */
typedef struct {
    HlRowKey key; /* a GUID and a process */
    GByteArray *text;
    uint16_t n_pieces; /* so far */
} Pieces;

struct EtlDescriptions {
    GHashTable *providers;
    GHashTable *infos;
    GHashTable *pieces;
};

static HlRowKey make_key(const uint8_t *guid, uint64_t rest)
{
    return HL_ROW_KEY(etl_u64_at(guid, 0), etl_u64_at(guid, sizeof(uint64_t)), rest);
}

static HlRowKey make_info_key(const uint8_t *guid, uint16_t id, uint8_t version)
{
    return make_key(guid, (uint64_t)id << 8 | version);
}

static void provider_clear(void *data)
{
    Provider *provider = data;
    g_clear_pointer(&provider->maps, g_hash_table_unref);
    g_clear_pointer(&provider->texts, g_ptr_array_unref);
    g_clear_pointer(&provider->manifests, g_ptr_array_unref);
}

static void pieces_clear(void *data)
{
    g_clear_pointer(&((Pieces *)data)->text, g_byte_array_unref);
}

static Provider *get_provider(EtlDescriptions *self, const uint8_t *guid)
{
    return hl_keyed_table_ensure(self->providers, make_key(guid, 0), sizeof(Provider));
}

static void add_info(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlDescriptions *self = data;
    EtlInfoKey about;
    record->payload.failed = !etl_info_read_key(record->payload, &about);
    if (record->payload.failed)
        return;
    Info *row = hl_keyed_table_ensure(
        self->infos, make_info_key(about.guid, about.id, about.version), sizeof *row);
    row->info = get_provider(self, about.guid)->any_info = record->payload;
}

static void add_map(void *data, EtlRecord *record, int64_t time_ns)
{
    const uint8_t *guid = hl_cursor_take(&record->payload, ETL_GUID_BYTES);
    if (!guid)
        return;
    Provider *provider = get_provider(data, guid);
    if (!provider->maps)
        provider->maps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(provider->maps, etl_map_dup_name(record->payload),
                        g_memdup2(&record->payload, sizeof record->payload));
}

static void add_manifest(Provider *provider, GBytes *text)
{
    if (!provider->texts) {
        provider->texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        provider->manifests = g_ptr_array_new_with_free_func((GDestroyNotify)etl_manifest_free);
    }
    if (provider->texts->len < MAX_MANIFESTS &&
        !g_ptr_array_find_with_equal_func(provider->texts, text, g_bytes_equal, NULL))
        g_ptr_array_add(provider->texts, g_bytes_ref(text));
}

static void add_piece(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlDescriptions *self = data;
    EtlIdentity identity = etl_identify(record);
    HlCursor piece = record->payload;
    bool is_xml = (hl_cursor_u32(&piece) & UINT8_MAX) == MANIFEST_IS_XML;
    uint16_t count = hl_cursor_u16(&piece);
    uint16_t number = hl_cursor_u16(&piece);
    Pieces *row =
        hl_keyed_table_ensure(self->pieces, make_key(identity.guid, record->pid), sizeof *row);
    if (number == 0) {
        pieces_clear(row);
        *row = (Pieces){row->key, g_byte_array_new()};
    }
    if (!is_xml || piece.failed || !row->text || number != row->n_pieces ||
        row->text->len > MAX_MANIFEST_BYTES)
        return;
    g_byte_array_append(row->text, piece.at, (guint)piece.left);
    if (++row->n_pieces == count) {
        g_autoptr(GBytes) text = g_byte_array_free_to_bytes(g_steal_pointer(&row->text));
        add_manifest(get_provider(self, identity.guid), text);
    }
}

EtlDescriptions *etl_descriptions_new(EtlJournal *journal)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_EVENT_INFO] = add_info, [ETL_VALUE_MAP] = add_map, [ETL_MANIFEST] = add_piece};
    EtlDescriptions *self = g_new(EtlDescriptions, 1);
    *self = (EtlDescriptions){hl_keyed_table_new(provider_clear), hl_keyed_table_new(NULL),
                              hl_keyed_table_new(pieces_clear)};
    etl_journal_replay(journal, handlers, self);
    return self;
}

void etl_descriptions_free(EtlDescriptions *self)
{
    g_hash_table_unref(self->providers);
    g_hash_table_unref(self->infos);
    g_hash_table_unref(self->pieces);
    g_free(self);
}

static void ask_manifests(Provider *provider, const EtlIdentity *identity, uint8_t version,
                          EtlDescription *found)
{
    for (guint i = 0; provider->texts && i < provider->texts->len && !found->name; i++) {
        if (i == provider->manifests->len)
            g_ptr_array_add(provider->manifests, etl_manifest_new(provider->texts->pdata[i]));
        etl_manifest_describe(provider->manifests->pdata[i], identity->id, version, found);
    }
}

/* The merge names a kernel event's class by its GUID. */
static void parse_guid(const char *text, uint8_t guid[ETL_GUID_BYTES])
{
    static const uint8_t places[] = {6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34};
    for (size_t i = 0; g_uuid_string_is_valid(text) && i < sizeof places; i++)
        guid[i] = (uint8_t)(g_ascii_xdigit_value(text[places[i]]) << 4 |
                            g_ascii_xdigit_value(text[places[i] + 1]));
}

EtlDescription etl_descriptions_find(EtlDescriptions *self, const EtlIdentity *identity,
                                     uint8_t version)
{
    uint8_t guid[ETL_GUID_BYTES] = {0};
    parse_guid(etl_identity_spell_guid(identity).text, guid);
    EtlDescription found = {0};
    Provider *provider = hl_keyed_table_find(self->providers, make_key(guid, 0));
    if (!provider)
        return found;
    ask_manifests(provider, identity, version, &found);
    const Info *row = hl_keyed_table_find(self->infos, make_info_key(guid, identity->id, version));
    if (row && !found.name) {
        found.name = etl_info_dup_name(row->info);
        found.layout = etl_info_dup_layout(row->info, provider->maps);
    }
    if (!found.provider && provider->any_info.left > 0)
        found.provider = etl_info_dup_provider(provider->any_info);
    return found;
}

void etl_description_clear(EtlDescription *description)
{
    g_free(description->provider);
    g_free(description->name);
    g_free(description->layout);
}
