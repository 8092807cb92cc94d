/* See mappings.h. What a frame's address counts from, which the symbol readers rely on:
 *
 *     a file, [vdso]       the start of the file
 *     anonymous memory     zero, as in the process's perf-PID.map
 *     the kernel           its reference symbol, which cancels the random base of each boot
 *     a loadable module    the start of its mapping
 */
#include "mappings.h"

#include "format.h"
#include "replacements.h"
#include "same-boot.h"
#include <hotloupe/keyed-table.h>

#define DELETED_SUFFIX " (deleted)"

static HlModuleId add_module(const PerfMappings *mappings, HlModule module)
{
    module.size = sizeof module;
    module.architecture = mappings->recording->architecture;
    module.recorded_at = mappings->recorded_at;
    return hl_builder_add_module(mappings->builder, &module);
}

static void map(const PerfMappings *mappings, HlProcessId space, const PerfChange *change,
                HlModuleId module, uint64_t offset)
{
    HlMapping mapping = {
        .size = sizeof mapping,
        .space = space,
        .time_ns = change->time_ns,
        .start = change->start,
        .length = change->length,
        .module = module,
        .offset = offset,
        .function = change->type == PERF_RECORD_MMAP ? NULL : change->name,
    };
    hl_builder_map(mappings->builder, &mapping);

    const HlModule *row = hl_builder_get_module(mappings->builder, module);
    if (row && !mapping.function)
        perf_own_symbols_map(mappings->recording->own_symbols, row->path, &mapping,
                             change->file_offset, change->is_simpleperf_jit, mappings->builder);
}

static const char *find_build_id(const PerfMappings *mappings, const PerfChange *change,
                                 const char *listed_as)
{
    const char *id = change->build_id
                         ? change->build_id
                         : g_hash_table_lookup(mappings->recording->build_ids, listed_as);
    return id ? id : g_hash_table_lookup(mappings->running_ids, listed_as);
}

static bool is_in_guest(const PerfChange *change)
{
    PerfMode mode = change->misc & PERF_MISC_MODE;
    return mode == PERF_MODE_GUEST_KERNEL || mode == PERF_MODE_GUEST_USER;
}

static bool is_in_kernel(const PerfChange *change)
{
    return change->pid == -1 || (change->misc & PERF_MISC_MODE) == PERF_MODE_KERNEL;
}

/* The kernel's mapping is named after a symbol, whose address stands in for the file offset. A
 * recorder that may not see kernel addresses writes zeros. */
static bool locates_kernel(const PerfChange *change)
{
    return change->type == PERF_RECORD_MMAP && is_in_kernel(change) && !is_in_guest(change) &&
           g_str_has_prefix(change->name, PERF_KERNEL_NAME) &&
           change->name[strlen(PERF_KERNEL_NAME)] && change->file_offset != 0 &&
           change->length != 0;
}

static void map_kernel(const PerfMappings *mappings, const PerfChange *change)
{
    HlModule module = {
        .path = PERF_KERNEL_NAME,
        .kind = HL_MODULE_KERNEL,
        .address_kind = HL_ADDRESS_RELATIVE,
        .anchor = change->name + strlen(PERF_KERNEL_NAME),
        .build_id = find_build_id(mappings, change, PERF_KERNEL_NAME),
    };
    /* An older perf starts the mapping far below the kernel's code. */
    PerfChange code = *change;
    uint64_t anchor = change->file_offset;
    if (anchor > code.start && anchor - code.start < code.length) {
        code.length -= anchor - code.start;
        code.start = anchor;
    }
    map(mappings, HL_KERNEL_SPACE, &code, add_module(mappings, module), code.start - anchor);
}

/* From "/lib/modules/…/snd-pcm.ko.xz" to "[snd_pcm]". */
static char *name_kernel_module(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    const char *ending = g_strrstr(file, ".ko");
    if (!ending)
        return g_strdup(file);
    return g_strdelimit(g_strdup_printf("[%.*s]", (int)(ending - file), file), "-", '_');
}

static void map_kernel_module(const PerfMappings *mappings, const PerfChange *change)
{
    g_autofree char *name = name_kernel_module(change->name);
    HlModule module = {
        .path = change->name,
        .name = name,
        .kind = HL_MODULE_KERNEL,
        .address_kind = HL_ADDRESS_RELATIVE,
        .build_id = find_build_id(mappings, change, change->name),
    };
    map(mappings, HL_KERNEL_SPACE, change, add_module(mappings, module), 0);
}

static void map_kernel_symbol(const PerfMappings *mappings, const PerfChange *change)
{
    HlModule module = {.path = change->is_bpf ? "[bpf]" : "[trampolines]",
                       .kind = HL_MODULE_KERNEL};
    map(mappings, HL_KERNEL_SPACE, change,
        change->is_removal ? HL_NONE : add_module(mappings, module), 0);
}

bool perf_change_is_anonymous(const PerfChange *change)
{
    const char *name = change->name;
    static const char *const prefixes[] = {
        "//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[anon:", "[anon_shmem:",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    }
    return !*name;
}

/* A 32-bit process on a 64-bit system has another vdso, which perf lists under another name. */
static const char *get_vdso_listing(const PerfMappings *mappings, const PerfChange *change)
{
    const char *architecture = mappings->recording->architecture;
    bool is_wide = architecture && strstr(architecture, "64");
    return is_wide && change->start <= UINT32_MAX ? "[vdso32]" : "[vdso]";
}

static HlModuleId add_jit_module(const PerfMappings *mappings, const PerfChange *change)
{
    g_autofree char *perf_map = g_strdup_printf("/tmp/perf-%d.map", change->pid);
    return add_module(mappings,
                      (HlModule){.path = change->is_simpleperf_jit ? change->name : perf_map,
                                 .kind = HL_MODULE_JIT,
                                 .address_kind = HL_ADDRESS_ABSOLUTE});
}

/* simpleperf embeds a process's perf-PID.map, and maps no file for it. */
static void map_embedded_jit_code(const PerfMappings *mappings, const PerfChange *change,
                                  uint64_t start, uint64_t length)
{
    PerfOwnSymbols *symbols = mappings->recording->own_symbols;
    char name[sizeof "perf--2147483648.map"];
    g_snprintf(name, sizeof name, "perf-%d.map", change->pid);
    if (!perf_own_symbols_has_file(symbols, name))
        return;
    HlMapping mapping = {
        .size = sizeof mapping,
        .space = perf_tasks_find_process(mappings->tasks, change->pid, change->time_ns),
        .time_ns = change->time_ns,
        .start = start,
        .length = length,
        .module = add_jit_module(mappings, &(PerfChange){.pid = change->pid}),
        .offset = start,
    };
    perf_own_symbols_map(symbols, name, &mapping, 0, true, mappings->builder);
}

void perf_mappings_follow_task(const PerfMappings *mappings, const PerfChange *change)
{
    if (change->pid == change->tid && change->type != PERF_RECORD_EXIT)
        map_embedded_jit_code(mappings, change, 0, UINT64_MAX);
}

static HlModuleId add_module_of_name(const PerfMappings *mappings, const PerfChange *change,
                                     const HlJitName *name)
{
    if (change->code && change->code->assembly != HL_NONE)
        return change->code->assembly;
    if (!name)
        return add_jit_module(mappings, change);
    g_autofree char *own = g_strdup_printf("[%s]", hl_runtime_get_name(name->runtime));
    return add_module(
        mappings, (HlModule){.path = name->module ? name->module : own,
                             .kind = HL_MODULE_JIT,
                             .category = name->module ? HL_CATEGORY_DEFAULT : HL_CATEGORY_RUNTIME});
}

static bool is_in_binary(const PerfMappings *mappings, HlProcessId process, uint64_t address)
{
    GTreeNode *next =
        g_tree_upper_bound(mappings->files, &HL_ROW_KEY(process, address, UINT64_MAX));
    const HlRowKey *key = next ? g_tree_node_key(next) : NULL;
    return key && key->numbers[0] == process && key->numbers[2] <= address;
}

static void map_jit_code(const PerfMappings *mappings, const PerfChange *change)
{
    HlProcessId process = perf_tasks_find_process(mappings->tasks, change->pid, change->time_ns);
    g_autofree HlJitName *name = hl_jit_name_parse(change->name);
    /* V8 also lists the built-in functions of its own binary. */
    if (name && name->runtime == HL_RUNTIME_NODE && !name->module &&
        is_in_binary(mappings, process, change->start))
        return;
    HlRowKey key = HL_ROW_KEY(process, change->start);
    g_tree_insert(mappings->jit_code, g_memdup2(&key, sizeof key), NULL);
    if (name && name->tier)
        perf_replacements_add(mappings->replacements, process,
                              (HlExtent){change->start, change->length}, name->tier, change->code);
    const PerfJitCode *code = change->code;
    HlBody body = {sizeof body};
    if (name)
        body = (HlBody){sizeof body, name->tier, NULL, name->file, name->line, name->column};
    if (code) {
        body.code = code->bytes ? g_bytes_get_data(code->bytes, NULL) : NULL;
        body.method = code->method;
        body.n_places = code->places->len;
        body.places = (const void *)code->places->data;
    }
    HlMapping mapping = {
        .size = sizeof mapping,
        .space = process,
        .time_ns = change->time_ns,
        .start = change->start,
        .length = change->length,
        .module = add_module_of_name(mappings, change, name),
        .offset = change->start,
        .function = name ? name->name : change->name,
        .category = name && !name->module ? HL_CATEGORY_RUNTIME : HL_CATEGORY_DEFAULT,
        .body = &body,
    };
    hl_builder_map(mappings->builder, &mapping);
}

static bool has_jit_code(const PerfMappings *mappings, HlProcessId process, uint64_t start,
                         uint64_t length)
{
    GTreeNode *next = g_tree_lower_bound(mappings->jit_code, &HL_ROW_KEY(process, start));
    const HlRowKey *key = next ? g_tree_node_key(next) : NULL;
    return key && key->numbers[0] == process && key->numbers[1] - start < length;
}

static void map_rest_of_dotnet(const PerfMappings *mappings, HlProcessId process,
                               const PerfChange *change, const char *name)
{
    bool is_anonymous = perf_change_is_anonymous(change);
    HlModuleId module = is_anonymous
                            ? add_module_of_name(mappings, change, &(HlJitName){HL_RUNTIME_DOTNET})
                            : add_module(mappings, (HlModule){.path = change->name,
                                                              .category = HL_CATEGORY_MANAGED});
    hl_builder_map(mappings->builder,
                   &(HlMapping){sizeof(HlMapping), process, change->time_ns, change->start,
                                change->length, module,
                                is_anonymous ? change->start : change->file_offset, name});
}

static void map_user(const PerfMappings *mappings, const PerfChange *change)
{
    HlProcessId process = perf_tasks_find_process(mappings->tasks, change->pid, change->time_ns);
    /* Each time a runtime changes the protection of its code, that is recorded as a new mapping. */
    if (perf_change_is_anonymous(change) &&
        has_jit_code(mappings, process, change->start, change->length))
        return;
    if (change->misc & PERF_MISC_MMAP_DATA) {
        map(mappings, process, change, HL_NONE, 0);
        return;
    }
    /* A program that has .NET built in shows that only by its code. */
    if (change->rest || (g_str_has_suffix(change->name, ".dll") &&
                         has_jit_code(mappings, process, 0, UINT64_MAX))) {
        map_rest_of_dotnet(mappings, process, change,
                           change->rest ? change->rest : PERF_PRECOMPILED_CODE);
        return;
    }
    if (perf_change_is_anonymous(change) || change->is_simpleperf_jit) {
        map(mappings, process, change, add_jit_module(mappings, change), change->start);
        return;
    }

    g_autofree char *path = NULL;
    HlModule module = {.path = change->name};
    uint64_t offset = 0;
    if (g_str_equal(change->name, "[vdso]")) {
        module.address_kind = HL_ADDRESS_FILE_OFFSET;
        module.build_id = find_build_id(mappings, change, get_vdso_listing(mappings, change));
    } else if (change->name[0] != '[') {
        path = g_strdup(change->name);
        module.path = path;
        if (g_str_has_suffix(path, DELETED_SUFFIX))
            path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
        module.address_kind = HL_ADDRESS_FILE_OFFSET;
        module.build_id = find_build_id(mappings, change, change->name);
        module.inode = change->inode;
        offset = change->file_offset;
        HlRowKey key = HL_ROW_KEY(process, change->start + change->length, change->start);
        g_tree_insert(mappings->files, g_memdup2(&key, sizeof key), NULL);
    }
    map(mappings, process, change, add_module(mappings, module), offset);
}

void perf_mappings_apply(const PerfMappings *mappings, const PerfChange *change)
{
    if (change->type == PERF_RECORD_KSYMBOL) {
        map_kernel_symbol(mappings, change);
    } else if (change->type == PERF_CHANGE_JIT_CODE) {
        map_jit_code(mappings, change);
    } else if (is_in_guest(change)) {
        return;
    } else if (!is_in_kernel(change)) {
        map_user(mappings, change);
        map_embedded_jit_code(mappings, change, change->start, change->length);
    } else if (locates_kernel(change)) {
        map_kernel(mappings, change);
    } else if (change->start != 0 && !g_str_has_prefix(change->name, PERF_KERNEL_NAME)) {
        map_kernel_module(mappings, change);
    }
}

void perf_mappings_init(PerfMappings *mappings, const PerfRecording *recording,
                        const PerfSurvey *survey, PerfTasks *tasks, HlBuilder *builder)
{
    const GArray *changes = survey->changes.list;
    const PerfChange *kernel = NULL;
    for (guint i = 0; i < changes->len && !kernel; i++) {
        if (locates_kernel(&g_array_index(changes, PerfChange, i)))
            kernel = &g_array_index(changes, PerfChange, i);
    }
    *mappings = (PerfMappings){recording,
                               builder,
                               tasks,
                               recording->is_live ? 0 : survey->ended_at,
                               kernel != NULL,
                               g_tree_new_full(hl_row_keys_compare, NULL, g_free, NULL),
                               g_tree_new_full(hl_row_keys_compare, NULL, g_free, NULL),
                               perf_replacements_new(),
                               perf_list_running_ids(recording, survey, kernel)};
}

void perf_mappings_cover_kernel(PerfMappings *mappings, const PerfSurvey *survey)
{
    if (!mappings->has_kernel && survey->has_kernel_samples) {
        mappings->has_kernel = true;
        PerfChange everything = {
            .time_ns = HL_TIME_MIN, .type = PERF_RECORD_MMAP, .length = UINT64_MAX};
        HlModule module = {.path = PERF_KERNEL_NAME, .kind = HL_MODULE_KERNEL};
        map(mappings, HL_KERNEL_SPACE, &everything, add_module(mappings, module), 0);
    }
}

void perf_mappings_clear(PerfMappings *mappings)
{
    g_tree_unref(mappings->jit_code);
    g_tree_unref(mappings->files);
    g_tree_unref(mappings->replacements);
    g_hash_table_unref(mappings->running_ids);
}
