#include "version.h"

// Scilab 6 installs only some of the headers for this member of every node. Its size is all that matters.
#if SCI_VERSION_MAJOR <= 6
#define __DECORATOR_HXX__
namespace analysis {
struct alignas(8) Decorator {
    char unknown[152];
};
}  // namespace analysis
#endif

#include <algorithm>

#include "opexp.hxx"
#include "simplevar.hxx"
#include "syntax.hpp"

namespace gateway::syntax {
namespace {

using ast::Exp;
using ast::OpExp;

// The search for a GPU variable goes no deeper into an expression.
constexpr int MAX_DEPTH = 8;

// A node points to itself, which shows that its members are where the headers say.
const Exp* checked_parent(const Exp& expression) { return expression.getOriginal() == &expression ? expression.getParent() : nullptr; }

bool is_operation(const Exp& expression, std::initializer_list<OpExp::Oper> kinds) {
    return expression.isOpExp() && std::count(kinds.begin(), kinds.end(), static_cast<const OpExp&>(expression).getOper());
}

GpuValue* gpu_variable(Exp& expression) {
    GpuValue* value = expression.isSimpleVar() ? GpuValue::from(static_cast<ast::SimpleVar&>(expression).getStack()->get()) : nullptr;
    return value && value->getTypeStr() == L"gpu" ? value : nullptr;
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
    const Exp* parent = checked_parent(expression);
    return parent && is_operation(*parent, {OpExp::plus, OpExp::minus, OpExp::times, OpExp::rdivide, OpExp::ldivide, OpExp::dottimes,
                                            OpExp::dotrdivide, OpExp::dotldivide, OpExp::dotpower, OpExp::eq, OpExp::ne, OpExp::lt,
                                            OpExp::le, OpExp::gt, OpExp::ge});
}

GpuValue* gpu_destination(const Exp& expression) {
    const Exp* parent = checked_parent(expression);
    if (parent && parent->isMatrixLineExp()) {
        // The braces of a cell have such lines too.
        Exp* brackets = parent->getParent();
        return brackets && brackets->getType() == Exp::MATRIXEXP ? gpu_source(*brackets, 0) : nullptr;
    }
    const Exp* target = parent && parent->isAssignExp() ? parent->getExps()[0] : nullptr;
    return target && target != &expression && target->getType() == Exp::CALLEXP ? gpu_variable(*target->getExps()[0]) : nullptr;
}

const Exp& parent_of(const Exp& operand) { return *operand.getParent(); }

}  // namespace gateway::syntax
