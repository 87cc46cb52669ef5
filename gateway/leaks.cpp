#include "tree.hpp"

#include "leaks.hpp"

#include <unordered_set>

#include "containers.hpp"
#include "names.hpp"
#include "residency.hpp"

namespace gateway::leaks {
namespace {

// Scilab's own listings leave out hidden variables. An explicit instantiation may name private members.
auto& all_variables(symbol::Context& context);
template <auto Variables, auto Table>
struct Access {
    friend auto& all_variables(symbol::Context& context) { return context.*Variables.*Table; }
};
template struct Access<&symbol::Context::variables, &symbol::Variables::vars>;

// Finds the values of a range of serials that variables reach. A value with several references may have
// one too many, and so gives its place to a clone. What is lost then keeps only the original.
class Search {
public:
    explicit Search(uint64_t first) : first(first), end(GpuValue::next_serial()) {}

    void from_variables() {
        for (const auto& entry : all_variables(*symbol::Context::getInstance())) {
            symbol::Variable* variable = entry.second;
            if (Type* global = variable->getGlobalValue()) visit(global, [&](Type* clone) { variable->setGlobalValue(clone); }, 0);
            if (variable->empty() || variable->top()->m_iLevel == SCOPE_GATEWAY) continue;
            for (symbol::ScopedVariable* scope : names::scopes_of(variable)) visit_place(scope->m_pIT, 0);
        }
    }

    bool is_lost(GpuValue* value) const { return is_candidate(value) && (value->getRef() == 0 || (is_complete && !reached.count(value))); }

private:
    bool is_candidate(GpuValue* value) const { return value && first <= value->serial && value->serial < end; }

    void visit_place(Type*& place, int depth) {
        visit(place, [&](Type* clone) { assign(place, clone); }, depth);
    }

    void visit(Type* value, const std::function<void(Type*)>& replace, int depth) {
        if (depth > MAX_NESTING || hides_values(value)) {
            is_complete = false;
            return;
        }
        const auto is_sought = [&](Type* leaf) { return is_candidate(GpuValue::from(leaf)); };
        if (value->getRef() > 1 && any_leaf(value, is_sought)) replace(value = value->clone());
        if (GpuValue* gpu = GpuValue::from(value)) reached.insert(gpu);
        for (Type** place : captures(value)) visit_place(*place, depth + 1);
        any_member(value, [&](Type* member, auto set) { return visit(member, set, depth + 1), false; });
    }

    static bool hides_values([[maybe_unused]] Type* value) {
#if SCI_VERSION_MAJOR >= 2026
        return value->isObject() || value->isClassdef();
#else
        return false;
#endif
    }

    const uint64_t first, end;
    std::unordered_set<GpuValue*> reached;
    bool is_complete = true;
};

}  // namespace

void Barrier::collect() {
    residency::tidy();
    is_due = false;
    if (GpuValue::made_since(first_serial).empty()) return;
    guarded([] {
        Search search(first_serial);
        search.from_variables();
        for (GpuValue* value : GpuValue::made_since(first_serial)) {
            if (search.is_lost(value)) value->abandon();
        }
    });
}

}  // namespace gateway::leaks
