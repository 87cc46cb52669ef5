// The places in which Scilab's variables, and the containers in them, hold values.
#pragma once

#include <functional>

#include "bridge.hpp"

namespace gateway::variables {

// Returns the value that is to take another's place, or null.
using Replacement = std::function<Type*(Type* value)>;

// Replaces values by equal ones in every scope. A shared container is changed for all that share it. The search
// looks at no more than `budget` members of containers.
void replace(const Replacement& replacement, size_t budget = SIZE_MAX);

}  // namespace gateway::variables
