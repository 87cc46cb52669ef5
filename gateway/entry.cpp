// The library's entry point, and the functions that work on Scilab's values alone.

#include "hooks/table.hpp"

#include "dispatch.hpp"
#include "host.hpp"
#include "indexing.hpp"
#include "names.hpp"
#include "placement.hpp"
#include "residency.hpp"
#include "storage.hpp"
#include "value.hpp"

namespace gateway {
namespace {

using types::typed_list;

// gpuScope uploads double matrices from this size on; smaller ones are sizes and options.
constexpr int UPLOADED_ELEMENTS = 4096;

void check(bool condition, const wchar_t* message) {
    if (!condition) fail(message);
}

void gpu_get(typed_list& in, int outputs, Values& results) {
    check(!in.empty(), L"gpuGet: Wrong number of input arguments: at least 1 expected.");
    if (static_cast<size_t>(std::max(outputs, 1)) != in.size()) {
        fail(L"gpuGet: Wrong number of output arguments: " + std::to_wstring(in.size()) + L" expected.");
    }
    fetch(L"gpuGet", in, results);
}

void is_gpu_array(typed_list& in, int outputs, Values& results) {
    check(in.size() == 1, L"isGpuArray: Wrong number of input arguments: 1 expected.");
    check(outputs <= 1, L"isGpuArray: Wrong number of output arguments: 1 expected.");
    GpuValue* gpu = GpuValue::from(in[0]);
    results.push(new types::Bool(gpu && gpu->is_matrix() && !gpu->is_placed()));
}

void gpu_auto(typed_list& in, int outputs, Values& results) {
    call_core(hook(L"gpuAuto"), Arguments(in), outputs, results);
    if (!in.empty() && !placement::is_on()) residency::make_all_regular();
}

void set_auto(const wchar_t* mode) {
    Values arguments({new types::String(mode)}), nothing;
    gpu_auto(arguments.list(), 0, nothing);
}

// A placed matrix is left alone, as a regular one is.
void gpu_free(typed_list& in, int outputs, Values& results) {
    const Values nothing({types::Double::Empty()});
    Arguments arguments;
    for (Type* value : in) {
        GpuValue* gpu = GpuValue::from(value);
        gpu && !gpu->is_placed() ? arguments.add_id(gpu) : arguments.add(nothing[0], -1);
    }
    call_core(hook(L"gpuFree"), arguments, outputs, results);
    residency::drop_freed();
}

void gpu_reset(typed_list& in, int outputs, Values& results) {
    residency::make_all_regular();
    call_core(hook(L"gpuReset"), Arguments(in), outputs, results);
    residency::drop_freed();
}

void gpu_scope(typed_list& in, int outputs, Values& results) {
    check(!in.empty(), L"gpuScope: Wrong number of input arguments: at least 1 expected.");
    check(in[0]->isCallable(), L"gpuScope: Wrong type for input argument #1: A function expected.");
    auto* function = in[0]->getAs<types::Callable>();
    const int offered = function->getNbOutputArgument();
    if (offered >= 0 && outputs > offered) {
        fail(L"gpuScope: Wrong number of output arguments: at most " + std::to_wstring(offered) + L" expected.");
    }
    Entry upload = hook(L"gpuArray");
    upload.name = L"gpuScope";
    Values arguments, given;
    const bool was_on = placement::is_on();
    for (auto* value : typed_list(in.begin() + 1, in.end())) {
        const bool is_placed = GpuValue::from(value) && GpuValue::from(value)->is_placed() && value->getShortTypeStr() == L"s";
        if ((value->isDouble() || is_placed) && value->getAs<types::GenericType>()->getSize() >= UPLOADED_ELEMENTS) {
            call_core(upload, Arguments({value}), 1, arguments);
        } else {
            arguments.push(value);
        }
    }
    if (!was_on) set_auto(L"on");
    try {
        invoke(function, arguments.list(), outputs, given);
        arguments.shrink(0);
        fetch(L"gpuScope", given.list(), results);
    } catch (...) {
        if (!was_on) set_auto(L"off");
        throw;
    }
    given.shrink(0);
    if (!was_on) set_auto(L"off");
}

// The core takes source as one string, and knows nothing of SCI, TMPDIR or ~ in a file's name.
void gpu_kernel(typed_list& in, int outputs, Values& results) {
    Values arguments;
    if (!in.empty() && in[0]->isString()) {
        auto* lines = in[0]->getAs<types::String>();
        std::wstring text = lines->get(0);
        for (int k = 1; k < lines->getSize(); k++) text.append(L"\n").append(lines->get(k));
        if (text.find_first_of(L"{#\n") == std::wstring::npos) text = expanded_path(text);
        arguments.push(new types::String(text.c_str()));
    }
    for (size_t k = arguments.size(); k < in.size(); k++) arguments.push(in[k]);
    call_core(hook(L"gpuKernel"), Arguments(arguments.list()), outputs, results);
}

// Takes a name and a macro, and makes the macro a function that `clear` leaves alone. No variable of the
// user's hides a function from it.
void keep_macro(typed_list& in, int, Values&) {
    check(in.size() == 2 && in[0]->isString() && in[1]->isCallable(), L"%gpu_keep: A name and a function expected.");
    auto* macro = in[1]->getAs<types::Callable>();
    macro->IncreaseRef();
    define(in[0]->getAs<types::String>()->get(0), [macro](typed_list& arguments, int outputs, Values& results) {
        const names::Isolation isolation;
        invoke(macro, arguments, outputs, results);
    });
}

// Hooks into Scilab, or else changes nothing. Then it runs a macro that takes the other arguments.
void start(typed_list& in, int, Values& results) {
    check(!in.empty() && in[0]->isCallable(), L"%gpu_start: A function expected.");
    if (names::own_function(L"%gpu_keep")) return;
    names::survey();
    hooks::install();
    define_table();
    attach_insertions();
    storage::attach();
    hooks::attach_feval();
    placement::update();
    define(L"gpuAuto", gpu_auto);
    define(L"gpuFree", gpu_free);
    define(L"gpuReset", gpu_reset);
    define(L"gpuGet", gpu_get);
    define(L"isGpuArray", is_gpu_array);
    define(L"gpuScope", gpu_scope);
    define(L"gpuKernel", gpu_kernel);
    define(L"%gpu_keep", keep_macro);
    scigpu::scigpu_watch_interrupts([]() -> int { return ConfigVariable::isExecutionBreak(); });

    const names::Isolation isolation;
    typed_list arguments(in.begin() + 1, in.end());
    invoke(in[0]->getAs<types::Callable>(), arguments, 0, results);
}

}  // namespace
}  // namespace gateway

// Scilab's `addinter` calls this, and again at each later load.
extern "C" int scigpu_start(wchar_t*) {
    gateway::define(L"%gpu_start", gateway::start);
    return 1;
}
