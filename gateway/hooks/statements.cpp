// Statements and names.

#include "stand_in.hpp"

#include "../containers.hpp"
#include "../dispatch.hpp"
#include "../host.hpp"
#include "../leaks.hpp"
#include "../names.hpp"
#include "../residency.hpp"
#include "arguments.hpp"

extern "C" {
#include "configvariable_interface.h"
}

namespace gateway::hooks {

using leaks::Barrier;

// Each case compares itself with the value, and a regular one knows nothing of GPU matrices.
void run_select(const ast::SelectExp& node, ast::RunVisitor& interpreter) {
    const Barrier barrier(Barrier::UNSET);
    Given selector(child_of(node, 0), interpreter);
    if (selector.first() && holds_gpu_value(selector.first())) {
        Values regular;
        guarded([&] { fetch(L"select", {selector.first()}, regular); });
        selector.set(regular[0]);
    }
    selector.step_in();
    run_plain(node, interpreter);
}

// Scilab never lets go of a function that an anonymous one has captured, nor so of what that holds.
void run_lambda(const ast::FunctionDec& node, ast::RunVisitor& interpreter) {
    run_plain(node, interpreter);
    if (!GpuValue::any_alive() || !interpreter.getResult()) return;
    for (Type** place : captures(interpreter.getResult())) {
        if (!captures(*place).empty()) Barrier::note_loss();
    }
}

// Whether the interpreter is at the prompt, where no expression is waiting for a value.
static bool is_at_prompt(const ast::SeqExp& command) {
    const auto& calls = ConfigVariable::getWhere();
    return !command.isReturnable() && (calls.empty() || (calls.back().call && calls.back().call->getName() == L"pause"));
}

void run_sequence(const ast::SeqExp& node, ast::RunVisitor& interpreter) {
    if (node.getParent()) return Barrier::raise(), run_plain(node, interpreter);
    // It is a whole script or a function's body, which may have been called from the middle of an expression.
    const Barrier barrier(is_at_prompt(node) ? std::min(Barrier::current(), GpuValue::next_serial()) : GpuValue::next_serial());
    const Setting<types::Callable*> in_program(running_builtin, nullptr);
    note_entry(node);
    // The desktop's variable browser, and a program that embeds Scilab, read the variables between two commands.
    struct AtPrompt {
        bool is_watched;
        ~AtPrompt() {
            if (is_watched) residency::make_all_regular();
        }
    } const at_prompt{is_at_prompt(node) && ConfigVariable::getScilabMode() != SCILAB_NW && ConfigVariable::getScilabMode() != SCILAB_NWNI};
    run_plain(node, interpreter);
}

[[gnu::noinline]] static void accept_isolated_name(const ast::SimpleVar* node, ast::ConstVisitor& visitor) {
    note(Hook::Name);
    types::Callable* function = is_interpreter(visitor) ? names::Isolation::resolve(const_cast<ast::SimpleVar*>(node)->getStack()) : nullptr;
    function ? static_cast<ast::RunVisitor&>(visitor).setResult(function) : visitor.visit(*node);
}

void accept_name(const ast::SimpleVar* node, ast::ConstVisitor& visitor) {
    names::Isolation::is_on() ? accept_isolated_name(node, visitor) : visitor.visit(*node);
}

}  // namespace gateway::hooks
