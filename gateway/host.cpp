#include "host.hpp"

#include "configvariable.hxx"
#include "containers.hpp"
#include "double.hxx"
#include "string.hxx"
#include "value.hpp"

namespace gateway {
namespace {

// Gives the number of elements that were fetched.
double fetch_all(const std::wstring& caller, const types::typed_list& values, bool keeps_kernels, Values& fetched) {
    static const Entry& fetching = hook(L"fetch");
    Entry entry = fetching;
    entry.name = caller;
    double elements = 0;
    const Replace replace = [&](Type* leaf, Values& replaced) {
        GpuValue* gpu = GpuValue::from(leaf);
        if (!gpu || (keeps_kernels && gpu->form() == scigpu::Form::Kernel)) return replaced.push(leaf);
        elements += gpu->getSize();
        call_core(entry, Arguments({gpu}), 1, replaced);
    };
    for (Type* value : values) GpuValue::any_alive() ? map_leaves(caller, value, replace, fetched) : fetched.push(value);
    return elements;
}

void tell(const Entry& entry, const std::wstring& name, double number) {
    Values facts({new types::String(name.c_str()), new types::Double(number)}), nothing;
    call_core(entry, Arguments(facts.list()), 0, nothing);
}

}  // namespace

void fetch(const std::wstring& caller, const types::typed_list& values, Values& fetched) { fetch_all(caller, values, true, fetched); }

HostCall::HostCall(const std::wstring& name, const types::typed_list& values) : name(name) {
    static const Entry& host_call = hook(L"host call");
    guarded([&] { tell(host_call, name, fetch_all(name, values, false, fetched)); });
    started = std::chrono::steady_clock::now();
}

HostCall::~HostCall() {
    static const Entry& host_time = hook(L"host time");
    try {
        tell(host_time, name, std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
    } catch (const std::exception&) {
        // Only a line of the profile is lost.
    }
}

void invoke(types::Callable* function, types::typed_list& arguments, int outputs, Values& results) {
    types::optional_list named;
    types::typed_list out;
    check_status(function->call(arguments, named, outputs, out));
    for (Type* result : out) results.push(result);
}

void check_status(types::Callable::ReturnValue status) {
    if (status != types::Callable::Error) return;
    throw ast::InternalError(ConfigVariable::getLastErrorMessage(), ConfigVariable::getLastErrorNumber(), Location());
}

}  // namespace gateway
