#include "tree.hpp"

#include <algorithm>
#include <unordered_set>

#include "bridge.hpp"
#include "syntax.hpp"

namespace gateway::syntax {
namespace {

using ast::Exp;
using ast::OpExp;

// The search for a GPU variable goes no deeper into an expression.
constexpr int MAX_DEPTH = 8;

bool is_operation(const Exp& expression, std::initializer_list<OpExp::Oper> kinds) {
    return expression.isOpExp() && std::count(kinds.begin(), kinds.end(), static_cast<const OpExp&>(expression).getOper());
}

types::InternalType* variable(Exp& expression) {
    return expression.isSimpleVar() ? static_cast<ast::SimpleVar&>(expression).getStack()->get() : nullptr;
}

GpuValue* gpu_variable(Exp& expression) {
    GpuValue* value = GpuValue::from(variable(expression));
    return value && value->is_matrix() ? value : nullptr;
}

// The GPU variable, if the statement inserts this value into one.
GpuValue* gpu_target(const Exp& statement, const Exp& value) {
    const Exp* target = statement.isAssignExp() ? statement.getExps()[0] : nullptr;
    return target && target != &value && target->getType() == Exp::CALLEXP ? gpu_variable(*target->getExps()[0]) : nullptr;
}

// The name of the built-in function, if the expression calls one with this argument alone.
std::wstring builtin_applied(const Exp& expression, const Exp& argument) {
    const ast::exps_t& parts = expression.getExps();
    const bool is_call = expression.getType() == Exp::CALLEXP && parts.size() == 2 && parts[1] == &argument;
    types::InternalType* callee = is_call ? variable(*parts[0]) : nullptr;
    return callee && callee->isFunction() ? callee->getAs<types::Callable>()->getName() : L"";
}

// A GPU variable that makes the expression's value a GPU matrix. A function or a product might
// make a regular scalar of it.
GpuValue* gpu_source(Exp& expression, int depth) {
    const ast::exps_t& parts = expression.getExps();
    if (expression.getType() == Exp::CALLEXP) {
        const auto is_range = [](const Exp* index) { return index->isColonVar() || index->isListExp(); };
        return std::any_of(parts.begin() + 1, parts.end(), is_range) ? gpu_variable(*parts[0]) : nullptr;
    }
    const bool keeps_kind = expression.isTransposeExp() || expression.getType() == Exp::MATRIXEXP || expression.isMatrixLineExp() ||
                            is_operation(expression, {OpExp::plus, OpExp::minus, OpExp::unaryMinus, OpExp::dottimes, OpExp::dotrdivide});
    for (size_t k = 0; keeps_kind && depth < MAX_DEPTH && k < parts.size(); k++) {
        if (GpuValue* source = gpu_source(*parts[k], depth + 1)) return source;
    }
    return gpu_variable(expression);
}

}  // namespace

bool is_operand(const Exp& expression) {
    const Exp* parent = expression.getParent();
    return parent && is_operation(*parent, {OpExp::plus, OpExp::minus, OpExp::times, OpExp::rdivide, OpExp::ldivide, OpExp::dottimes,
                                            OpExp::dotrdivide, OpExp::dotldivide, OpExp::dotpower, OpExp::eq, OpExp::ne, OpExp::lt,
                                            OpExp::le, OpExp::gt, OpExp::ge});
}

GpuValue* gpu_destination(const Exp& expression) {
    const Exp* parent = expression.getParent();
    if (parent && parent->isMatrixLineExp()) {
        // The braces of a cell have such lines too.
        Exp* brackets = parent->getParent();
        return brackets && brackets->getType() == Exp::MATRIXEXP ? gpu_source(*brackets, 0) : nullptr;
    }
    return parent ? gpu_target(*parent, expression) : nullptr;
}

bool stays_in_core(const Exp& expression) {
    static const auto by_element = [] {
        std::unordered_set<std::wstring> names;
        for (const Entry& entry : table()) {
            if (entry.is_by_element) names.insert(entry.name);
        }
        return names;
    }();
    for (const Exp *value = &expression, *parent; (parent = value->getParent()); value = parent) {
        if (is_operand(*value) || is_operation(*parent, {OpExp::unaryMinus})) continue;
        const std::wstring function = builtin_applied(*parent, *value);
        if (!by_element.count(function)) return function == L"sum" || gpu_target(*parent, *value);
    }
    return false;
}

const Exp& parent_of(const Exp& operand) { return *operand.getParent(); }

}  // namespace gateway::syntax
