#include "tree.hpp"

#include <algorithm>
#include <unordered_set>

#include "bridge.hpp"
#include "struct.hxx"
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

// Returns the value of a variable, or of a field of one.
types::InternalType* variable(Exp& expression) {
    if (!expression.isFieldExp()) return expression.isSimpleVar() ? static_cast<ast::SimpleVar&>(expression).getStack()->get() : nullptr;
    types::InternalType* head = variable(*expression.getExps()[0]);
    Exp& field = *expression.getExps()[1];
    if (!head || !head->isStruct() || head->getAs<types::Struct>()->getSize() != 1 || !field.isSimpleVar()) return nullptr;
    return head->getAs<types::Struct>()->get(0)->get(static_cast<ast::SimpleVar&>(field).getSymbol().getName());
}

GpuValue* gpu_variable(Exp& expression) {
    GpuValue* value = GpuValue::from(variable(expression));
    return value && value->is_matrix() ? value : nullptr;
}

bool is_users(GpuValue* value) { return value && !value->is_placed(); }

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

bool is_by_element(const std::wstring& function) {
    static const auto names = [] {
        std::unordered_set<std::wstring> found;
        for (const Entry& entry : table()) {
            if (entry.is_by_element) found.insert(entry.name);
        }
        return found;
    }();
    return names.count(function) > 0;
}

bool is_arithmetic(const Exp& expression) {
    return is_operation(expression, {OpExp::plus, OpExp::minus, OpExp::unaryMinus, OpExp::times, OpExp::rdivide, OpExp::ldivide, OpExp::dottimes,
                                     OpExp::dotrdivide, OpExp::dotldivide, OpExp::dotpower, OpExp::eq, OpExp::ne, OpExp::lt, OpExp::le,
                                     OpExp::gt, OpExp::ge});
}

// Tells whether an expression is a GPU matrix if any of its operands is.
bool passes_on(const Exp& expression) {
    const ast::exps_t& parts = expression.getExps();
    if (expression.getType() == Exp::CALLEXP) return parts.size() == 2 && is_by_element(builtin_applied(expression, *parts[1]));
    // The braces of a cell have lines too.
    const Exp* brackets = expression.isMatrixLineExp() ? expression.getParent() : &expression;
    return is_arithmetic(expression) || expression.isTransposeExp() || (brackets && brackets->getType() == Exp::MATRIXEXP);
}

// Tells whether an expression is likely to give a GPU matrix of the user's. The `known` part does not.
bool gives_gpu_matrix(Exp& expression, const Exp* known, int depth) {
    const ast::exps_t& parts = expression.getExps();
    if (&expression == known || depth > MAX_DEPTH) return false;
    if (passes_on(expression)) return std::any_of(parts.begin(), parts.end(), [&](Exp* part) { return gives_gpu_matrix(*part, known, depth + 1); });
    if (expression.getType() != Exp::CALLEXP) return is_users(gpu_variable(expression));
    const auto is_range = [](const Exp* index) { return index->isColonVar() || index->isListExp(); };
    return std::any_of(parts.begin() + 1, parts.end(), is_range) && is_users(gpu_variable(*parts[0]));
}

}  // namespace

bool meets_gpu_matrix(const Exp& expression, const Exp* waiting) {
    const Exp* value = &expression;
    for (int depth = 0; depth < 4 * MAX_DEPTH && value->getParent(); depth++, value = value->getParent()) {
        Exp& parent = *value->getParent();
        if (!passes_on(parent)) return is_users(gpu_target(parent, *value));
        if (&parent == waiting || gives_gpu_matrix(parent, value, 0)) return true;
    }
    return false;
}

bool stays_in_core(const Exp& expression) {
    for (const Exp *value = &expression, *parent; (parent = value->getParent()); value = parent) {
        if (is_arithmetic(*parent)) continue;
        const std::wstring function = builtin_applied(*parent, *value);
        if (!is_by_element(function)) return function == L"sum" || gpu_target(*parent, *value);
    }
    return false;
}

bool is_expanded(const Exp& range) {
    const Exp* parent = range.getParent();
    if (!parent || parent->getType() != Exp::CALLEXP) return parent && (passes_on(*parent) || parent->isAssignExp());
    // On the left of an assignment, even the name of a function is indexed.
    const Exp* statement = parent->getParent();
    types::InternalType* callee = variable(*parent->getExps()[0]);
    const bool is_target = statement && (statement->isAssignListExp() || (statement->isAssignExp() && statement->getExps()[0] == parent));
    return callee && callee->isCallable() && !is_target;
}

}  // namespace gateway::syntax
