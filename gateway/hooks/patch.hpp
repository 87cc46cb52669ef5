// Rewrites entries of virtual tables. Written for Linux and the Itanium C++ ABI.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace gateway::hooks {

// Each entry that was rewritten, and what it held.
inline auto& patches = *new std::vector<std::pair<void**, void*>>();

inline void undo_patches() {
    for (; !patches.empty(); patches.pop_back()) *patches.back().first = patches.back().second;
}

// Sends the calls of a virtual method on objects of the sample's class to a function that takes the object
// first. `original` gets the function that did that before. If the entry cannot be written, nothing changes.
template <class Class, class Method, class Function>
void patch(const Class* sample, Method method, Function* replacement, Function** original = nullptr) {
    // A pointer to a virtual method holds the entry's offset plus one. ARM's variant keeps that flag in another word.
    uintptr_t offset;
    std::memcpy(&offset, &method, sizeof offset);
    void** entry = *reinterpret_cast<void** const*>(sample) + offset / sizeof(void*);
    if (*entry == reinterpret_cast<void*>(replacement)) return;

    // The page stays writable, since it may share its end with ordinary data.
    const auto page_bytes = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
    auto* page = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(entry) / page_bytes * page_bytes);
    if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0) return;
    patches.emplace_back(entry, *entry);
    if (original) *original = reinterpret_cast<Function*>(*entry);
    *entry = reinterpret_cast<void*>(replacement);
}

}  // namespace gateway::hooks
