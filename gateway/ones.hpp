// `ones(n, 1) * row` is how Scilab programs repeat a row, and filling that vector takes Scilab longer
// than the device takes for the whole statement. So while there are GPU values, a long vector of ones
// that only the core has read leaves its memory to the next one. No two values ever share memory, and
// the interpreter owns each vector as it does any result: it holds no reference to a waiting operand.
#pragma once

#include "internal.hxx"

namespace gateway::ones {

// Whether every product reports its operands to `expose` before code other than the core's sees them.
inline bool products_report = false;

// The result of this call of `ones` if it is such a vector and a factor of `*` or `.*`, or else null.
types::InternalType* make_factor(const types::typed_list& sizes, const ast::Exp& call);
// Whether it is such a factor, which nothing can have written into.
bool is_intact(const types::InternalType* value);
// From here on it is a matrix like any other.
void expose(const types::InternalType* value);
void free_spares();

}  // namespace gateway::ones
