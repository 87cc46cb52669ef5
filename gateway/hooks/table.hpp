// Scilab has no interface by which a new type can stand for a matrix everywhere. The files of this folder
// therefore replace entries in the virtual tables of its classes, mostly `accept` in the nodes of the syntax
// tree. That works however Scilab was linked. table.cpp lists every hook, with what holds because of it.
#pragma once

#include "../tree.hpp"

#include "../bridge.hpp"

namespace gateway::hooks {

// Installs all the hooks and sees each of them run. If one does not, it removes them all and throws.
void install();

enum class Hook {
    Operator, Logic, Transpose, Concatenation, Range, Select, CellIndex, Assignment, Name,
    Sequence, Call, If, While, For, Lambda,
    Indexing, Builtin, LibraryMacro, Macro, ListType,
};

// Each hook notes that it has run, for `install` to see.
inline unsigned hooks_run = 0;
inline void note(Hook hook) { hooks_run |= 1u << static_cast<unsigned>(hook); }

// The hooks on nodes of the tree. Each runs its node in place of the interpreter.
void run_operator(const ast::OpExp& node, ast::RunVisitor& interpreter);
void run_logic(const ast::LogicalOpExp& node, ast::RunVisitor& interpreter);
void run_transpose(const ast::TransposeExp& node, ast::RunVisitor& interpreter);
void run_concatenation(const ast::MatrixExp& node, ast::RunVisitor& interpreter);
void run_range(const ast::ListExp& node, ast::RunVisitor& interpreter);
void run_cell_index(const ast::CellCallExp& node, ast::RunVisitor& interpreter);
void run_assignment(const ast::AssignExp& node, ast::RunVisitor& interpreter);
void run_select(const ast::SelectExp& node, ast::RunVisitor& interpreter);
void run_for(const ast::ForExp& node, ast::RunVisitor& interpreter);
void run_while(const ast::WhileExp& node, ast::RunVisitor& interpreter);
void run_lambda(const ast::FunctionDec& node, ast::RunVisitor& interpreter);
void run_sequence(const ast::SeqExp& node, ast::RunVisitor& interpreter);

// Takes the place of `accept` itself, since names are the most frequent nodes.
void accept_name(const ast::SimpleVar* node, ast::ConstVisitor& visitor);

// Has the core compile the function that `feval` is given.
void attach_feval();

// Must run before `run_concatenation`.
void prepare_concatenation();

// Whether Scilab will give the operands of this operator to an overload that the user wrote.
bool is_for_users_overload(const Entry& entry, Type* left, Type* right);

// Hooks the classes of all the nodes of a tree.
void hook_tree(const ast::Exp& tree);

// These hook the class of a value.
void hook_indexing(Type* sample);
void hook_builtins(Type*);
void hook_library_macros(Type* sample);
void hook_macros(Type* sample);
void hook_list_type(Type* sample);

// The only expression of a function `r = f()` that has this text as its body. It lives for good.
ast::Exp& parse(const wchar_t* expression);

// Runs a node as Scilab does.
template <class Node>
void run_plain(const Node& node, ast::RunVisitor& interpreter) {
    static_cast<ast::ConstVisitor&>(interpreter).visit(node);
}

// Whether the visitor runs the tree. Others print it, save it or analyse it.
inline bool is_interpreter(ast::ConstVisitor& visitor) {
    // An `if` has both kinds of visitor at each run.
    static const std::type_info *interpreter = nullptr, *other = nullptr;
    const std::type_info* type = &typeid(visitor);
    if (type != interpreter && type != other) (dynamic_cast<ast::RunVisitor*>(&visitor) ? interpreter : other) = type;
    return type == interpreter;
}

}  // namespace gateway::hooks
