#include "table.hpp"

#include "../host.hpp"
#include "../leaks.hpp"
#include "../names.hpp"
#include "../placement.hpp"
#include "patch.hpp"

namespace gateway::hooks {
namespace {

struct Row {
    Hook hook;
    // Finishes the sentence "The toolbox cannot make sure that ...".
    const wchar_t* promise;
    // Code that runs the hook, and sets r to a sample of the class to be hooked. The nodes in it are samples too.
    const wchar_t* probe;
    void (*hook_value)(Type* sample) = nullptr;
};

constexpr const wchar_t* FREES = L"an error loses no GPU matrix";
constexpr const wchar_t* INDEXES = L"a GPU matrix indexes a regular value";

const Row ROWS[] = {
    {Hook::Operator, L"operators and comparisons take GPU matrices", L"r = 1 + 1"},
    {Hook::Logic, L"&& and || evaluate their right side at most once", L"r = %t && %t"},
    {Hook::Transpose, L"a large regular matrix is transposed on the device", L"r = 1; r = r'"},
    {Hook::Concatenation, L"[a, b] and [a; b] take GPU matrices", L"r = [1, 2]"},
    {Hook::Range, L"a GPU matrix bounds a range", L"r = 1:2"},
    {Hook::Select, L"select compares the values of a GPU matrix", L"select 1, case 1 then r = 1; end"},
    {Hook::CellIndex, INDEXES, L"c = {1}; r = c{1}"},
    {Hook::Assignment, INDEXES, L"r = 1"},
    {Hook::Name, L"no variable hides a function from the toolbox's macros", L"x = 1; r = x"},
    {Hook::Sequence, FREES, L"r = 1"},
    {Hook::Call, FREES, L"r = size(1)"},
    {Hook::If, FREES, L"if %t then r = 1; end"},
    {Hook::While, FREES, L"while %f, end; r = 1"},
    {Hook::For, FREES, L"for r = 1, end"},
    {Hook::Lambda, L"an anonymous function loses no GPU matrix", L"function r(), endfunction"},

    {Hook::Builtin, L"built-in functions take GPU matrices", L"r = size(1)", hook_builtins},
    {Hook::LibraryMacro, L"Scilab's macros take GPU matrices", L"r = isrow; r(1)", hook_library_macros},
    {Hook::Macro, L"arguments blocks and solvers take GPU matrices", L"function r(), endfunction; r()", hook_macros},
    {Hook::ListType, L"files in formats 1 and 2 load", L"r = tlist(\"t\"); typeof(r)", hook_list_type},
    {Hook::Indexing, INDEXES, L"r = 1; r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = %t; r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = int8(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = uint8(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = int16(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = uint16(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = int32(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = uint32(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = int64(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = uint64(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = \"a\"; r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = $; r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = 1:$; r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = sparse(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = sparse(%t); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = list(1); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = tlist(\"t\"); r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = {1}; r(1)", hook_indexing},
    {Hook::Indexing, INDEXES, L"r = struct(\"a\", 1); r(1)", hook_indexing},
};

// An error that leaves a node may have lost values. The next statement looks for them.
template <Hook hook, class Node, void (*run)(const Node&, ast::RunVisitor&)>
void accept(const Node* node, ast::ConstVisitor& visitor) {
    if (!is_interpreter(visitor)) return visitor.visit(*node);
    note(hook);
    if (leaks::Barrier::is_collection_due() && node->getParent() && node->getParent()->isSeqExp()) leaks::Barrier::collect();
    struct Watch {
        bool has_failed = true;
        ~Watch() {
            if (has_failed) leaks::Barrier::note_loss();
        }
    } watch;
    if constexpr (hook == Hook::Sequence || hook == Hook::Lambda) {
        run(*node, static_cast<ast::RunVisitor&>(visitor));
    } else {
        const Setting<const ast::Exp*> running(placement::running_node, node);
        run(*node, static_cast<ast::RunVisitor&>(visitor));
        if (node == placement::copying_node) placement::note_result(static_cast<ast::RunVisitor&>(visitor));
    }
    watch.has_failed = false;
}

constexpr auto ACCEPT = static_cast<void (ast::Ast::*)(ast::ConstVisitor&) const>(&ast::Ast::accept);

template <Hook hook, class Node, void (*run)(const Node&, ast::RunVisitor&) = run_plain<Node>>
void hook_node(const ast::Exp& sample) {
    patch(&sample, ACCEPT, accept<hook, Node, run>);
}

// A function `r = f()` with this body. It lives for good.
types::Macro* compile(const std::wstring& body) {
    const names::Scope scope;
    Values nothing;
    names::call(L"execstr", {new types::String((L"function r = %gpu_probe(), " + body + L"; endfunction").c_str())}, 0, nothing);
    auto* macro = symbol::Context::getInstance()->getCurrentLevel(symbol::Symbol(L"%gpu_probe"))->getAs<types::Macro>();
    macro->IncreaseRef();
    // A node points to itself, which shows that its members are where the headers say.
    if (macro->getBody()->getOriginal() != macro->getBody()) fail(L"scigpu: This Scilab does not match the headers that the toolbox was built with.");
    return macro;
}

void install_row(const Row& row) {
    types::Macro* probe = compile(row.probe);
    types::typed_list none;
    Values samples;
    hook_tree(*probe->getBody());
    if (row.hook_value) invoke(probe, none, 1, samples), row.hook_value(samples[0]);
    hooks_run = 0;
    invoke(probe, none, 1, samples);
    if (hooks_run >> static_cast<unsigned>(row.hook) & 1) return;
    fail(L"scigpu: The toolbox does not load, because in this build of Scilab it cannot make sure that " + std::wstring(row.promise) + L".");
}

}  // namespace

void hook_tree(const ast::Exp& tree) {
    using namespace ast;
    switch (tree.getType()) {
        case Exp::OPEXP: hook_node<Hook::Operator, OpExp, run_operator>(tree); break;
        case Exp::LOGICALOPEXP: hook_node<Hook::Logic, LogicalOpExp, run_logic>(tree); break;
        case Exp::TRANSPOSEEXP: hook_node<Hook::Transpose, TransposeExp, run_transpose>(tree); break;
        case Exp::MATRIXEXP: hook_node<Hook::Concatenation, MatrixExp, run_concatenation>(tree); break;
        case Exp::LISTEXP: hook_node<Hook::Range, ListExp, run_range>(tree); break;
        case Exp::SELECTEXP: hook_node<Hook::Select, SelectExp, run_select>(tree); break;
        case Exp::CELLCALLEXP: hook_node<Hook::CellIndex, CellCallExp, run_cell_index>(tree); break;
        case Exp::ASSIGNEXP: hook_node<Hook::Assignment, AssignExp, run_assignment>(tree); break;
        case Exp::SIMPLEVAR: patch(&tree, ACCEPT, accept_name); break;
        case Exp::SEQEXP: hook_node<Hook::Sequence, SeqExp, run_sequence>(tree); break;
        case Exp::CALLEXP: hook_node<Hook::Call, CallExp>(tree); break;
        case Exp::IFEXP: hook_node<Hook::If, IfExp>(tree); break;
        case Exp::WHILEEXP: hook_node<Hook::While, WhileExp, run_while>(tree); break;
        case Exp::FOREXP: hook_node<Hook::For, ForExp, run_for>(tree); break;
        case Exp::FUNCTIONDEC: hook_node<Hook::Lambda, FunctionDec, run_lambda>(tree); break;
        default: break;
    }
    for (const Exp* child : tree.getExps()) {
        if (child) hook_tree(*child);
    }
}

ast::Exp& parse(const wchar_t* expression) { return *compile(expression)->getBody()->getExps()[0]; }

void install() try {
    const names::Isolation isolation;
    prepare_concatenation();
    for (const Row& row : ROWS) install_row(row);
} catch (...) {
    undo_patches();
    throw;
}

}  // namespace gateway::hooks
