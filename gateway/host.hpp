// Fetching GPU values, also from inside containers, so that Scilab's own code can run on them.
#pragma once

#include <chrono>

#include "bridge.hpp"
#include "callable.hxx"

namespace gateway {

// Pushes each value with every GPU value in it fetched. Errors begin with `caller`.
// A kernel has no regular form, and stays as it is.
void fetch(const std::wstring& caller, const types::typed_list& values, Values& fetched);

// Work that has no device version. It counts as a host call, and the profile gets its time.
class HostCall {
public:
    // A kernel is fetched as its description, or the work would come straight back.
    HostCall(const std::wstring& name, const types::typed_list& values);
    ~HostCall();

    Values fetched;

private:
    const std::wstring name;
    std::chrono::steady_clock::time_point started;
};

// Calls a Scilab function, and throws if it fails.
void invoke(types::Callable* function, types::typed_list& arguments, int outputs, Values& results);

// Throws the error that a function of Scilab's has reported by its status.
void check_status(types::Callable::ReturnValue status);

}  // namespace gateway
