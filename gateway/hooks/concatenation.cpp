// `[a, b]` and `[a; b]`. With a GPU matrix on the left, Scilab's own code copies into a result of size zero.
// So the elements are joined pair by pair here, in Scilab's order, and Scilab gets only the regular pairs.

#include "stand_in.hpp"

#include "../host.hpp"
#include "../value.hpp"

namespace gateway::hooks {
namespace {

// One of the two ways to join a pair of values.
struct Direction {
    const Entry* entry;
    // The expression itself, through which Scilab joins regular values.
    ast::MatrixExp* node;
} beside, below;

void join_in_scilab(const Direction& direction, const ast::Exp& where, ast::RunVisitor& interpreter, Type* left, Type* right, Values& joined) {
    ast::exps_t& lines = direction.node->getLines();
    for (ast::Exp* part : {static_cast<ast::Exp*>(direction.node), lines.front(), lines.back()}) part->setLocation(where.getLocation());
    Given first(lines.front()->getExps().front(), left), second(lines.back()->getExps().back(), right);
    first.step_in();
    second.step_in();
    run_plain(*direction.node, interpreter);
    joined.push(interpreter.getResult());
    interpreter.setResult(nullptr);
}

bool is_empty(Type* value) { return value->isDouble() && value->getAs<types::Double>()->isEmpty(); }

// Replaces the last two values by their join.
void join(const Direction& direction, const ast::Exp& where, ast::RunVisitor& interpreter, Values& stack) {
    Type *left = stack[stack.size() - 2], *right = stack[stack.size() - 1];
    const auto in_core = [&] { return operate_on_device(*direction.entry, {left, right}, 1); };
    Values joined;
    if (!(GpuValue::from(left) || GpuValue::from(right)) || is_for_users_overload(*direction.entry, left, right)) {
        join_in_scilab(direction, where, interpreter, left, right, joined);
    } else if (is_empty(left) || is_empty(right)) {
        joined.push(is_empty(left) ? right : left);
    } else if (Type* result = located(where.getLocation(), in_core)) {
        joined.push(result);
    } else {
        const HostCall host(L"operation " + direction.entry->name, {left, right});
        join_in_scilab(direction, where, interpreter, host.fetched[0], host.fetched[1], joined);
    }
    stack.shrink(stack.size() - 2);
    stack.push(joined[0]);
}

}  // namespace

void prepare_concatenation() {
    const auto direction = [](const wchar_t* expression) { return Direction{&hook(expression), parse(expression).getAs<ast::MatrixExp>()}; };
    beside = direction(L"[a, b]");
    below = direction(L"[a; b]");
}

void run_concatenation(const ast::MatrixExp& node, ast::RunVisitor& interpreter) {
    const ast::exps_t& lines = node.getLines();
    const bool joins_nothing = lines.size() == 1 && lines[0]->getExps().size() == 1;
    if (joins_nothing || std::all_of(lines.begin(), lines.end(), has_regular_leaves)) return run_plain(node, interpreter);

    Values stack;
    for (ast::Exp* line : lines) {
        const size_t rows = stack.size();
        for (ast::Exp*& element : line->getExps()) {
            if (const Given given(element, interpreter); given.first()) stack.push(expanded(given.first()));
            if (stack.size() == rows + 2) join(beside, *line, interpreter, stack);
        }
        if (stack.size() == 2) join(below, *lines[0], interpreter, stack);
    }
    interpreter.setResult(stack.size() == 0 ? types::Double::Empty() : stack.release_one());
}

}  // namespace gateway::hooks
