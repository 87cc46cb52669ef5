// What Scilab's syntax tree tells of where an expression's value goes.
#pragma once

#include "value.hpp"

namespace gateway::syntax {

// Tells whether the value goes, through operators and element-wise functions, to a GPU matrix of the user's.
// The `waiting` operator is known to have one.
bool meets_gpu_matrix(const ast::Exp& expression, const ast::Exp* waiting);
// Tells whether the value goes, through operators and element-wise functions alone, into a GPU variable or `sum`.
bool stays_in_core(const ast::Exp& expression);
// Tells whether Scilab will make a matrix of a range, as it does unless that is an index or a loop's.
bool is_expanded(const ast::Exp& range);

}  // namespace gateway::syntax
