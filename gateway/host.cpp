#include "host.hpp"

#include "configvariable.hxx"
#include "containers.hpp"
#include "double.hxx"
#include "placement.hpp"
#include "residency.hpp"
#include "string.hxx"
#include "value.hpp"

namespace gateway {
namespace {

// This is what a host call took from the device.
struct Fetched {
    // So many elements came from matrices of the user's.
    double elements = 0;
    bool is_any = false;
};

void download(const std::wstring& caller, GpuValue* value, Values& fetched) {
    static const Entry& fetching = hook(L"fetch");
    Entry entry = fetching;
    entry.name = caller;
    call_core(entry, Arguments({value}), 1, fetched);
}

Fetched fetch_all(const std::wstring& caller, const types::typed_list& values, bool is_for_host_call, Values& fetched) {
    Fetched all;
    const Replace replace = [&](Type* leaf, Values& replaced) {
        GpuValue* gpu = GpuValue::from(leaf);
        if (!gpu || (!is_for_host_call && gpu->form() == scigpu::Form::Kernel)) return replaced.push(leaf);
        all.is_any |= !gpu->is_placed() || (!gpu->host_copy && placement::is_on_here());
        all.elements += gpu->is_placed() ? 0 : gpu->getSize();
        // The host keeps a matrix of the user's once a second host call has needed it.
        const bool is_kept = gpu->is_placed() || (is_for_host_call && std::exchange(gpu->was_fetched, true));
        if (gpu->host_copy || (is_kept && gpu->has_elements())) {
            Type* regular = host_copy_of(caller, gpu);
            return replaced.push(is_for_host_call || gpu->is_placed() ? regular : regular->clone());
        }
        download(caller, gpu, replaced);
    };
    for (Type* value : values) GpuValue::any_alive() ? map_leaves(caller, value, replace, fetched) : fetched.push(value);
    return all;
}

void tell(const Entry& entry, const types::typed_list& facts) {
    Values held(facts), nothing;
    call_core(entry, Arguments(facts), 0, nothing);
}

}  // namespace

void fetch(const std::wstring& caller, const types::typed_list& values, Values& fetched) { fetch_all(caller, values, false, fetched); }

Type* host_copy_of(const std::wstring& caller, GpuValue* value) {
    Values fetched;
    if (!value->host_copy) download(caller, value, fetched), residency::attach(value, fetched[0]);
    return value->host_copy;
}

HostCall::HostCall(const std::wstring& name, const types::typed_list& values) : name(name) {
    static const Entry& host_call = hook(L"host call");
    guarded([&] {
        const Fetched all = fetch_all(name, values, true, fetched);
        if (!all.is_any && !placement::thresholds.is_profiling) return;
        tell(host_call, {new types::String(name.c_str()), new types::Double(all.elements), new types::Double(all.is_any)});
        is_reported = true;
        started = std::chrono::steady_clock::now();
    });
}

HostCall::~HostCall() {
    static const Entry& host_time = hook(L"host time");
    if (is_reported) try {
        const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
        const auto [file, line] = placement::running_line();
        tell(host_time, {new types::String(name.c_str()), new types::Double(seconds), new types::String(file.c_str()), new types::Double(line)});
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
