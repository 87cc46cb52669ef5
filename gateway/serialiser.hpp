// Lists a syntax tree for the core, which does all the analysis.
#pragma once

#include "tree.hpp"

#include <deque>

#include "bridge.hpp"

namespace gateway {

// Returns a number that no other node has had. An address would not do, since Scilab reuses it.
uint64_t serial_of(const ast::Exp& node);

class Serialiser {
public:
    // The values of a `for` loop have been computed already. If they are a matrix, it goes by the handle 0.
    void add_loop(const ast::Exp& loop, int line, bool is_over_matrix);
    void add_function(types::Macro* function);

    std::vector<scigpu::SyntaxNode> nodes;

private:
    void add(const ast::Exp& node);
    void add_parent(const ast::Exp& node, scigpu::SyntaxKind kind, const std::wstring& text = L"", size_t skipped = 0);
    void add_name(symbol::Variable* variable, scigpu::SyntaxKind kind = scigpu::SyntaxKind::Name);
    scigpu::SyntaxNode& add_node(scigpu::SyntaxKind kind, size_t children = 0, const std::wstring& text = L"");

    std::deque<std::string> texts;
};

}  // namespace gateway
