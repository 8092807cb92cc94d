/* See firefox-support.h. */
#include "firefox-support.h"

const char gecko_example[] =
    "{'meta':{'version':34,'interval':2,'startTime':1000,'sampleUnits':{'threadCPUDelta':'ns'},"
    "  'categories':[{'name':'Other'},{'name':'JavaScript'}],"
    "  "
    "'markerSchema':[{'name':'Text','data':[{'key':'t','label':'Text','format':'unique-string'}]}]}"
    ","
    " 'libs':[{'name':'libb.so','start':18446744073709486080,'end':18446744073709490176},"
    "  {'name':'liba.so','path':'/lib/liba.so','start':4096,'end':8192,'offset':256}],"
    " 'threads':[{'name':'Main','processName':'Parent','pid':1,'tid':1,"
    "  'stringTable':['0x1010','0xffffffffffff0020','run (https://a.test/app.js:3:7)[1]','Load',"
    "   'hello'],"
    "  'frameTable':{'schema':{'location':0,'line':1,'category':2},'data':[[0],[1],[2,9,1]]},"
    "  'stackTable':{'schema':{'prefix':0,'frame':1},'data':[[null,0],[0,1],[0,2]]},"
    "  'samples':{'schema':{'stack':0,'time':1,'threadCPUDelta':2},"
    "   'data':[[0,0],[1,2,500],[2,4,700]]},"
    "  'markers':{'schema':{'name':0,'startTime':1,'endTime':2,'phase':3,'category':4,'data':5},"
    "   'data':[[3,1,0,2,1,{'type':'Text','t':4}],[3,0,3.5,3,1,{'type':'Other','z':1,'a':'b'}],"
    "    [3,2,0,0,0,{'type':'Native allocation','size':64,"
    "     'stack':{'samples':{'schema':{'stack':0},'data':[[2]]}}}]]}}],"
    " 'processes':[{'meta':{'version':34,'startTime':1010},"
    "  'counters':[{'name':'malloc','category':'Memory',"
    "   'samples':{'schema':{'time':0,'count':1},'data':[[0,9],[1,100],[2,-40]]}}],"
    "  'threads':[{'name':'Child','pid':2,'tid':2,'stringTable':['f(int) (in /lib/libc.so) + 12'],"
    "   'frameTable':{'schema':{'location':0},'data':[[0]]},"
    "   'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0]]},"
    "   'samples':{'schema':{'time':0,'stack':1},'data':[[1,0]]}}]}]}";

const char ultra_example[] =
    "{'meta':{'preprocessedProfileVersion':51,'version':29,'interval':0.125,"
    "  'sampleUnits':{'time':'ms','threadCPUDelta':'ns'},"
    "  'categories':[{'name':'Other'},{'name':'Kernel'},{'name':'Native'},{'name':'.NET'},"
    "   {'name':'.NET GC'},{'name':'.NET JIT'},{'name':'.NET CLR'}],"
    "  'markerSchema':[{'name':'CC','data':[{'key':'fullName','label':'Method','format':'string'},"
    "    {'key':'methodILSize','label':'IL','format':'bytes'}]},"
    "   {'name':'GCMinor','data':[{'key':'typeName','label':'Type','format':'string'}]}]},"
    " 'libs':[{'name':'App','path':'C:\\\\App.dll','debugName':'App.pdb','breakpadId':'0x12',"
    "  'arch':'x64'}],"
    " 'counters':[{'name':'GCHeapStats','category':'Memory','pid':'7',"
    "  'samples':{'time':[0,11,12],'count':[0,5000,-1000],'length':3}}],"
    " 'threads':[{'name':'0 - Worker (8)','processName':'App (7)','pid':'7','tid':'8',"
    "  'stringArray':['App','Main()','coreclr!0x00007FF800001234','JitCompile','0 - GC Alloc (8)',"
    "   'GC Restart EE'],"
    "  'resourceTable':{'lib':[0],'name':[0],'host':[],'type':[],'length':1},"
    "  'funcTable':{'name':[1,2],'resource':[0,-1],'length':2},"
    "  'frameTable':{'func':[0,1],'address':[16,4660],'category':[3,6],'length':2},"
    "  'stackTable':{'prefix':[null,0],'frame':[0,1],'category':[3,6],'length':2},"
    "  'samples':{'stack':[0,1],'timeDeltas':[10,0.125],'threadCPUDelta':[100000,125000],"
    "   'weightType':'samples','length':2},"
    "  'markers':{'name':[4,3,5],'startTime':[11,10,12],'endTime':[null,10.5,12.25],"
    "   'phase':[0,1,1],'category':[4,5,4],'length':3,"
    "   'data':[{'type':'GCMinor','allocationAmount':102400,'typeName':'System.String'},"
    "    {'type':'CC','fullName':'Main()','methodILSize':20},null]}}]}";

const char *const slabs_example[] = {
    ("10:{'meta':{'preprocessedProfileVersion':68,'interval':1},'threads':{'$s':1},"
     "'shared':{'stringArray':{'$s':2},'funcTable':{'$s':3},'frameTable':{'func':{'$s':4}},"
     "'stackTable':{'prefixOffset':{'$s':5},'frame':{'$s':6}}}}"),
    "10:[{'name':'t','samples':{'stack':{'$s':7},'time':{'$s':8},'weight':{'$s':9}}}]",
    "10:['main','work']",
    "10:{'name':[0,1]}",
    "1:0001",
    "4:0000000001000000",
    "3:00000100",
    "2:0100ffff",
    "7:000000000000f03f0000000000000040",
    "6:000000400000003f",
    NULL,
};

char *make_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *json = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_strdelimit(json, "'", '"');
}

HlProfile *load_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *json = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GError) error = NULL;
    HlProfile *profile = test_load(g_strdelimit(json, "'", '"'), -1, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(hl_profile_get_format(profile), ==, "firefox");
    return profile;
}

static void append_word(GByteArray *bytes, guint32 word)
{
    word = GUINT32_TO_LE(word);
    g_byte_array_append(bytes, (const guint8 *)&word, sizeof word);
}

GByteArray *make_slabs(const char *const *slabs)
{
    guint count = g_strv_length((char **)slabs);
    GByteArray *file = g_byte_array_new();
    g_autoptr(GString) body = g_string_new(NULL);
    g_byte_array_append(file, (const guint8 *)"\xdc\xdfJSLB\x01", 8);
    append_word(file, 1);
    append_word(file, count);
    append_word(file, 0);
    for (guint i = 0; i < count; i++) {
        char *at = NULL;
        guint32 type = (guint32)g_ascii_strtoull(slabs[i], &at, 10);
        gsize start = body->len;
        for (at++; *at; at += type == 10 ? 1 : 2) {
            int byte = g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1]);
            g_string_append_c(body, type != 10 ? (char)byte : *at == '\'' ? '"' : *at);
        }
        append_word(file, type);
        append_word(file, 20 + 12 * count + (guint32)start);
        append_word(file, (guint32)(body->len - start));
    }
    return g_byte_array_append(file, (const guint8 *)body->str, (guint)body->len);
}

char *spell_markers(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        g_autofree char *fields = hl_marker_describe_fields(marker, ", ");
        g_string_append_printf(text, "%s %d-%d %s {%s}\n", marker->name,
                               (int)(marker->time.start_ns / 1000),
                               (int)(marker->time.end_ns / 1000),
                               hl_profile_get_category_key(profile, marker->category), fields);
    }
    return g_string_free(text, FALSE);
}

char *spell_counters(const HlProfile *profile)
{
    static const char *const units[] = {"count", "ns", "bytes"};
    GString *text = g_string_new(NULL);
    for (HlCounterId id = 0; id < hl_profile_count_counters(profile); id++) {
        const HlCounter *counter = hl_profile_get_counter(profile, id);
        int64_t pid = counter->process == HL_NONE
                          ? 0
                          : hl_profile_get_process(profile, counter->process)->pid;
        g_string_append_printf(text, "%s of %d in %s:", counter->name, (int)pid,
                               units[counter->unit]);
        for (uint32_t i = 0; i < counter->count; i++)
            g_string_append_printf(text, " %d=%" G_GINT64_FORMAT, (int)(counter->time_ns[i] / 1000),
                                   counter->value[i]);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}
