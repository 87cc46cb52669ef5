// With the library in LD_PRELOAD, the gateway finds this function of Scilab's here, where it cannot
// redirect the calls to it. So it is with a Scilab that was linked with -Bsymbolic.

#include <dlfcn.h>

#define CHECK_INDICES "_ZN5types21checkIndexesArgumentsEPNS_12InternalTypeEPSt6vectorIS1_SaIS1_EES5_PiS6_"

int check_indices(void*, void*, void*, int*, int*) __asm__(CHECK_INDICES);

int check_indices(void* indexed, void* indices, void* checked, int* greatest, int* counts) {
    static const auto original = reinterpret_cast<decltype(&check_indices)>(dlsym(RTLD_NEXT, CHECK_INDICES));
    return original(indexed, indices, checked, greatest, counts);
}
