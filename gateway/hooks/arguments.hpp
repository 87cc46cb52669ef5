// `arguments` blocks, which Scilab has from 2024 on. Their checks know only regular values, so they get
// those, and the function's body gets the GPU matrices again.
#pragma once

#include "table.hpp"

#include "../dispatch.hpp"

namespace gateway::hooks {

// Runs a call of a macro that may have such a block.
ReturnValue call_checked(const Call& call);

// The interpreter is about to run this script or body.
void note_entry(const ast::Exp& body);

}  // namespace gateway::hooks
