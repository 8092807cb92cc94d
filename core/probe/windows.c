/* What the probe needs of Windows. Paths and names are UTF-8. */
#include "internal.h"

#ifdef _WIN32
#include <winsock2.h>

#include <sddl.h>
#include <windows.h>

#ifdef _MSC_VER
#pragma comment(lib, "advapi32")
#pragma comment(lib, "ws2_32")
#pragma section(".CRT$XCT", read)
__declspec(allocate(".CRT$XCT")) void (*const hlp_load)(void) = hlp_obey_environment;
#else
__attribute__((constructor(101))) static void load_probe(void)
{
    hlp_obey_environment();
}
#endif

enum {
    PIPE_BYTES = 1 << 20,
    PIPE_PIECE_BYTES = 16 << 10, /* a write that does not wait may take all or nothing */
};

static HANDLE collector;

/* A DLL cannot wait for a thread while it is being unloaded. So it stays once it has one. */
bool hlp_prepare_system(void)
{
    HMODULE module = NULL;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN |
                                  GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                              (LPCWSTR)&collector, &module);
}

static bool narrow(const wchar_t *wide, char *text, int size)
{
    bool fits = WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) > 0;
    text[fits ? size - 1 : 0] = '\0';
    return fits;
}

static bool widen(const char *text, wchar_t wide[HLP_PATH_BYTES])
{
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, HLP_PATH_BYTES) > 0;
}

bool hlp_get_variable(const char *name, char value[HLP_PATH_BYTES])
{
    wchar_t wide_name[HLP_PATH_BYTES];
    wchar_t wide[HLP_PATH_BYTES];
    return widen(name, wide_name) &&
           GetEnvironmentVariableW(wide_name, wide, HLP_PATH_BYTES) - 1 < HLP_PATH_BYTES - 1 &&
           narrow(wide, value, HLP_PATH_BYTES);
}

uint64_t hlp_read_clock(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(count.QuadPart / rate.QuadPart * 1000000000 +
                      count.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart);
}

void hlp_sleep(unsigned ms)
{
    Sleep(ms);
}

void *hlp_allocate(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void hlp_release(void *memory, size_t size)
{
    (void)size;
    VirtualFree(memory, 0, MEM_RELEASE);
}

/* --- Threads --- */

uint32_t hlp_describe_process(char name[HLP_NAME_BYTES])
{
    wchar_t path[HLP_PATH_BYTES] = L"";
    GetModuleFileNameW(NULL, path, HLP_PATH_BYTES - 1);
    const wchar_t *slash = wcsrchr(path, L'\\');
    narrow(slash ? slash + 1 : path, name, HLP_NAME_BYTES);
    return GetCurrentProcessId();
}

uint32_t hlp_describe_thread(char name[HLP_THREAD_NAME_BYTES])
{
    *name = '\0';
    return GetCurrentThreadId();
}

void hlp_watch_thread(HlpRing *ring)
{
    ring->watch = OpenThread(SYNCHRONIZE, FALSE, GetCurrentThreadId());
}

bool hlp_has_thread_ended(HlpRing *ring)
{
    return ring->watch && WaitForSingleObject(ring->watch, 0) == WAIT_OBJECT_0 &&
           CloseHandle(ring->watch);
}

static DWORD WINAPI run_collector(void *unused)
{
    (void)unused;
    hlp_run_collector();
    return 0;
}

bool hlp_start_collector(void)
{
    collector = CreateThread(NULL, 0, run_collector, NULL, 0, NULL);
    return collector != NULL;
}

void hlp_join_collector(void)
{
    WaitForSingleObject(collector, INFINITE);
    CloseHandle(collector);
    hlp_timers_unlock(); /* the end of the process may have cut it off */
}

/* --- Files, pipes and sockets --- */

static HlpChannel wrap_handle(HANDLE handle, HlpChannel channel)
{
    channel.handle = (intptr_t)handle;
    return handle == INVALID_HANDLE_VALUE ? (HlpChannel){0, HLP_CLOSED} : channel;
}

HlpChannel hlp_create_file(const char *path, bool *is_busy)
{
    wchar_t wide[HLP_PATH_BYTES];
    HANDLE file = widen(path, wide)
                      ? CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                                    CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL)
                      : INVALID_HANDLE_VALUE;
    *is_busy = file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION;
    return wrap_handle(file, (HlpChannel){0, HLP_FILE});
}

bool hlp_write_file(void *file, const void *bytes, size_t size)
{
    DWORD count = 0;
    return WriteFile((HANDLE)((HlpChannel *)file)->handle, bytes, (DWORD)size, &count, NULL) &&
           count == size;
}

/* Only the pipe's owner may open it. */
static HlpChannel create_pipe(DWORD flags)
{
    char name[64];
    SECURITY_ATTRIBUTES security = {sizeof security, NULL, FALSE};
    if (snprintf(name, sizeof name, "\\\\.\\pipe\\hotloupe-probe-%lu", GetCurrentProcessId()) < 0 ||
        !ConvertStringSecurityDescriptorToSecurityDescriptorA("D:P(A;;GA;;;OW)", SDDL_REVISION_1,
                                                              &security.lpSecurityDescriptor, NULL))
        return (HlpChannel){0, HLP_CLOSED};
    HANDLE pipe =
        CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | flags, PIPE_NOWAIT | PIPE_REJECT_REMOTE_CLIENTS,
                         PIPE_UNLIMITED_INSTANCES, PIPE_BYTES, 0, 0, &security);
    LocalFree(security.lpSecurityDescriptor);
    return wrap_handle(pipe, (HlpChannel){0, HLP_LOCAL});
}

HlpChannel hlp_listen_locally(void)
{
    return create_pipe(FILE_FLAG_FIRST_PIPE_INSTANCE);
}

static HlpChannel wrap_socket(SOCKET handle)
{
    u_long is_on = 1;
    HlpChannel channel = wrap_handle((HANDLE)handle, (HlpChannel){0, HLP_TCP});
    if (channel.kind && ioctlsocket(handle, (long)FIONBIO, &is_on) != 0)
        hlp_close(&channel);
    if (channel.kind)
        SetHandleInformation((HANDLE)handle, HANDLE_FLAG_INHERIT, 0);
    return channel;
}

HlpChannel hlp_listen_on_loopback(int *port)
{
    WSADATA about;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((u_short)*port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int size = sizeof address;
    BOOL is_on = TRUE;
    SOCKET handle =
        WSAStartup(MAKEWORD(2, 2), &about) == 0 ? socket(AF_INET, SOCK_STREAM, 0) : INVALID_SOCKET;
    HlpChannel listener = wrap_socket(handle);
    if (listener.kind &&
        (setsockopt(handle, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (const char *)&is_on, sizeof is_on) !=
             0 ||
         bind(handle, (struct sockaddr *)&address, size) != 0 || listen(handle, 64) != 0 ||
         getsockname(handle, (struct sockaddr *)&address, &size) != 0))
        hlp_close(&listener);
    *port = ntohs(address.sin_port);
    return listener;
}

/* A pipe that has got a client is that client's, and a new one takes over the listening. */
HlpChannel hlp_accept(HlpChannel *listener)
{
    if (listener->kind == HLP_TCP)
        return wrap_socket(accept((SOCKET)listener->handle, NULL, NULL));
    HlpChannel peer = *listener;
    if (ConnectNamedPipe((HANDLE)peer.handle, NULL) ||
        (GetLastError() != ERROR_PIPE_CONNECTED && GetLastError() != ERROR_NO_DATA))
        return (HlpChannel){0, HLP_CLOSED};
    *listener = create_pipe(0);
    return peer;
}

int hlp_send(HlpChannel channel, const void *bytes, int size)
{
    DWORD written = 0;
    if (channel.kind == HLP_LOCAL)
        return WriteFile((HANDLE)channel.handle, bytes,
                         (DWORD)(size < PIPE_PIECE_BYTES ? size : PIPE_PIECE_BYTES), &written, NULL)
                   ? (int)written
                   : -1;
    int count = send((SOCKET)channel.handle, (const char *)bytes, size, 0);
    return count >= 0 ? count : WSAGetLastError() == WSAEWOULDBLOCK ? 0 : -1;
}

int hlp_receive(HlpChannel channel, void *bytes, int size)
{
    if (channel.kind == HLP_LOCAL)
        return PeekNamedPipe((HANDLE)channel.handle, NULL, 0, NULL, NULL, NULL) ? 0 : -1;
    int count = recv((SOCKET)channel.handle, (char *)bytes, size, 0);
    return count > 0 ? count : count < 0 && WSAGetLastError() == WSAEWOULDBLOCK ? 0 : -1;
}

void hlp_close(HlpChannel *channel)
{
    if (channel->kind == HLP_TCP)
        closesocket((SOCKET)channel->handle);
    else if (channel->kind)
        CloseHandle((HANDLE)channel->handle);
    channel->kind = HLP_CLOSED;
}

#endif
