// Fetching GPU values, also from inside containers, so that Scilab's own code can run on them.
#pragma once

#include <chrono>

#include "bridge.hpp"
#include "callable.hxx"

namespace gateway {

// Pushes each value with every GPU value in it fetched. Errors begin with `caller`.
// A kernel has no regular form, and stays as it is. A placed matrix keeps what was fetched as its host copy.
void fetch(const std::wstring& caller, const types::typed_list& values, Values& fetched);

// Returns the host copy of a GPU value, which is fetched if it has none.
Type* host_copy_of(const std::wstring& caller, GpuValue* value);

// Work that runs on the host. The profile gets its time, and it counts as a host call unless the host was the better choice.
class HostCall {
public:
    // A kernel is fetched as its description, or the work would come straight back.
    HostCall(const std::wstring& name, const types::typed_list& values);
    ~HostCall();

    Values fetched;

private:
    const std::wstring name;
    bool is_reported = false;
    std::chrono::steady_clock::time_point started;
};

// Calls a Scilab function, and throws if it fails.
void invoke(types::Callable* function, types::typed_list& arguments, int outputs, Values& results);

// Throws the error that a function of Scilab's has reported by its status.
void check_status(types::Callable::ReturnValue status);

}  // namespace gateway
