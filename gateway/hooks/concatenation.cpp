// `[a, b]` and `[a; b]`. With a GPU matrix on the left, Scilab's own code copies into a result of size zero.

#include "stand_in.hpp"

#include <forward_list>

#include "../host.hpp"
#include "../value.hpp"

namespace gateway::hooks {
namespace {

// One of the two ways to join a pair of values.
struct Direction {
    explicit Direction(const wchar_t* expression) : entry(hook(expression)), node(static_cast<ast::MatrixExp&>(parse(expression))) {}

    const Entry& entry;
    // The expression itself, through which Scilab joins regular values.
    ast::MatrixExp& node;
};

void join_in_scilab(const Direction& direction, const ast::Exp& where, ast::RunVisitor& interpreter, Type* left, Type* right, Values& joined) {
    ast::exps_t& lines = direction.node.getLines();
    for (ast::Exp* part : {static_cast<ast::Exp*>(&direction.node), lines.front(), lines.back()}) part->setLocation(where.getLocation());
    Given first(lines.front()->getExps().front(), left), second(lines.back()->getExps().back(), right);
    first.step_in();
    second.step_in();
    run_plain(direction.node, interpreter);
    joined.push(interpreter.getResult());
    interpreter.setResult(nullptr);
}

bool is_empty(Type* value) { return value->isDouble() && value->getAs<types::Double>()->isEmpty(); }

// Replaces the last two values by their join.
void join(const Direction& direction, const ast::Exp& where, ast::RunVisitor& interpreter, Values& stack) {
    Type *left = stack[stack.size() - 2], *right = stack[stack.size() - 1];
    Values joined;
    if (!(GpuValue::from(left) || GpuValue::from(right)) || is_for_users_overload(direction.entry, left, right)) {
        join_in_scilab(direction, where, interpreter, left, right, joined);
    } else if (is_empty(left) || is_empty(right)) {
        joined.push(is_empty(left) ? right : left);
    } else if (Type* result = operate_on_device(direction.entry, {left, right}, 1)) {
        joined.push(result);
    } else {
        const HostCall host(L"operation " + direction.entry.name, {left, right});
        join_in_scilab(direction, where, interpreter, host.fetched[0], host.fetched[1], joined);
    }
    stack.shrink(stack.size() - 2);
    stack.push(joined[0]);
}

// Whether it can be told without running anything that the expression gives a regular value, or none.
bool is_plainly_regular(const ast::Exp* expression) {
    const bool is_signed_number = expression->isOpExp() && expression->getExps()[0]->isDoubleExp() && expression->getExps()[1]->isDoubleExp();
    return is_signed_number || expression->isConstExp() || expression->isCommentExp();
}

}  // namespace

void run_concatenation(const ast::MatrixExp& node, ast::RunVisitor& interpreter) {
    const ast::exps_t& lines = node.getLines();
    const bool joins_nothing = lines.size() == 1 && lines[0]->getExps().size() == 1;
    if (joins_nothing || std::all_of(lines.begin(), lines.end(), has_regular_leaves)) return run_plain(node, interpreter);

    // A long table of numbers needs no stand-ins.
    std::forward_list<Given> given;
    auto last = given.before_begin();
    bool has_gpu = false;
    for (ast::Exp* line : lines) {
        for (ast::Exp*& element : line->getExps()) {
            if (is_plainly_regular(element)) continue;
            last = given.emplace_after(last, element, interpreter);
            has_gpu |= GpuValue::from(last->first()) != nullptr;
        }
    }
    if (!has_gpu) {
        for (Given& element : given) element.step_in();
        return run_plain(node, interpreter);
    }

    static const Direction beside(L"[a, b]"), below(L"[a; b]");
    Values stack;
    for (ast::Exp* line : lines) {
        const size_t rows = stack.size();
        for (ast::Exp*& element : line->getExps()) {
            if (is_plainly_regular(element)) given.emplace_front(element, interpreter);
            if (given.front().first()) stack.push(expanded(given.front().first()));
            given.pop_front();
            if (stack.size() == rows + 2) join(beside, node, interpreter, stack);
        }
        if (stack.size() == 2) join(below, node, interpreter, stack);
    }
    interpreter.setResult(stack.release_one());
}

}  // namespace gateway::hooks
