// In `G - ones(n, 1) * row` or `[G; zeros(m, n)]`, Scilab takes far longer over the regular matrix than
// the device does over the whole statement. So while there are GPU values, such a matrix is only
// noted until the operator that takes it is reached. Beside a GPU matrix, the device builds it.
// Otherwise it becomes the very matrix that the calls which were put off give.
#pragma once

#include "bridge.hpp"
#include "callable.hxx"

namespace gateway::deferred {

// How many such matrices there are.
inline size_t alive = 0;
inline bool any_alive() { return alive > 0; }

// What stands for the result of this call of a constructor, or null if Scilab is to build it now.
types::InternalType* construct(types::Callable* constructor, const types::typed_list& in, const ast::Exp& call);
// The result if an operand is deferred and can be used so. Otherwise null, and both are real values.
// The caller holds one reference to each.
types::InternalType* operate(const Entry& entry, types::InternalType* left, types::InternalType* right);

}  // namespace gateway::deferred
