// The place of a call in Scilab's syntax tree.
#pragma once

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

#include "opexp.hxx"

namespace gateway {

// Whether the expression is itself an operand of `*` or `.*`.
inline bool is_factor(const ast::Exp& expression) {
    // A node points to itself, which shows that its members are where the headers say.
    const ast::Exp* parent = expression.getOriginal() == &expression ? expression.getParent() : nullptr;
    if (!parent || !parent->isOpExp()) return false;
    const auto operation = static_cast<const ast::OpExp*>(parent)->getOper();
    return operation == ast::OpExp::times || operation == ast::OpExp::dottimes;
}

}  // namespace gateway
