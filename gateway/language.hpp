// Error messages in the language that Scilab speaks.
#pragma once

#include <string>

namespace gateway {

// Scilab's own translation of an English message that ends in a newline, or the message if Scilab has none.
std::string translated(const std::string& message);

}  // namespace gateway
