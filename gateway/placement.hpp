// Which calls the core is asked to place. It makes the choice; the gateway knows who is calling, and where.
#pragma once

#include <climits>
#include <optional>

#include "bridge.hpp"
#include "value.hpp"

namespace ast {
class RunVisitor;
}

namespace gateway::placement {

inline scigpu::Thresholds thresholds{};

// The interpreter is running this operator, call, range, bracket or assignment.
inline const ast::Exp* running_node = nullptr;
// This operator has a matrix of the user's on its left, and its right side is being evaluated.
inline const ast::Exp* waiting_operator = nullptr;
// The innermost macro is one of Scilab's own. Those get regular arguments, and place nothing.
inline bool is_in_library = false;
// A macro is standing in for a function's device version. It works on placed matrices, but places no others.
inline bool is_in_stand_in = false;
// A function of Scilab's, such as a solver, has called one of the user's.
inline bool is_in_callback = false;

// To be called after each of the toolbox's own functions.
inline void update() { thresholds = scigpu::scigpu_thresholds(); }

// Tells whether `gpuAuto` is on.
inline bool is_on() { return thresholds.is_on; }
// Tells whether the running code may place matrices.
inline bool is_on_here() { return is_on() && !is_in_library && !is_in_stand_in; }
// Tells whether any call may concern the toolbox.
inline bool is_active() { return is_on() || GpuValue::any_alive(); }

// No call on shorter regular matrices goes to the core.
inline int least_len() {
    return GpuValue::any_of_users() ? static_cast<int>(thresholds.least_kept) : is_on_here() ? static_cast<int>(thresholds.least_placed) : INT_MAX;
}

// Returns how the core is to take a call, or nothing if it is for the host. `len` bounds the elements that the
// call reads or makes, where that does not follow from the sizes of its arguments.
std::optional<scigpu::Occasion> occasion(const Entry& entry, const types::typed_list& values, std::optional<double> len = {});

// With `gpuAuto` off, a constructor is placed once its result has been sent to meet a GPU matrix of the user's.
// While such a call runs on the host, this is its node. The hook on the node then passes on the result.
inline const ast::Exp* copying_node = nullptr;
void note_result(ast::RunVisitor& interpreter);
void note_sent(const Type* matrix, int len);

// Returns the file and the line that the interpreter is running.
std::pair<std::wstring, int> running_line();

}  // namespace gateway::placement
