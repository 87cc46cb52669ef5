// Two methods of regular values that have nothing to do with indices.

#include "table.hpp"

#include "../storage.hpp"
#include "../value.hpp"
#include "patch.hpp"

namespace gateway::hooks {
namespace {

std::wstring (*scilabs_list_type)(const Type*);

// Scilab 2026 refuses to load a value unless its data has the type that its record names.
std::wstring list_type(const Type* list) {
    note(Hook::ListType);
    std::wstring type = scilabs_list_type(list);
    return storage::is_loading && type == storage::OLD_LIST_TYPE ? storage::OLD_RECORD_TYPE : type;
}

// The C library takes fresh pages from the system for each block beyond this, and Scilab's work on a
// large temporary then takes less time than getting them one by one.
constexpr size_t UNPOOLED_BYTES = 32 << 20;

struct Allocation : types::ArrayOf<double> {
    static inline double* (*scilabs)(types::Double*, int);

    static double* allocate(types::Double* self, int len) {
        note(Hook::Allocation);
        double* elements = scilabs(self, len);
        const size_t bytes = static_cast<size_t>(len) * sizeof(double);
        if (bytes >= UNPOOLED_BYTES && GpuValue::any_alive() && !allocates_blanks) scigpu::scigpu_prefault(elements, bytes);
        return elements;
    }

    static void hook(Type* sample) { patch(sample, &Allocation::allocData, allocate, &scilabs); }
};

}  // namespace

void hook_list_type(Type* sample) { patch(sample, &Type::getShortTypeStr, list_type, &scilabs_list_type); }

void hook_allocation(Type* sample) { Allocation::hook(sample); }

}  // namespace gateway::hooks
