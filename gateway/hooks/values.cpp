// A method of regular values that has nothing to do with indices.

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

}  // namespace

void hook_list_type(Type* sample) { patch(sample, &Type::getShortTypeStr, list_type, &scilabs_list_type); }

}  // namespace gateway::hooks
