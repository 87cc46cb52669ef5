// Everything that leans on the interpreter's internals rather than on an interface of Scilab's.
#pragma once

#include <functional>

#include "callable.hxx"

namespace gateway {

// Whether this return address lies in the code that evaluates `[a, b]` and `[a; b]`.
bool is_concatenation(void* caller);

// Whether it lies in the code that checks the indices of lists, ranges and nested assignments.
bool is_index_check(void* caller);

// Offers each built-in function and each macro of Scilab's own libraries, and puts what
// `replacement` gives, unless it is null, wherever the interpreter finds the original.
void replace_callables(const std::function<types::Callable*(types::Callable*)>& replacement);

// Shows `lasting` the results of every macro, of which this is one.
void watch_results(types::Callable* sample);

// Makes regular matrices, cells and structs accept a GPU index, which they fetch.
void accept_gpu_indices();

// Speeds up the making of very large regular matrices while there are GPU values.
void prefault_large_matrices();

}  // namespace gateway
