// Calls of functions. The hooks are on their classes, so they also hold for a function that was stored in
// a variable before the toolbox was loaded, and for the gateways of a toolbox that is loaded later.

#include "arguments.hpp"

#include "../names.hpp"
#include "../placement.hpp"
#include "../residency.hpp"
#include "../value.hpp"
#include "patch.hpp"

namespace gateway::hooks {
namespace {

using types::Callable;
using types::optional_list;
using types::typed_list;

// One class of built-in functions, for gateways of this type. A function that is linked on first use passes its calls to one of them.
template <class Gateway>
struct Builtins {
    static inline Call::Original scilabs;

    static ReturnValue run(Callable* function, typed_list& in, optional_list& named, int outputs, typed_list& out) {
        const Setting running(running_builtin, function);
        residency::lend(function, in, named);
        return scilabs(function, in, named, outputs, out);
    }

    static ReturnValue call(Callable* function, typed_list& in, optional_list& named, int outputs, typed_list& out) {
        note(Hook::Builtin);
        return dispatch({function, run, in, named, outputs, out});
    }

    static void hook() {
        const std::unique_ptr<types::Function> sample(types::Function::createFunction(L"", Gateway(nullptr), L""));
        patch(sample.get(), &Callable::call, call, &scilabs);
    }
};

Call::Original scilabs_library_macro, scilabs_macro;

ReturnValue call_library_macro(Callable* function, typed_list& in, optional_list& named, int outputs, typed_list& out) {
    note(Hook::LibraryMacro);
    return dispatch({function, scilabs_library_macro, in, named, outputs, out});
}

// Link-time optimisation gives each of Scilab's libraries that makes nodes virtual tables of its own, as the one that loads functions.
void hook_foreign_body(types::Macro* macro) {
    static const void* usual = nullptr;
    const void* table = *reinterpret_cast<void* const*>(macro->getBody());
    if (!usual) usual = table;
    if (table != usual) hook_tree(*macro->getBody());
}

ReturnValue call_macro(Callable* macro, typed_list& in, optional_list& named, int outputs, typed_list& out) {
    note(Hook::Macro);
    hook_foreign_body(macro->getAs<types::Macro>());
    Callable* const builtin = running_builtin;
    const Setting<Callable*> in_macro(running_builtin, nullptr);
    const bool is_scilabs = placement::is_active() && names::is_scilabs(macro);
    const bool is_called_back = (builtin || placement::is_in_library) && !is_scilabs && !placement::is_in_stand_in;
    const Setting in_callback(placement::is_in_callback, placement::is_in_callback || is_called_back);
    const Setting in_library(placement::is_in_library, is_scilabs);
    const ReturnValue status = call_checked({macro, scilabs_macro, in, named, outputs, out});
    fetch_for_builtin(builtin, macro, out);
    return status;
}

}  // namespace

void hook_builtins(Type*) {
    Builtins<types::Function::GW_FUNC>::hook();
    Builtins<types::Function::GW_FUNC_OPT>::hook();
    Builtins<OLDGW_FUNC>::hook();
    Builtins<GW_C_FUNC>::hook();
    Builtins<MEXGW_FUNC>::hook();
}

void hook_library_macros(Type* sample) { patch(sample, &Callable::call, call_library_macro, &scilabs_library_macro); }

void hook_macros(Type* sample) { patch(sample, &Callable::call, call_macro, &scilabs_macro); }

}  // namespace gateway::hooks
