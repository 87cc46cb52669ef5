// Releases the GPU values that Scilab loses track of. When an error unwinds a statement, the interpreter
// forgets some of its temporaries, and keeps references that it took to variables' values. So after an
// error, the next statement first releases every GPU value that no variable reaches.
//
// A statement that is still running further out may hold such a value rightly, as `G + 1` is held while
// f runs in `h(G + 1, f())`. A barrier therefore spares all that was made before it.
#pragma once

#include <algorithm>
#include <utility>

#include "value.hpp"

namespace gateway::leaks {

class Barrier {
public:
    // For a loop or `select`, whose barrier rises once the value that it holds on to has been made.
    static constexpr uint64_t UNSET = UINT64_MAX;

    explicit Barrier(uint64_t serial) : outer(std::exchange(first_serial, serial)), losses_before(losses) {}
    // What it spared gets its turn at the next statement.
    ~Barrier() { first_serial = outer, is_due |= losses != losses_before; }

    static void raise() { first_serial = std::min(first_serial, GpuValue::next_serial()); }
    static uint64_t current() { return first_serial; }
    // Scilab may have lost a value.
    static void note_loss() { losses++, is_due = true; }
    static bool is_collection_due() { return is_due; }
    // Only between two statements.
    static void collect();

private:
    static inline uint64_t first_serial = 0;
    static inline unsigned losses = 0;
    static inline bool is_due = false;
    const uint64_t outer;
    const unsigned losses_before;
};

}  // namespace gateway::leaks
