// In `G - ones(n, 1) * row` or `[G; zeros(m, n)]`, Scilab takes far longer over the regular matrix than
// the device does over the whole statement. So while there are GPU values, such a matrix is only
// noted until the operator that takes it is reached. Beside a GPU matrix, the device builds it.
// Otherwise it becomes the very matrix that the calls which were put off give.
#pragma once

#include "bridge.hpp"
#include "callable.hxx"

namespace gateway::deferred {

using Operation = types::InternalType* (*)(types::InternalType*, types::InternalType*);

// Whether every arithmetic operator and comparison comes to `operate` before Scilab sees its operands.
inline bool operators_report = false;

bool is_constructor(const std::wstring& name);
// What stands for the result of this call of a constructor, or null if Scilab is to build it now.
types::InternalType* construct(types::Callable* constructor, const types::typed_list& in, const ast::Exp& call);
// The result if an operand is deferred and can be used so. Otherwise null, and both are real values.
types::InternalType* operate(const Entry& entry, Operation scilabs, types::InternalType* left, types::InternalType* right);

}  // namespace gateway::deferred
