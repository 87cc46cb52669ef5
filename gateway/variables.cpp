#include "tree.hpp"

#include "variables.hpp"

#include "containers.hpp"

namespace gateway::variables {
namespace {

// Scilab's own listings copy every name. An explicit instantiation may name private members.
auto& scopes(symbol::Context& context);
auto& globals(symbol::Context& context);
auto& levels(symbol::Variable& variable);
template <auto Scopes, auto Globals, auto Levels>
struct Access {
    friend auto& scopes(symbol::Context& context) { return context.*Scopes; }
    friend auto& globals(symbol::Context& context) { return *(context.*Globals); }
    friend auto& levels(symbol::Variable& variable) { return variable.*Levels; }
};
template struct Access<&symbol::Context::varStack, &symbol::Context::globals, &symbol::Variable::stack>;

template <class Stack>
auto& items_of(Stack& stack) {
    struct Open : Stack {
        static auto& items(Stack& closed) { return closed.*&Open::c; }
    };
    return Open::items(stack);
}

struct OpenList : types::List {
    static auto& members(types::List& list) { return *(list.*&OpenList::m_plData); }
};

class Search {
public:
    Search(const Replacement& replacement, size_t budget) : replacement(replacement), budget(budget) {}

    void visit(Type*& place, int depth = 0) {
        if (!place) return;
        if (Type* other = replacement(place)) return assign(place, other);
        if (budget == 0 || depth > MAX_NESTING) return;
        for (Type** captured : captures(place)) visit_members(captured, 1, depth);
        if (place->isList()) {
            auto& members = OpenList::members(*place->getAs<types::List>());
            visit_members(members.data(), members.size(), depth);
        } else if (place->isCell()) {
            visit_members(place->getAs<types::Cell>()->get(), static_cast<size_t>(place->getAs<types::Cell>()->getSize()), depth);
        } else if (place->isStruct()) {
            auto* records = place->getAs<types::Struct>();
            for (int k = 0; k < records->getSize() && budget > 0; k++) visit_members(records->get(k)->getData().data(), records->get(k)->getData().size(), depth);
        }
    }

private:
    void visit_members(Type** members, size_t count, int depth) {
        for (size_t k = 0; k < count && budget > 0; k++) budget--, visit(members[k], depth + 1);
    }

    const Replacement& replacement;
    size_t budget;
};

}  // namespace

void replace(const Replacement& replacement, size_t budget) {
    symbol::Context& context = *symbol::Context::getInstance();
    Search search(replacement, budget);
    auto& all = items_of(scopes(context));
    // The first scope has only the built-in functions.
    for (size_t k = all.size(); k-- > 1;) {
        for (const auto& entry : *all[k]) {
            for (symbol::ScopedVariable* level : items_of(levels(*entry.second))) search.visit(level->m_pIT);
        }
    }
    for (const symbol::Symbol& name : globals(context)) {
        symbol::Variable* variable = context.getOrCreate(name);
        if (!variable->getGlobalValue()) continue;
        Values value({variable->getGlobalValue()});
        search.visit(value.list()[0]);
        if (value[0] != variable->getGlobalValue()) variable->setGlobalValue(value[0]);
    }
}

}  // namespace gateway::variables
