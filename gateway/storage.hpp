// `save` and `load` of GPU values. docs/memory.md describes the formats.
#pragma once

namespace gateway::storage {

// Takes over the calls of `save`, `load` and `listvarinfile`.
void attach();

// Whether `load` is running.
inline bool is_loading = false;

// Formats 1 and 2 hold a typed list of the first type, in a record that names the second.
constexpr const wchar_t *OLD_LIST_TYPE = L"gpusaved", *OLD_RECORD_TYPE = L"gpu";

}  // namespace gateway::storage
