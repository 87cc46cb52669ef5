// Decides how a call runs: in the core, in one of the toolbox's macros, or in Scilab's own function.
#pragma once

#include <functional>

#include "bridge.hpp"
#include "function.hxx"

namespace gateway {

using ReturnValue = types::Callable::ReturnValue;

// A call of a built-in function or a library macro, on its way there.
struct Call {
    using Original = ReturnValue (*)(types::Callable*, types::typed_list&, types::optional_list&, int, types::typed_list&);

    types::Callable* function;
    Original original;
    types::typed_list& in;
    types::optional_list& named;
    int outputs;
    types::typed_list& out;

    // Lets the function run as it would without the toolbox.
    ReturnValue proceed() const { return original(function, in, named, outputs, out); }
    // Runs the same function on other arguments, and throws if it fails.
    void run(types::typed_list& arguments, int count, Values& results) const;
    ReturnValue give(Values& results) const { return out = results.release(), ReturnValue::OK; }
};

ReturnValue dispatch(const Call& call);

// Runs a call in Scilab's own function, on regular arguments.
ReturnValue run_on_host(const Call& call);

using Body = std::function<void(types::typed_list& in, int outputs, Values& results)>;

// Adds a function that survives `clear`. It takes no named arguments.
void define(const std::wstring& name, Body body);

// Adds the core's own functions, and from now on dispatches calls by its table.
void define_table();

// Has `handle` take every call of one of Scilab's functions, with GPU arguments or not.
void intercept(const std::wstring& name, ReturnValue (*handle)(const Call&));

// The built-in function whose own code is running, if any. Such code can use only regular values.
inline types::Callable* running_builtin = nullptr;

// Fetches the results of a function that a built-in one has called, as a solver calls the user's.
void fetch_for_builtin(types::Callable* builtin, types::Callable* called, types::typed_list& out);

}  // namespace gateway
