/* The runtimes of runtimes.h. */
#include "model/profile-private.h"

#include <glib/gi18n-lib.h>

static const struct {
    const char *name;
    const char *modules[5];
    const char *advice;
} runtimes[] = {
    [HL_RUNTIME_DOTNET] = {".NET",
                           {"libcoreclr.so"},
                           N_("Let Hotloupe start the program, or set DOTNET_PerfMapEnabled=1 and "
                              "DOTNET_PerfMapStubGranularity=2 before you start it.")},
    [HL_RUNTIME_JAVA] = {"Java",
                         {"libjvm.so"},
                         N_("Let Hotloupe start the program, or start Java with "
                            "-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
                            "-XX:+DumpPerfMapAtExit.")},
    [HL_RUNTIME_NODE] = {"Node",
                         {"node", "nodejs", "libnode.so*"},
                         N_("Let Hotloupe start the program, or start Node with --perf-prof "
                            "--perf-basic-prof --interpreted-frames-native-stack.")},
    [HL_RUNTIME_PYTHON] = {"Python",
                           {"python3", "python3.*", "libpython3.*"},
                           N_("With Python 3.12 or later, let Hotloupe start the program, or start "
                              "it with -X perf. For an older one, record with py-spy.")},
};

HlRuntime hl_runtime_find(const char *path)
{
    const char *name = hl_path_get_last_part(path);
    for (HlRuntime runtime = HL_RUNTIME_NONE + 1; runtime < G_N_ELEMENTS(runtimes); runtime++) {
        for (const char *const *pattern = runtimes[runtime].modules; *pattern; pattern++) {
            if (**pattern == *name && g_pattern_match_simple(*pattern, name))
                return runtime;
        }
    }
    return HL_RUNTIME_NONE;
}

const char *hl_runtime_get_name(HlRuntime runtime)
{
    return runtimes[runtime].name;
}

const char *hl_runtime_advise(HlRuntime runtime)
{
    return runtime == HL_RUNTIME_NONE ? NULL : _(runtimes[runtime].advice);
}

HlRuntime hl_profile_find_runtime(const HlProfile *profile, HlModuleId jit)
{
    HlRuntime found = HL_RUNTIME_NONE;
    for (HlModuleId id = 0; id < profile->modules.count; id++) {
        HlRuntime runtime = hl_runtime_find(hl_profile_get_module(profile, id)->path);
        if (runtime != HL_RUNTIME_NONE && (id < jit || found == HL_RUNTIME_NONE))
            found = runtime;
    }
    return found;
}

bool hl_profile_has_python_scripts(const HlProfile *profile)
{
    bool has_interpreter = false;
    bool has_script = false;
    for (HlModuleId id = 0; id < profile->modules.count; id++) {
        const HlModule *module = hl_profile_get_module(profile, id);
        has_interpreter |= hl_runtime_find(module->path) == HL_RUNTIME_PYTHON;
        has_script |= module->kind == HL_MODULE_JIT && (g_str_has_suffix(module->path, ".py") ||
                                                        g_str_has_prefix(module->path, "<frozen "));
    }
    return has_interpreter && has_script;
}
