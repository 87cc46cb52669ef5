// The library's entry point, and the functions that work on Scilab's values alone.

#include "bool.hxx"
#include "configvariable.hxx"
#include "dispatch.hpp"
#include "double.hxx"
#include "host.hpp"
#include "internals.hpp"
#include "shortcuts.hpp"
#include "string.hxx"
#include "value.hpp"

// Scilab exports this, but does not install its header.
extern "C" wchar_t* expandPathVariableW(const wchar_t* path);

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
    results.push(new types::Bool(GpuValue::from(in[0]) && in[0]->getTypeStr() == L"gpu"));
}

void gpu_scope(typed_list& in, int outputs, Values& results) {
    check(!in.empty(), L"gpuScope: Wrong number of input arguments: at least 1 expected.");
    check(in[0]->isCallable(), L"gpuScope: Wrong type for input argument #1: A function expected.");
    auto* function = in[0]->getAs<types::Callable>();
    const int offered = function->getNbOutputArgument();
    if (offered >= 0 && outputs > offered) {
        fail(L"gpuScope: Wrong number of output arguments: at most " + std::to_wstring(offered) + L" expected.");
    }
    struct Sweeper {
        const uint64_t first = GpuValue::next_serial();
        ~Sweeper() { GpuValue::delete_lost_since(first); }
    } sweeper;

    Entry upload = hook(L"gpuArray");
    upload.name = L"gpuScope";
    Values arguments, given;
    for (auto* value : typed_list(in.begin() + 1, in.end())) {
        if (value->isDouble() && value->getAs<types::Double>()->getSize() >= UPLOADED_ELEMENTS) {
            call_core(upload, Arguments({value}), 1, arguments);
        } else {
            arguments.push(value);
        }
    }
    invoke(function, arguments.list(), outputs, given);
    arguments.shrink(0);
    fetch(L"gpuScope", given.list(), results);
}

// The core takes source as one string, and knows nothing of SCI, TMPDIR or ~ in a file's name.
void gpu_kernel(typed_list& in, int outputs, Values& results) {
    Values arguments;
    if (!in.empty() && in[0]->isString()) {
        auto* lines = in[0]->getAs<types::String>();
        std::wstring text = lines->get(0);
        for (int k = 1; k < lines->getSize(); k++) text.append(L"\n").append(lines->get(k));
        if (text.find_first_of(L"{#\n") == std::wstring::npos) {
            const std::unique_ptr<wchar_t, decltype(&free)> expanded(expandPathVariableW(text.c_str()), free);
            if (expanded) text = expanded.get();
        }
        arguments.push(new types::String(text.c_str()));
    }
    for (size_t k = arguments.size(); k < in.size(); k++) arguments.push(in[k]);
    call_core(hook(L"gpuKernel"), Arguments(arguments.list()), outputs, results);
}

// Takes a name and a macro, and makes the macro a function that `clear` leaves alone.
void keep_macro(typed_list& in, int, Values&) {
    check(in.size() == 2 && in[0]->isString() && in[1]->isCallable(), L"%gpu_keep: A name and a function expected.");
    auto* macro = in[1]->getAs<types::Callable>();
    macro->IncreaseRef();
    watch_results(macro);
    define(in[0]->getAs<types::String>()->get(0), [macro](typed_list& arguments, int outputs, Values& results) {
        invoke(macro, arguments, outputs, results);
    });
}

// Gives a function a 2x2 GPU matrix that is on no device. It says whether the overloads of
// concatenation were reached.
void test_concatenation(typed_list& in, int, Values&) {
    check(in.size() == 1 && in[0]->isCallable(), L"%gpu_test_concatenation: A function expected.");
    const int dims[] = {2, 2};
    static const std::wstring type_name = L"gpu";
    Values stand_in({new GpuValue({0, &type_name, 0}, 2, dims)}), verdict;
    invoke(in[0]->getAs<types::Callable>(), stand_in.list(), 1, verdict);
    GpuValue::passes_for_list = verdict.size() == 1 && verdict[0]->isTrue();
}

}  // namespace
}  // namespace gateway

// Scilab's `addinter` calls this, and again at each later load.
extern "C" int scigpu_start(wchar_t*) {
    using namespace gateway;
    static bool started = false;
    if (std::exchange(started, true)) return 1;
    guarded([] {
        wrap_scilab();
        accept_gpu_indices();
        prefault_large_matrices();
        define_table();
        shortcut_operators();
        define(L"gpuGet", gpu_get);
        define(L"isGpuArray", is_gpu_array);
        define(L"gpuScope", gpu_scope);
        define(L"gpuKernel", gpu_kernel);
        define(L"%gpu_keep", keep_macro);
        define(L"%gpu_test_concatenation", test_concatenation);
        scigpu::scigpu_watch_interrupts([]() -> int { return ConfigVariable::isExecutionBreak(); });
    });
    return 1;
}
