// `ones(n, 1) * row` is how Scilab programs repeat a row, and filling that vector takes Scilab longer
// than the device takes for the whole statement. So while there are GPU values, the latest long
// vectors of ones are kept and given out again. Scilab shares them as it does a variable's value.
#pragma once

#include "internal.hxx"

namespace gateway::ones {

// What `ones` gave for these arguments before, or null.
types::InternalType* find(const types::typed_list& sizes);
// Keeps a result of `ones` if it is such a vector.
void offer(types::InternalType* result);
bool is_kept(types::InternalType* value);
void forget();

}  // namespace gateway::ones
