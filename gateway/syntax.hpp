// What Scilab's syntax tree tells of where an expression's value goes.
#pragma once

#include "value.hpp"

namespace gateway::syntax {

// Whether an arithmetic operator or a comparison takes the value.
bool is_operand(const ast::Exp& expression);
// The GPU variable that the value is joined to or inserted into, or null.
GpuValue* gpu_destination(const ast::Exp& expression);
// Whether the value goes, through operators and element-wise functions alone, into a GPU variable or `sum`.
bool stays_in_core(const ast::Exp& expression);
const ast::Exp& parent_of(const ast::Exp& operand);

}  // namespace gateway::syntax
