// Gives the core a loop's tree, its variables and the state of `rand`, while the core runs rounds of it.
#pragma once

#include "tree.hpp"

#include "bridge.hpp"

namespace gateway::workspace {

struct Loop {
    const ast::Exp& tree;
    // The profile shows this line.
    int line;
    // A `for` loop runs over the columns of this matrix, unless it runs over a range.
    Type* matrix = nullptr;
    bool may_draw = true;
};

// The core is running a loop. Scilab code can run meanwhile, as an overload does when a typed list dies.
inline bool is_running = false;

// Throws only if the rounds have run and their results could not be stored.
scigpu::Progress run(const Loop& loop, const scigpu::Position& position);

}  // namespace gateway::workspace
