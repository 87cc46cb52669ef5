// With the library in LD_PRELOAD, the gateway can rewrite only as many entries of Scilab's virtual tables
// as SCIGPU_TEST_PATCHES says. So it is on a system that forbids making such pages writable.

#include <dlfcn.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

extern "C" int mprotect(void* start, size_t bytes, int protection) noexcept {
    static const auto original = reinterpret_cast<decltype(&mprotect)>(dlsym(RTLD_NEXT, "mprotect"));
    static const char* const allowed = std::getenv("SCIGPU_TEST_PATCHES");
    static int count = 0;
    Dl_info caller;
    const bool is_gateway = allowed && dladdr(__builtin_return_address(0), &caller) && std::strstr(caller.dli_fname, "libscigpu");
    if (is_gateway && count++ >= std::atoi(allowed)) return errno = EACCES, -1;
    return original(start, bytes, protection);
}
