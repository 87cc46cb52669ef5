// Large regular matrices that a loop gives the core again and again, as operands or indices. Holding
// one as a variable would makes Scilab copy it before any change, so the core can keep what it made of it.
// Only compiled code writes into a matrix that is held, so a matrix is not kept while such code has it.
#pragma once

#include <cstdint>
#include <memory>

#include "callable.hxx"

namespace gateway::lasting {

// Those of a sparse matrix, in the core's format.
struct Entries {
    std::unique_ptr<int[]> places;
    std::unique_ptr<double[]> real, imag;
};

// The same number for as long as a variable's matrix is held, or else 0.
uint64_t stamp(types::InternalType* matrix, size_t len);
// Where the entries of the matrix that was last given a stamp are kept, since listing them takes long.
std::shared_ptr<Entries>& latest_entries();
// Lets go of those that nothing else holds any more.
void forget_dropped();
// The interpreter holds no reference to a result on its way, which would so pass for dropped.
void forget_results(const types::typed_list& results);
// To be called before a built-in function runs. Lets go of the arguments that it may write into.
void lend(types::Callable* function, const types::typed_list& arguments, const types::optional_list& named);
void forget_all();

}  // namespace gateway::lasting
