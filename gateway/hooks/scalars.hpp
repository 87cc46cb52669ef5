// Arithmetic on two real numbers. The hooks add about a sixth to the interpreter's work, and this takes it back:
// it spares the stand-ins, Scilab's choice of an operation by types, and mostly the result's allocation.
#pragma once

#include "table.hpp"

#include "bool.hxx"
#include "double.hxx"

namespace gateway::hooks {

inline types::Double* as_number(Type* value) { return value->getId() == Type::IdScalarDouble ? static_cast<types::Double*>(value) : nullptr; }

// Returns the result, or null if the operator is left to Scilab. With a result, a temporary `second` is used up.
inline Type* operate_on_numbers(ast::OpExp::Oper oper, double a, types::Double* second) {
    const double b = second->get()[0];
    const auto number = [&](double result) { return second->getRef() == 0 ? (second->get()[0] = result, second) : new types::Double(result); };
    const auto truth = [&](bool result) { return second->killMe(), new types::Bool(result); };
    switch (oper) {
        case ast::OpExp::plus: return number(a + b);
        case ast::OpExp::minus: return number(a - b);
        case ast::OpExp::times: return number(a * b);
        // Scilab may be set to refuse a division by zero.
        case ast::OpExp::rdivide: return b != 0 ? number(a / b) : nullptr;
        case ast::OpExp::eq: return truth(a == b);
        case ast::OpExp::ne: return truth(a != b);
        case ast::OpExp::lt: return truth(a < b);
        case ast::OpExp::le: return truth(a <= b);
        case ast::OpExp::gt: return truth(a > b);
        case ast::OpExp::ge: return truth(a >= b);
        default: return nullptr;
    }
}

}  // namespace gateway::hooks
