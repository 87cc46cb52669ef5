// A quicker way from Scilab's operators to the core than through their overloads.
#pragma once

namespace gateway {

// Where this cannot be set up, the overloads take over, and `&&` and `||` act as `&` and `|`.
void shortcut_operators();

}  // namespace gateway
