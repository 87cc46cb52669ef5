#include "tree.hpp"

#include "residency.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "containers.hpp"
#include "host.hpp"
#include "leaks.hpp"
#include "names.hpp"
#include "placement.hpp"
#include "value.hpp"
#include "variables.hpp"

namespace gateway::residency {
namespace {

// The search for the variables that hold an uploaded matrix looks at so many members of containers.
constexpr size_t SEARCHED_MEMBERS = 4096;
// These make new arguments for each call of a macro. Others refill them: `spCompJacobian` does, and
// `cvode` and `ida` vary the user's own `sensPar`.
constexpr std::wstring_view SAFE_CALLERS[] = {L"exec",  L"execstr", L"ode",   L"odedc", L"impl",  L"dassl", L"dasrt",  L"daskr",    L"bvode",
                                              L"intg",  L"int2d",   L"int3d", L"feval", L"schur", L"optim", L"fsolve", L"lsqrsolve"};
// These built-in functions read variables by name, or run the user's compiled code.
constexpr std::wstring_view READERS_BY_NAME[] = {L"call", L"fort", L"scicosim", L"editvar", L"browsevar"};

// Scilab may delete values after static objects are destroyed.
auto& owners = *new std::unordered_multimap<Type*, GpuValue*>();
// No variable holds these any more. An expression that is still running may, without a reference.
auto& retired = *new std::vector<GpuValue*>();

std::vector<GpuValue*> owners_of(Type* regular) {
    std::vector<GpuValue*> found;
    for (auto [each, end] = owners.equal_range(regular); each != end; ++each) found.push_back(each->second);
    return found;
}

void attach_to_one(GpuValue* value, Type* regular) {
    // With two references the matrix always seems shared, so Scilab copies it before any change.
    regular->IncreaseRef();
    regular->IncreaseRef();
    detach(value);
    value->host_copy = regular;
    owners.emplace(regular, value);
}

// Makes the host copy the only one.
void leave_device(GpuValue* value) {
    static const Entry& placeholder = hook(L"placeholder");
    if (value->is_placed()) return value->take_id(nullptr);
    if (value->is_changed && !value->has_clones()) return;
    Arguments arguments;
    arguments.add_id(value);
    Values made;
    call_core(placeholder, arguments, 1, made);
    value->take_id(GpuValue::from(made[0]));
    value->is_changed = true;
}

// Tells whether the running macro was called by compiled code that may change a matrix between two calls.
bool is_in_unsafe_callback() {
    const auto is_unsafe = [](const auto& caller, const auto& called) {
        return caller.call && called.call && caller.call->isFunction() && !called.call->isFunction() && caller.call->getModule() != L"scigpu" &&
               !std::count(std::begin(SAFE_CALLERS), std::end(SAFE_CALLERS), caller.call->getName());
    };
    const auto& stack = ConfigVariable::getWhere();
    return std::adjacent_find(stack.begin(), stack.end(), is_unsafe) != stack.end();
}

// A solver takes its function, or the name of a compiled routine, alone or at the head of a list.
Type* head_of(Type* argument) {
    return argument && argument->isList() && argument->getAs<types::List>()->getSize() > 0 ? argument->getAs<types::List>()->get(0) : argument;
}

// Tells whether a built-in function may run code that reads variables by name, or changes a matrix in place.
bool reaches_variables(types::Callable* function, const types::typed_list& arguments) {
    const std::wstring& name = function->getName();
    if (!names::is_scilabs(function) || std::count(std::begin(READERS_BY_NAME), std::end(READERS_BY_NAME), name)) return true;
    bool has_function = false;
    for (Type* argument : arguments) {
        Type* head = head_of(argument);
        has_function |= head && head->isCallable();
        if (head && head->isString() && head->getAs<types::String>()->getSize() == 1 && ConfigVariable::getEntryPoint(head->getAs<types::String>()->get(0))) return true;
    }
    // Some routines that Scilab itself supplies for these two read their parameters by name.
    return !has_function && (name == L"ode" || name == L"odedc");
}

}  // namespace

GpuValue* owner_of(Type* regular) {
    for (auto [each, end] = owners.equal_range(regular); each != end; ++each) {
        if (!each->second->is_changed) return each->second;
    }
    return nullptr;
}

void attach(GpuValue* value, Type* regular) {
    value->for_each_clone([&](GpuValue* clone) { attach_to_one(clone, regular); });
    if (value->is_placed()) scigpu::scigpu_note_copy(value->id());
}

void detach(GpuValue* value) {
    Type* regular = std::exchange(value->host_copy, nullptr);
    if (!regular) return;
    const auto [first, end] = owners.equal_range(regular);
    owners.erase(std::find_if(first, end, [&](const auto& each) { return each.second == value; }));
    regular->DecreaseRef();
    regular->DecreaseRef();
    regular->killMe();
}

void keep(Type* regular, GpuValue* copy) {
    GpuValue* owner = owner_of(regular);
    if (is_in_unsafe_callback() || (owner && !owner->is_placed())) return;
    if (owner) return owner->take_id(copy), attach(owner, regular);
    copy->set_placed(true);
    attach(copy, regular);
    variables::replace([&](Type* value) { return value == regular ? copy : nullptr; }, SEARCHED_MEMBERS);
}

void return_to_device(GpuValue* value) {
    static const Entry& entry = hook(L"return to device");
    Arguments arguments;
    arguments.add_id(value);
    arguments.add(value->host_copy, -1);
    Values made;
    call_core(entry, arguments, 1, made);
    value->take_id(GpuValue::from(made[0]));
    value->is_changed = false;
}

void change_on_host(GpuValue* value, const std::function<Type*(Type*)>& change) {
    leave_device(value);
    Type* const regular = value->host_copy;
    struct Unshared {
        Type* matrix;
        ~Unshared() { matrix->IncreaseRef(); }
    };
    regular->DecreaseRef();
    Type* const changed = (Unshared{regular}, change(regular));
    if (changed != regular) attach_to_one(value, changed);
    value->set_dims(changed->getAs<types::GenericType>()->getDims(), changed->getAs<types::GenericType>()->getDimsArray());
}

void lend(types::Callable* function, const types::typed_list& arguments, const types::optional_list& named) {
    if ((owners.empty() && !GpuValue::any_placed()) || !reaches_variables(function, arguments)) return;
    make_all_regular();
    const auto give_up = [](Type* leaf) {
        for (GpuValue* owner : owners_of(leaf)) guarded([&] { leave_device(owner); });
        return false;
    };
    for (Type* argument : arguments) any_leaf(argument, give_up);
    for (const auto& argument : named) any_leaf(argument.second, give_up);
}

void drop_freed() {
    std::vector<GpuValue*> freed;
    for (const auto& each : owners) {
        if (!each.second->is_placed() && !scigpu::scigpu_holds(each.second->id())) freed.push_back(each.second);
    }
    for (GpuValue* value : freed) detach(value), value->is_changed = false;
}

void make_all_regular() {
    if (!GpuValue::any_placed()) return;
    const auto regular_of = [](Type* value) -> Type* {
        GpuValue* gpu = GpuValue::from(value);
        if (!gpu || !gpu->is_placed()) return nullptr;
        Values regular;
        // A matrix that cannot be fetched stays as it is, and the error comes when it is used.
        try {
            guarded([&] { fetch(L"gpuAuto", {gpu}, regular); });
        } catch (const ast::InternalError&) {
            return ConfigVariable::clearLastError(), nullptr;
        }
        attach(gpu, regular[0]);
        gpu->take_id(nullptr);
        gpu->IncreaseRef();
        retired.push_back(gpu);
        return regular[0];
    };
    variables::replace(regular_of);
    leaks::Barrier::note_loss();
}

void tidy() {
    if (!placement::is_on() && !GpuValue::any_of_users()) make_all_regular();
    const auto goes = [](GpuValue* value) { return value->serial >= leaks::Barrier::current() && (value->DecreaseRef(), value->killMe(), true); };
    retired.erase(std::remove_if(retired.begin(), retired.end(), goes), retired.end());
}

}  // namespace gateway::residency
