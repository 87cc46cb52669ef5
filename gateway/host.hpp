// Fetching GPU values, also from inside containers, and running Scilab's own code on the result.
#pragma once

#include <chrono>

#include "bridge.hpp"
#include "callable.hxx"

namespace gateway {

bool holds_gpu_value(types::InternalType* value);

// Whether it is the sought value or holds it. True of any large container.
bool may_hold(types::InternalType* value, const types::InternalType* sought);

// Pushes each value with every GPU value in it fetched. Errors begin with `caller`.
// A kernel has no regular form, and stays as it is.
void fetch(const std::wstring& caller, const types::typed_list& values, Values& fetched);

// As `fetch`, for a function that has no device version. Counts as a host call.
// A kernel becomes its description, or the call would come straight back.
void fetch_for_host(const std::wstring& name, const types::typed_list& values, Values& fetched);

// Gives the profile the time that a host call has run since `started`.
void note_host_time(const std::wstring& name, std::chrono::steady_clock::time_point started);

// Calls a Scilab function, and throws if it fails.
void invoke(types::Callable* function, types::typed_list& arguments, int outputs, Values& results);

// A macro from macros/. The error if it is missing begins with `caller`.
types::Callable* toolbox_macro(const std::wstring& caller, const std::wstring& macro);

// The one result of a macro from macros/ on the fetched values, as a host call named `name`.
types::InternalType* run_on_host(const std::wstring& name, const wchar_t* macro, const types::typed_list& values);

// Scilab's own answer to an operator.
types::InternalType* operate_on_host(const Entry& entry, const types::typed_list& operands);

}  // namespace gateway
