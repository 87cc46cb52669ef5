#include "lasting.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "configvariable.hxx"
#include "containers.hpp"
#include "names.hpp"
#include "value.hpp"

namespace gateway::lasting {
namespace {

// The core knows a shorter one again by comparing it.
constexpr size_t MIN_LEN = 4096;
constexpr size_t MAX_ENTRIES = 32;
constexpr unsigned MIN_PATIENCE = 2, MAX_PATIENCE = 256;
// These make new arguments for each call of a macro. Others refill them: `spCompJacobian` does, and
// `cvode` and `ida` vary the user's own `sensPar`.
constexpr std::wstring_view SAFE_CALLERS[] = {L"exec",  L"execstr", L"ode",   L"odedc", L"impl",  L"dassl", L"dasrt",  L"daskr",    L"bvode",
                                              L"intg",  L"int2d",   L"int3d", L"feval", L"schur", L"optim", L"fsolve", L"lsqrsolve"};

struct Sighting {
    // Only an address, until it has a stamp.
    types::InternalType* matrix;
    size_t len;
    unsigned times = 0;
    uint64_t stamp = 0;
    std::shared_ptr<Entries> entries = nullptr;
};

// The latest comes last. Scilab may delete values after static objects are destroyed.
auto& sightings = *new std::vector<Sighting>();
uint64_t stamps = 0;
// How often a matrix is seen before it is held. One that changes in each round would be copied for nothing.
unsigned patience = MIN_PATIENCE;

void let_go(const Sighting& held) {
    if (held.stamp == 0) return;
    patience = held.times > 1 ? std::max(patience / 2, MIN_PATIENCE) : std::min(2 * patience, MAX_PATIENCE);
    scigpu::scigpu_forget(held.stamp);
    held.matrix->DecreaseRef();
    held.matrix->killMe();
}

template <class Test>
void forget_if(Test is_over) {
    const auto goes = [&](const Sighting& each) { return is_over(each) && (let_go(each), true); };
    sightings.erase(std::remove_if(sightings.begin(), sightings.end(), goes), sightings.end());
}

bool holds_any() {
    return std::any_of(sightings.begin(), sightings.end(), [](const Sighting& each) { return each.stamp != 0; });
}

// Scilab's own functions copy what they change, but the user's compiled code gets the matrix itself.
bool may_write(types::Callable* function) {
    const std::wstring_view name = function->getName();
    return !names::is_scilabs(function) || name == L"call" || name == L"fort";
}

// Whether the running macro was called by compiled code that may change a matrix between two calls.
bool is_in_unsafe_callback() {
    const auto is_unsafe = [](const auto& caller, const auto& called) {
        return caller.call && called.call && caller.call->isFunction() && !called.call->isFunction() && caller.call->getModule() != L"scigpu" &&
               !std::count(std::begin(SAFE_CALLERS), std::end(SAFE_CALLERS), caller.call->getName());
    };
    const auto& stack = ConfigVariable::getWhere();
    return std::adjacent_find(stack.begin(), stack.end(), is_unsafe) != stack.end();
}

}  // namespace

uint64_t stamp(types::InternalType* matrix, size_t len) {
    if (len < MIN_LEN || !GpuValue::any_alive() || is_in_unsafe_callback()) return 0;
    const auto is_it = [&](const Sighting& each) { return each.matrix == matrix && each.len == len; };
    if (const auto known = std::find_if(sightings.begin(), sightings.end(), is_it); known != sightings.end()) {
        std::rotate(known, known + 1, sightings.end());
    } else {
        sightings.push_back({matrix, len});
    }
    Sighting& seen = sightings.back();
    if (++seen.times >= patience && seen.stamp == 0) {
        seen = {matrix, len, 1, ++stamps};
        matrix->IncreaseRef();
    }
    return seen.stamp;
}

std::shared_ptr<Entries>& latest_entries() { return sightings.back().entries; }

void forget_dropped() {
    if (sightings.empty()) return;
    size_t excess = sightings.size() - std::min(sightings.size(), MAX_ENTRIES);
    forget_if([&](const Sighting& each) { return excess > 0 ? (excess--, true) : each.stamp != 0 && each.matrix->getRef() == 1; });
}

void forget_results(const types::typed_list& results) {
    if (!holds_any()) return;
    const Borrowed borrowed(results);
    forget_if([&](const Sighting& each) {
        const auto holds_it = [&](types::InternalType* result) { return may_hold(result, each.matrix); };
        return each.stamp != 0 && std::any_of(results.begin(), results.end(), holds_it);
    });
}

void lend(types::Callable* function, const types::typed_list& arguments, const types::optional_list& named) {
    if (!holds_any() || !may_write(function)) return;
    forget_results(arguments);
    for (const auto& argument : named) forget_results({argument.second});
}

void forget_all() {
    forget_if([](const Sighting&) { return true; });
    patience = MIN_PATIENCE;
}

}  // namespace gateway::lasting
