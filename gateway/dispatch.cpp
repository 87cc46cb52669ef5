#include "dispatch.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "containers.hpp"
#include "host.hpp"
#include "names.hpp"
#include "value.hpp"

namespace gateway {
namespace {

using scigpu::Role;
using scigpu::Status;
using types::optional_list;
using types::typed_list;

// What the toolbox does about the function of Scilab's that has some name.
struct Route {
    const Entry* entry = nullptr;
    // For a function that the core computes many times faster than Scilab even for regular matrices.
    const Entry* regular = nullptr;
    ReturnValue (*handle)(const Call&) = nullptr;
    // Spares asking again whether this function is Scilab's, and not another of the same name.
    types::Callable* confirmed = nullptr;
};

// Scilab may call functions after static objects are destroyed.
auto& routes = *new std::unordered_map<std::wstring, Route>();

const Route& route_of(types::Callable* function) {
    static const Route none;
    const auto found = routes.find(function->getName());
    if (found == routes.end()) return none;
    Route& route = found->second;
    if (route.confirmed == function) return route;
    if (!names::is_scilabs(function)) return none;
    function->IncreaseRef();
    route.confirmed = function;
    return route;
}

// The interpreter holds one reference to each argument of a call.
Status call_with(const Entry& entry, const typed_list& in, int outputs, Values& results) {
    Arguments arguments;
    for (Type* value : in) arguments.add(value, 1);
    return call_core(entry, arguments, outputs, results);
}

class Native final : public types::Function {
public:
    Native(const std::wstring& name, Body body) : body(std::move(body)) {
        setName(name);
        setModule(L"scigpu");
    }

    bool operator==(const Type& other) override { return this == &other; }

    ReturnValue call(typed_list& in, optional_list& named, int outputs, typed_list& out) override {
        return guarded([&] {
            if (!named.empty()) fail(getName() + L": Named arguments are not supported.");
            Callable* const builtin = running_builtin;
            const Setting<Callable*> in_toolbox(running_builtin, nullptr);
            Values results;
            body(in, outputs, results);
            out = results.release();
            // An overload of the toolbox's is meant to give a GPU value.
            if (getName()[0] != L'%') fetch_for_builtin(builtin, this, out);
            return OK;
        });
    }

private:
    Body body;
};

// A macro of the user's library, and the user's overload for a typed list, take GPU matrices as they are.
bool is_users(const Call& call) {
    if (call.function->isMacroFile() && !names::is_scilabs(call.function)) return true;
    const bool is_typed = !call.in.empty() && (call.in[0]->isTList() || call.in[0]->isMList());
    return is_typed && names::is_users_overload(L"%" + call.in[0]->getShortTypeStr() + L"_" + call.function->getName());
}

ReturnValue run_on_host(const Call& call) {
    // An overload macro may well store a GPU matrix in its container, or show it.
    const bool looks_inside = !call.function->isMacroFile() || call.function->getName()[0] != L'%';
    const auto is_fetched = [&](Type* value) { return value && (looks_inside ? holds_gpu_value(value) : GpuValue::from(value) != nullptr); };
    const auto names_fetched = [&](const auto& argument) { return is_fetched(argument.second); };
    const bool fetches = std::any_of(call.in.begin(), call.in.end(), is_fetched) || std::any_of(call.named.begin(), call.named.end(), names_fetched);
    if (!fetches || is_users(call)) return call.proceed();

    typed_list in = call.in, values;
    optional_list named = call.named;
    std::vector<Type**> places;
    for (Type*& value : in) places.push_back(&value);
    for (auto& argument : named) places.push_back(&argument.second);
    places.erase(std::remove_if(places.begin(), places.end(), [&](Type** place) { return !is_fetched(*place); }), places.end());
    for (Type** place : places) values.push_back(*place);

    // The results are held until the fetched arguments, which may be among them, are let go.
    const Borrowed borrowed(values);
    Values results;
    ReturnValue status;
    {
        const HostCall host(call.function->getName(), values);
        for (size_t k = 0; k < places.size(); k++) *places[k] = host.fetched[k];
        status = call.original(call.function, in, named, call.outputs, call.out);
        for (Type* result : call.out) results.push(result);
        // A macro adds the default values of its arguments, for its caller to release.
        call.in.insert(call.in.end(), in.begin() + static_cast<long>(std::min(call.in.size(), in.size())), in.end());
    }
    call.out = results.release();
    return status;
}

// Scilab gives an error the line of the call only if the function reports it by its status.
template <class Work>
std::optional<ReturnValue> reported(Work work) try {
    return guarded(work);
} catch (const ast::InternalError&) {
    return ReturnValue::Error;
}

// Nothing if the call is for the host.
std::optional<ReturnValue> run_in_core(const Entry& entry, const Call& call) {
    Values results;
    Status status;
    if (const auto failure = reported([&] { return status = call_with(entry, call.in, call.outputs, results), std::nullopt; })) return failure;
    if (status == Status::RunOnHost) return {};
    if (status == Status::RunUnchanged) return call.proceed();
    if (status == Status::RunMacro) guarded([&] { invoke(names::own_function(L"%gpu_" + entry.name), call.in, call.outputs, results); });
    return call.give(results);
}

// The macros among those functions make large grids of short vectors.
bool is_worth_core(const Call& call) {
    const auto is_worth = [&](Type* value) { return call.function->isMacroFile() ? value->isDouble() : is_worth_threads(value); };
    return call.named.empty() && std::all_of(call.in.begin(), call.in.end(), is_worth);
}

}  // namespace

void Call::run(typed_list& arguments, int count, Values& results) const {
    optional_list none;
    typed_list given;
    check_status(original(function, arguments, none, count, given));
    for (Type* result : given) results.push(result);
}

ReturnValue dispatch(const Call& call) {
    const Route& route = route_of(call.function);
    // The macros that are handled are overloads, for whose status Scilab has a message of its own.
    const auto handle = [&] { return route.handle(call); };
    if (route.handle) return call.function->isMacroFile() ? guarded(handle) : *reported(handle);
    if (route.regular && is_worth_core(call)) {
        Values results;
        if (guarded([&] { return call_core(*route.regular, Arguments(call.in), call.outputs, results); }) == Status::Done) return call.give(results);
    }
    const Role role = route.entry ? route.entry->role : Role::Replaces;
    if (!GpuValue::any_alive() || role == Role::Transparent) return call.proceed();

    if (route.entry && call.named.empty() && std::any_of(call.in.begin(), call.in.end(), GpuValue::from)) {
        if (const auto status = run_in_core(*route.entry, call)) return *status;
    } else if (role == Role::Query && call.named.empty()) {
        return call.proceed();
    }
    return run_on_host(call);
}

void define(const std::wstring& name, Body body) { symbol::Context::getInstance()->addFunction(new Native(name, std::move(body))); }

void define_table() {
    const std::wstring regular = L"regular ";
    for (const Entry& entry : table()) {
        if (entry.role == Role::Own) {
            define(entry.name, [&entry](typed_list& in, int outputs, Values& results) { call_with(entry, in, outputs, results); });
        } else if (entry.role == Role::Replaces || entry.role == Role::Query || entry.role == Role::Transparent) {
            routes[entry.name].entry = &entry;
        } else if (entry.name.rfind(regular, 0) == 0) {
            routes[entry.name.substr(regular.size())].regular = &entry;
        }
    }
}

void intercept(const std::wstring& name, ReturnValue (*handle)(const Call&)) { routes[name].handle = handle; }

void fetch_for_builtin(types::Callable* builtin, types::Callable* called, typed_list& out) {
    if (!builtin || std::none_of(out.begin(), out.end(), holds_gpu_value)) return;
    // The results of the built-in function's own overload go straight to the user's program.
    const std::wstring &name = called->getName(), ending = L"_" + builtin->getName();
    if (name[0] == L'%' && name.size() > ending.size() && name.compare(name.size() - ending.size(), ending.size(), ending) == 0) return;
    guarded([&] {
        Values fetched;
        fetch(name, Values(std::exchange(out, {})).list(), fetched);
        out = fetched.release();
    });
}

}  // namespace gateway
