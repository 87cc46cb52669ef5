#include "dispatch.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "containers.hpp"
#include "host.hpp"
#include "names.hpp"
#include "placement.hpp"
#include "residency.hpp"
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
    ReturnValue (*handle)(const Call&) = nullptr;
};

// Scilab may call functions after static objects are destroyed.
auto& routes = *new std::unordered_map<std::wstring, Route>();

// Each function that has been called is held, so that no other takes its address.
auto& known_routes = *new std::unordered_map<types::Callable*, const Route*>();

const Route& route_of(types::Callable* function) {
    static const Route none;
    const Route*& known = known_routes[function];
    if (known) return *known;
    function->IncreaseRef();
    const auto found = routes.find(function->getName());
    return *(known = found != routes.end() && names::is_scilabs(function) ? &found->second : &none);
}

// The interpreter holds one reference to each argument of a call.
Status call_with(const Entry& entry, const typed_list& in, int outputs, Values& results, scigpu::Occasion occasion = {}) {
    Arguments arguments;
    for (Type* value : in) arguments.add(value, 1);
    return call_core(entry, arguments, outputs, results, occasion);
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

// Scilab gives an error the line of the call only if the function reports it by its status.
template <class Work>
std::optional<ReturnValue> reported(Work work) try {
    return guarded(work);
} catch (const ast::InternalError&) {
    return ReturnValue::Error;
}

// Runs the toolbox's macro for a function. A constructor's macro takes a model in place of its sizes.
std::optional<ReturnValue> run_in_macro(const Entry& entry, const Call& call, scigpu::Occasion occasion) {
    static const Entry& model = hook(L"model");
    Values arguments, results;
    size_t skipped = 0;
    if (std::none_of(call.in.begin(), call.in.end(), GpuValue::from)) {
        if (!entry.is_constructor || call_with(model, call.in, 2, arguments, occasion) != Status::Done) return {};
        skipped = static_cast<size_t>(arguments[1]->getAs<types::Double>()->get(0));
        arguments.shrink(1);
    }
    typed_list in = arguments.list();
    in.insert(in.end(), call.in.begin() + static_cast<long>(skipped), call.in.end());
    invoke(names::own_function(L"%gpu_" + entry.name), in, call.outputs, results);
    return call.give(results);
}

// Nothing if the call is for the host.
std::optional<ReturnValue> run_in_core(const Entry& entry, const Call& call, scigpu::Occasion occasion) {
    Values results;
    Status status = Status::Failed;
    if (const auto failure = reported([&] { return status = call_with(entry, call.in, call.outputs, results, occasion), std::nullopt; })) return failure;
    if (status == Status::Done) return call.give(results);
    const Setting standing_in(placement::is_in_stand_in, true);
    if (status == Status::RunUnchanged) return call.proceed();
    return status == Status::RunMacro ? guarded([&] { return run_in_macro(entry, call, occasion); }) : std::nullopt;
}

// A question about a size or a type is put to the host copy, so that it moves nothing.
std::optional<ReturnValue> ask_host_copy(const Call& call) {
    GpuValue* subject = call.in.empty() ? nullptr : GpuValue::from(call.in[0]);
    if (!subject || !subject->host_copy || std::any_of(call.in.begin() + 1, call.in.end(), GpuValue::from)) return {};
    typed_list in = call.in;
    const Values held({in[0] = subject->host_copy});
    const ReturnValue status = call.original(call.function, in, call.named, call.outputs, call.out);
    // A macro adds the default values of its arguments, for its caller to release.
    call.in.insert(call.in.end(), in.begin() + static_cast<long>(call.in.size()), in.end());
    return status;
}

}  // namespace

void Call::run(typed_list& arguments, int count, Values& results) const {
    optional_list none;
    typed_list given;
    check_status(original(function, arguments, none, count, given));
    for (Type* result : given) results.push(result);
}

ReturnValue run_on_host(const Call& call) {
    // An overload macro may well store a GPU matrix in its container, or show it.
    const bool looks_inside = !call.function->isMacroFile() || call.function->getName()[0] != L'%';
    const auto is_fetched = [&](Type* value) { return value && (looks_inside ? holds_gpu_value(value) : GpuValue::from(value) != nullptr); };
    const auto names_fetched = [&](const auto& argument) { return is_fetched(argument.second); };
    const bool fetches = std::any_of(call.in.begin(), call.in.end(), is_fetched) || std::any_of(call.named.begin(), call.named.end(), names_fetched);
    // Under `gpuAuto`, the profile also shows the host's work on large regular matrices.
    const auto is_large = [](Type* value) { return value && value->isDouble() && value->getAs<types::Double>()->getSize() >= placement::least_len(); };
    const bool is_shown = placement::thresholds.is_profiling && placement::is_on_here() && std::any_of(call.in.begin(), call.in.end(), is_large);
    if (!(fetches || is_shown) || is_users(call)) return call.proceed();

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

ReturnValue dispatch(const Call& call) {
    const Route& route = route_of(call.function);
    // The macros that are handled are overloads, for whose status Scilab has a message of its own.
    const auto handle = [&] { return route.handle(call); };
    if (route.handle) return call.function->isMacroFile() ? guarded(handle) : *reported(handle);
    const Role role = route.entry ? route.entry->role : Role::Replaces;
    if (!placement::is_active() || role == Role::Transparent) return call.proceed();

    const auto is_number = [](Type* value) { return value && value->getId() == Type::IdScalarDouble; };
    if (!(route.entry && route.entry->is_constructor) && call.named.empty() && std::all_of(call.in.begin(), call.in.end(), is_number)) return call.proceed();

    if (route.entry && call.named.empty()) {
        const auto occasion = placement::occasion(*route.entry, call.in);
        if (const auto status = occasion && !route.entry->has_work ? ask_host_copy(call) : std::nullopt) return *status;
        if (const auto status = occasion ? run_in_core(*route.entry, call, *occasion) : std::nullopt) return *status;
        if (role == Role::Query && std::none_of(call.in.begin(), call.in.end(), GpuValue::from)) return call.proceed();
    }
    return run_on_host(call);
}

void define(const std::wstring& name, Body body) { symbol::Context::getInstance()->addFunction(new Native(name, std::move(body))); }

void define_table() {
    for (const Entry& entry : table()) {
        if (entry.role == Role::Own) {
            define(entry.name, [&entry](typed_list& in, int outputs, Values& results) { call_with(entry, in, outputs, results); });
        } else if (entry.role == Role::Replaces || entry.role == Role::Query || entry.role == Role::Transparent) {
            routes[entry.name].entry = &entry;
        }
    }
    known_routes.clear();
}

void intercept(const std::wstring& name, ReturnValue (*handle)(const Call&)) {
    routes[name].handle = handle;
    known_routes.clear();
}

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
