#include "tree.hpp"

#include "containers.hpp"
#include "value.hpp"

namespace gateway {

bool holds_gpu_value(Type* value) { return GpuValue::any_alive() && any_leaf(value, GpuValue::from); }

void map_leaves(const std::wstring& caller, Type* value, const Replace& replace, Values& mapped, int depth) {
    if (!is_container(value)) return replace(value, mapped);
    if (depth > MAX_NESTING) fail(caller + L": Containers may be nested at most " + std::to_wstring(MAX_NESTING) + L" deep.");
    Values members;
    std::vector<bool> changed;
    any_member(value, [&](Type* member, auto) {
        map_leaves(caller, member, replace, members, depth + 1);
        changed.push_back(members.list().back() != member);
        return false;
    });
    if (std::find(changed.begin(), changed.end(), true) == changed.end()) return mapped.push(value);
    mapped.push(value->clone());
    size_t k = 0;
    any_member(mapped.list().back(), [&](Type*, auto set) {
        if (changed[k]) set(members[k]);
        return ++k == changed.size();
    });
}

std::vector<Type**> captures([[maybe_unused]] Type* value) {
    std::vector<Type**> places;
#if SCI_VERSION_MAJOR >= 2025
    if (!value->isMacro()) return places;
    for (const auto& captured : value->getAs<types::Macro>()->getCaptured()) places.push_back(const_cast<Type**>(&captured.second));
#endif
    return places;
}

void assign(Type*& place, Type* value) {
    value->IncreaseRef();
    Type* former = std::exchange(place, value);
    former->DecreaseRef();
    former->killMe();
}

}  // namespace gateway
