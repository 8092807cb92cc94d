/* See rules.h. A program has many addresses but few distinct rules. Each is stored once, so that
 * they stay in the processor's cache. */
#include "rules.h"

#include <hotloupe/keyed-table.h>

enum {
    CACHE_BITS = 15,
    PAGE_CACHE_BITS = 11,
    PAGE_BYTES = 4096,
};

typedef struct {
    HlRowKey address;
    const HlUnwindRule *rule; /* or NULL */
} Known;

typedef struct {
    HlRowKey id;
    bool lacks_binary;
    bool is_jit;
    bool is_python;
    HlBinary *binary; /* also NULL for code that never had a file */

    GMutex lock;          /* guards the use of the binary, and the members below */
    GHashTable *known;    /* Known */
    GHashTable *distinct; /* HlUnwindRule */
} Module;

struct PerfRules {
    HlBuilder *builder;
    GMutex *builder_lock; /* also guards `modules` */
    GTree *replacements;
    GHashTable *modules;
    uint32_t generation; /* of the mappings */
};

/* Zeroed, it holds at no time. */
typedef struct {
    uint64_t address;
    HlProcessId process;
    uint32_t generation;
    HlTimeRange steady;
    PerfCode code;
} Cached;

/* What is mapped at a page. With this, a new address seldom needs the builder's lock. */
typedef struct {
    uint64_t address;
    HlProcessId process;
    uint32_t generation;
    HlTimeRange steady;
    Module *module; /* or NULL */
    uint64_t module_address;
} Page;

struct PerfRuleCache {
    PerfRules *rules;
    Page pages[1 << PAGE_CACHE_BITS];
    Cached entries[1 << CACHE_BITS];
};

/* --- Distinct rules --- */

static guint hash_rule(const void *data)
{
    const HlUnwindRule *rule = data;
    HlRowKey key = HL_ROW_KEY((uint64_t)rule->frame_address.offset, rule->frame_address.base);
    for (uint32_t i = 0; i < rule->n_registers; i++)
        key.numbers[1] =
            key.numbers[1] * 31 + (uint64_t)rule->registers[i].offset + rule->registers[i].target;
    return hl_row_key_hash(&key);
}

static bool equal_values(const HlUnwindValue *a, const HlUnwindValue *b)
{
    bool is_equal = a->kind == b->kind && a->target == b->target && a->base == b->base &&
                    a->offset == b->offset && a->n_operations == b->n_operations;
    for (uint32_t i = 0; is_equal && i < a->n_operations; i++) {
        const HlUnwindOperation *x = &a->operations[i];
        const HlUnwindOperation *y = &b->operations[i];
        is_equal = x->code == y->code && x->operands[0] == y->operands[0] &&
                   x->operands[1] == y->operands[1];
    }
    return is_equal;
}

static gboolean equal_rules(const void *left, const void *right)
{
    const HlUnwindRule *a = left;
    const HlUnwindRule *b = right;
    bool is_equal = a->is_signal_frame == b->is_signal_frame && a->n_registers == b->n_registers &&
                    equal_values(&a->frame_address, &b->frame_address) &&
                    equal_values(&a->return_address, &b->return_address);
    for (uint32_t i = 0; is_equal && i < a->n_registers; i++)
        is_equal = equal_values(&a->registers[i], &b->registers[i]);
    return is_equal;
}

static void own_operations(HlUnwindValue *value)
{
    value->operations =
        g_memdup2(value->operations, value->n_operations * sizeof *value->operations);
}

static HlUnwindRule *rule_copy(const HlUnwindRule *rule)
{
    HlUnwindRule *copy = g_memdup2(rule, sizeof *rule);
    HlUnwindValue *registers = g_memdup2(rule->registers, rule->n_registers * sizeof *registers);
    copy->start = copy->end = 0;
    copy->registers = registers;
    own_operations(&copy->frame_address);
    own_operations(&copy->return_address);
    for (uint32_t i = 0; i < rule->n_registers; i++)
        own_operations(&registers[i]);
    return copy;
}

static void rule_free(void *data)
{
    HlUnwindRule *rule = data;
    for (uint32_t i = 0; i < rule->n_registers; i++)
        g_free((void *)rule->registers[i].operations);
    g_free((void *)rule->registers);
    g_free((void *)rule->frame_address.operations);
    g_free((void *)rule->return_address.operations);
    g_free(rule);
}

/* --- Modules --- */

static void module_clear(void *data)
{
    Module *module = data;
    g_clear_pointer(&module->binary, hl_binary_free);
    g_hash_table_unref(module->known);
    g_hash_table_unref(module->distinct);
    g_mutex_clear(&module->lock);
}

static Module *get_module(PerfRules *rules, HlModuleId id)
{
    Module *module = hl_keyed_table_ensure(rules->modules, HL_ROW_KEY(id), sizeof *module);
    if (module->known)
        return module;
    g_mutex_init(&module->lock);
    module->known = hl_keyed_table_new(NULL);
    module->distinct = g_hash_table_new_full(hash_rule, equal_rules, rule_free, NULL);
    const HlModule *row = hl_builder_get_module(rules->builder, id);
    module->is_jit = row->kind == HL_MODULE_JIT || row->address_kind == HL_ADDRESS_BYTECODE;
    module->is_python = hl_runtime_find(row->path) == HL_RUNTIME_PYTHON;
    /* The precompiled code of a .NET assembly keeps frame pointers, and is no ELF file. */
    if (row->address_kind == HL_ADDRESS_FILE_OFFSET && !g_str_has_suffix(row->path, ".dll")) {
        module->binary = hl_builder_open_binary(rules->builder, id);
        /* The vdso is often out of reach, but the kernel builds it with frame pointers. */
        module->lacks_binary = !module->binary && !g_str_equal(row->path, "[vdso]");
    }
    return module;
}

static const HlUnwindRule *read_rule(Module *module, uint64_t address)
{
    HlUnwindRule rule = {.size = sizeof rule};
    if (!hl_binary_get_unwind_rule(module->binary, address, &rule))
        return NULL;
    HlUnwindRule *stored = g_hash_table_lookup(module->distinct, &rule);
    if (!stored) {
        stored = rule_copy(&rule);
        g_hash_table_add(module->distinct, stored);
    }
    return stored;
}

static const HlUnwindRule *find_rule(Module *module, uint64_t address)
{
    g_mutex_lock(&module->lock);
    Known *known = hl_keyed_table_find(module->known, HL_ROW_KEY(address));
    if (!known) {
        known = hl_keyed_table_ensure(module->known, HL_ROW_KEY(address), sizeof *known);
        known->rule = read_rule(module, address);
    }
    g_mutex_unlock(&module->lock);
    return known->rule;
}

PerfRules *perf_rules_new(HlBuilder *builder, GMutex *builder_lock, GTree *replacements)
{
    PerfRules *rules = g_new(PerfRules, 1);
    *rules = (PerfRules){builder, builder_lock, replacements, hl_keyed_table_new(module_clear)};
    return rules;
}

void perf_rules_free(PerfRules *rules)
{
    g_hash_table_unref(rules->modules);
    g_free(rules);
}

void perf_rules_outdate_caches(PerfRules *rules)
{
    rules->generation++;
}

/* --- A thread's cache --- */

PerfRuleCache *perf_rule_cache_new(PerfRules *rules)
{
    /* Fresh pages that are read before they are written would each fault twice. */
    PerfRuleCache *cache = g_new(PerfRuleCache, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cache->pages); i++)
        cache->pages[i] = (Page){.process = HL_NONE};
    for (size_t i = 0; i < G_N_ELEMENTS(cache->entries); i++)
        cache->entries[i] = (Cached){.process = HL_NONE};
    cache->rules = rules;
    return cache;
}

void perf_rule_cache_free(PerfRuleCache *cache)
{
    g_free(cache);
}

/* `address` stands for its whole page if the page's ends lie in the same mapping. */
static Page find_page(PerfRules *rules, HlProcessId process, int64_t time_ns, uint64_t address)
{
    Page page = {address, process, rules->generation};
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(rules->builder_lock);
    HlModuleId id = hl_builder_find_module(rules->builder, process, time_ns, address,
                                           &page.module_address, &page.steady);
    if (id == HL_NONE)
        return page;
    page.module = get_module(rules, id);
    uint64_t offset = address % PAGE_BYTES;
    HlTimeRange steady = page.steady;
    for (uint64_t at = 0; at < PAGE_BYTES; at += PAGE_BYTES - 1) {
        uint64_t module_address = 0;
        HlTimeRange of_end;
        if (hl_builder_find_module(rules->builder, process, time_ns, address - offset + at,
                                   &module_address, &of_end) != id ||
            module_address != page.module_address - offset + at)
            return page;
        steady =
            (HlTimeRange){MAX(steady.start_ns, of_end.start_ns), MIN(steady.end_ns, of_end.end_ns)};
    }
    return (Page){address - offset, process,     rules->generation,
                  steady,           page.module, page.module_address - offset};
}

static Cached look_up(PerfRuleCache *cache, HlProcessId process, int64_t time_ns, uint64_t address)
{
    uint64_t start = address - address % PAGE_BYTES;
    Page *known =
        &cache->pages[hl_row_key_hash(&HL_ROW_KEY(process, start)) >> (32 - PAGE_CACHE_BITS)];
    Page page = *known;
    if (page.address != start || page.process != process ||
        page.generation != cache->rules->generation || time_ns < page.steady.start_ns ||
        time_ns >= page.steady.end_ns) {
        page = find_page(cache->rules, process, time_ns, address);
        if (page.module && page.address != address)
            *known = page;
    }
    Module *module = page.module;
    PerfCode code = {
        module && module->binary ? find_rule(module, page.module_address + (address - page.address))
                                 : NULL,
        module ? (HlModuleId)module->id.numbers[0] : HL_NONE, module && module->lacks_binary,
        module && module->is_jit, module && module->is_python};
    if (code.is_jit)
        code.tier = perf_replacements_find(cache->rules->replacements, process, address);
    return (Cached){address, process, page.generation, page.steady, code};
}

PerfCode perf_rule_cache_find(PerfRuleCache *cache, HlProcessId process, int64_t time_ns,
                              uint64_t address)
{
    Cached *entry =
        &cache->entries[hl_row_key_hash(&HL_ROW_KEY(process, address)) >> (32 - CACHE_BITS)];
    if (entry->address != address || entry->process != process ||
        entry->generation != cache->rules->generation || time_ns < entry->steady.start_ns ||
        time_ns >= entry->steady.end_ns)
        *entry = look_up(cache, process, time_ns, address);
    return entry->code;
}
