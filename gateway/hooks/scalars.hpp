// Arithmetic on two real numbers. The hooks add about a sixth to the interpreter's work, and this takes it back:
// it spares the stand-ins, Scilab's choice of an operation by types, and mostly the result's allocation.
#pragma once

#include "table.hpp"

#include "bool.hxx"
#include "double.hxx"

namespace gateway::hooks {

// Returns the interpreter's result, if that is one real number.
inline types::Double* number_in(ast::RunVisitor& interpreter) {
    Type* value = interpreter.isSingleResult() ? interpreter.getResult() : nullptr;
    return value && value->getId() == Type::IdScalarDouble ? static_cast<types::Double*>(value) : nullptr;
}

// Returns the result, or null if the operator is left to Scilab. It may be `spare`, if nothing holds that.
inline Type* operate_on_numbers(ast::OpExp::Oper oper, double a, double b, types::Double* spare) {
    const auto number = [&](double result) { return spare->getRef() == 0 ? (spare->get()[0] = result, spare) : new types::Double(result); };
    switch (oper) {
        case ast::OpExp::plus: return number(a + b);
        case ast::OpExp::minus: return number(a - b);
        case ast::OpExp::times: return number(a * b);
        // Scilab may be set to refuse a division by zero.
        case ast::OpExp::rdivide: return b != 0 ? number(a / b) : nullptr;
        case ast::OpExp::eq: return new types::Bool(a == b);
        case ast::OpExp::ne: return new types::Bool(a != b);
        case ast::OpExp::lt: return new types::Bool(a < b);
        case ast::OpExp::le: return new types::Bool(a <= b);
        case ast::OpExp::gt: return new types::Bool(a > b);
        case ast::OpExp::ge: return new types::Bool(a >= b);
        default: return nullptr;
    }
}

}  // namespace gateway::hooks
