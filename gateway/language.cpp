#include "language.hpp"

#include <libintl.h>

#include <array>
#include <cstdio>
#include <cstring>

namespace gateway {

// Scilab's catalogue has %s for the function's name before the first colon, and %d for each number.
std::string translated(const std::string& message) {
    constexpr const char* DIGITS = "0123456789";
    constexpr size_t MAX_DIGITS = 9;
    if (message.find('%') != message.npos) return message;
    const size_t colon = message.find(": ");
    if (colon == message.npos) return dgettext("scilab", message.c_str());

    std::string pattern = "%s" + message.substr(colon);
    std::array<int, 3> numbers{};
    size_t count = 0;
    for (size_t start; (start = pattern.find_first_of(DIGITS)) != pattern.npos; count++) {
        const size_t digits = std::strspn(&pattern[start], DIGITS);
        if (count == numbers.size() || digits > MAX_DIGITS) return message;
        numbers[count] = std::stoi(pattern.substr(start, digits));
        pattern.replace(start, digits, "%d");
    }
    const char* format = dgettext("scilab", pattern.c_str());
    if (format == pattern.c_str()) return message;
    std::string text(std::strlen(format) + message.size(), '\0');
    const int len = std::snprintf(text.data(), text.size(), format, message.substr(0, colon).c_str(), numbers[0], numbers[1], numbers[2]);
    return len < 0 ? message : text.c_str();
}

}  // namespace gateway
