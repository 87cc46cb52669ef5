#include "serialiser.hpp"

#include "boolexp.hxx"
#include "doubleexp.hxx"
#include "stringexp.hxx"
#include "transposeexp.hxx"

namespace gateway {
namespace {

using ast::Exp;
using ast::OpExp;
using scigpu::SyntaxKind;

const wchar_t* symbol_of(OpExp::Oper oper) {
    switch (oper) {
        case OpExp::plus: return L"+";
        case OpExp::minus:
        case OpExp::unaryMinus: return L"-";
        case OpExp::times: return L"*";
        case OpExp::rdivide: return L"/";
        case OpExp::ldivide: return L"\\";
        case OpExp::power: return L"^";
        case OpExp::dottimes: return L".*";
        case OpExp::dotrdivide: return L"./";
        case OpExp::dotldivide: return L".\\";
        case OpExp::dotpower: return L".^";
        case OpExp::eq: return L"==";
        case OpExp::ne: return L"<>";
        case OpExp::lt: return L"<";
        case OpExp::le: return L"<=";
        case OpExp::gt: return L">";
        case OpExp::ge: return L">=";
        case OpExp::logicalAnd: return L"&";
        case OpExp::logicalOr: return L"|";
        case OpExp::logicalShortCutAnd: return L"&&";
        case OpExp::logicalShortCutOr: return L"||";
        default: return L"";
    }
}

template <class Node>
Node& as(const Exp& node) {
    return static_cast<Node&>(const_cast<Exp&>(node));
}

bool is_argument_of_global(const Exp& node) {
    const Exp* head = node.getParent() && node.getParent()->isCallExp() ? node.getParent()->getExps()[0] : nullptr;
    return head && head->isSimpleVar() && as<ast::SimpleVar>(*head).getSymbol().getName() == L"global";
}

// Tells whether a call of the function does no more than bind its arguments and run its body.
bool is_plain(types::Macro* function) {
#if SCI_VERSION_MAJOR >= 2025
    if (function->isLambda()) return false;
#endif
#if SCI_VERSION_MAJOR >= 2026
    if (function->getParent()) return false;
#endif
    return function->getSubMacros().empty();
}

}  // namespace

uint64_t serial_of(const Exp& node) {
    // Scilab numbers its nodes from 0, and gives those of a library the numbers that they were saved with.
    constexpr uint64_t FIRST = uint64_t{1} << 60;
    static uint64_t next = FIRST;
    if (node.getNodeNumber() < FIRST) const_cast<Exp&>(node).setNodeNumber(next++);
    return node.getNodeNumber() - FIRST;
}

scigpu::SyntaxNode& Serialiser::add_node(SyntaxKind kind, size_t children, const std::wstring& text) {
    const std::string& kept = texts.emplace_back(text.empty() ? std::string() : narrow(text));
    return nodes.emplace_back(scigpu::SyntaxNode{kind, false, 0, children, 0, 0, {reinterpret_cast<const uint8_t*>(kept.data()), kept.size()}});
}

void Serialiser::add_name(symbol::Variable* variable, SyntaxKind kind) {
    add_node(kind, 0, variable->getSymbol().getName()).handle = reinterpret_cast<uintptr_t>(variable);
}

void Serialiser::add_parent(const Exp& node, SyntaxKind kind, const std::wstring& text, size_t skipped) {
    const size_t position = nodes.size();
    add_node(kind, 0, text);
    for (size_t k = skipped; k < node.getExps().size(); k++) {
        const Exp* child = node.getExps()[k];
        if (child && child->isCommentExp()) continue;
        nodes[position].children++;
        child ? add(*child) : void(add_node(SyntaxKind::Other));
    }
}

void Serialiser::add(const Exp& node) {
    const size_t position = nodes.size();
    switch (node.getType()) {
        case Exp::SIMPLEVAR: add_name(as<ast::SimpleVar>(node).getStack()); break;
        case Exp::DOUBLEEXP: add_node(SyntaxKind::Number).number = as<ast::DoubleExp>(node).getValue(); break;
        case Exp::BOOLEXP: add_node(SyntaxKind::Boolean).number = as<ast::BoolExp>(node).getValue(); break;
        case Exp::STRINGEXP: {
            const std::wstring text = as<ast::StringExp>(node).getValue();
            if (is_argument_of_global(node)) add_name(symbol::Context::getInstance()->getOrCreate(symbol::Symbol(text)), SyntaxKind::Text);
            else add_node(SyntaxKind::Text, 0, text);
            break;
        }
        case Exp::DOLLARVAR: add_node(SyntaxKind::Dollar); break;
        case Exp::COLONVAR: add_node(SyntaxKind::Colon); break;
        case Exp::CALLEXP: add_parent(node, SyntaxKind::Call); break;
        case Exp::FIELDEXP: add_parent(node, SyntaxKind::Field); break;
        case Exp::OPEXP:
        case Exp::LOGICALOPEXP: {
            // A negation has a zero on its left.
            const OpExp::Oper oper = as<OpExp>(node).getOper();
            add_parent(node, SyntaxKind::Operator, symbol_of(oper), oper == OpExp::unaryMinus);
            break;
        }
        case Exp::NOTEXP: add_parent(node, SyntaxKind::Operator, L"~"); break;
        case Exp::TRANSPOSEEXP:
            add_parent(node, SyntaxKind::Operator, as<ast::TransposeExp>(node).getConjugate() == ast::TransposeExp::_Conjugate_ ? L"'" : L".'");
            break;
        case Exp::LISTEXP: add_parent(node, SyntaxKind::Range); break;
        case Exp::MATRIXEXP: add_parent(node, SyntaxKind::Brackets); break;
        case Exp::MATRIXLINEEXP:
        case Exp::ARRAYLISTEXP:
        case Exp::ASSIGNLISTEXP: add_parent(node, SyntaxKind::List); break;
        case Exp::ASSIGNEXP: add_parent(node, SyntaxKind::Assignment); break;
        case Exp::SEQEXP: add_parent(node, SyntaxKind::Sequence); break;
        case Exp::IFEXP: add_parent(node, SyntaxKind::If); break;
        case Exp::WHILEEXP: add_parent(node, SyntaxKind::While); break;
        case Exp::FOREXP:
            add_node(SyntaxKind::For, 3);
            add_name(as<ast::VarDec>(*node.getExps()[0]).getStack());
            add(*node.getExps()[0]->getExps()[0]);
            add(*node.getExps()[1]);
            break;
        case Exp::SELECTEXP: add_parent(node, SyntaxKind::Select); break;
        case Exp::CASEEXP: add_parent(node, SyntaxKind::Case); break;
        case Exp::BREAKEXP: add_node(SyntaxKind::Break); break;
        case Exp::CONTINUEEXP: add_node(SyntaxKind::Continue); break;
        // One that passes values to its caller has an expression.
        case Exp::RETURNEXP: add_node(node.getExps()[0]->isCommentExp() ? SyntaxKind::Return : SyntaxKind::Other); break;
        default: add_node(SyntaxKind::Other);
    }
    nodes[position].line = static_cast<uint32_t>(node.getLocation().first_line);
    nodes[position].is_verbose = node.isVerbose();
}

void Serialiser::add_loop(const Exp& loop, int line, bool is_over_matrix) {
    if (loop.isForExp()) {
        add_node(SyntaxKind::For, 3);
        add_name(as<ast::VarDec>(*loop.getExps()[0]).getStack());
        add_node(is_over_matrix ? SyntaxKind::Name : SyntaxKind::Other, 0, L"the loop's matrix");
        add(*loop.getExps()[1]);
    } else {
        add(loop);
    }
    nodes[0].line = static_cast<uint32_t>(line);
}

void Serialiser::add_function(types::Macro* function) {
    if (!is_plain(function)) return;
    add_node(SyntaxKind::Function, 3);
    for (const auto* parameters : {function->getInputs(), function->getOutputs()}) {
        add_node(SyntaxKind::List, parameters->size());
        for (symbol::Variable* parameter : *parameters) add_name(parameter);
    }
    add(*function->getBody());
}

}  // namespace gateway
