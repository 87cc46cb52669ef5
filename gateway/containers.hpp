// Lists, cells and structs, and the GPU values inside them.
#pragma once

#include <functional>

#include "bridge.hpp"
#include "cell.hxx"
#include "list.hxx"
#include "struct.hxx"

namespace gateway {

// Keeps the recursion within a stack of 1 MB.
constexpr int MAX_NESTING = 1000;

inline bool is_container(Type* value) { return value->isList() || value->isCell() || value->isStruct(); }

// Calls `visit(member, replace)` for each member of a container until it returns true. A saved copy of
// the container has its members in the same order. `replace` needs a container that is not shared.
template <class Visit>
bool any_member(Type* value, Visit visit) {
    switch (value->getType()) {
        case Type::ScilabList:
        case Type::ScilabTList:
        case Type::ScilabMList: {
            auto* list = value->getAs<types::List>();
            for (int k = 0; k < list->getSize(); k++) {
                if (visit(list->get(k), [&](Type* other) { list->set(k, other); })) return true;
            }
            return false;
        }
        case Type::ScilabCell: {
            auto* cell = value->getAs<types::Cell>();
            for (int k = 0; k < cell->getSize(); k++) {
                if (visit(cell->get(k), [&](Type* other) { cell->set(k, other); })) return true;
            }
            return false;
        }
        case Type::ScilabStruct: {
            auto* records = value->getAs<types::Struct>();
            if (records->getSize() == 0) return false;
            std::vector<const std::wstring*> names(records->get(0)->getFields().size());
            for (const auto& [name, place] : records->get(0)->getFields()) names.at(place) = &name;
            for (int k = 0; k < records->getSize(); k++) {
                for (const std::wstring* name : names) {
                    types::SingleStruct* record = records->get(k);
                    Type* member = record->get(*name);
                    if (member && visit(member, [&](Type* other) { record->set(*name, other); })) return true;
                }
            }
            return false;
        }
        default:
            return false;
    }
}

// Whether the test holds for the value, or for anything in it that is no container. Looks no deeper than the limit.
template <class Test>
bool any_leaf(Type* value, const Test& test, int depth = 0) {
    if (!is_container(value)) return test(value);
    return depth <= MAX_NESTING && any_member(value, [&](Type* member, auto) { return any_leaf(member, test, depth + 1); });
}

bool holds_gpu_value(Type* value);

// Pushes the replacement for a value that is no container, or the value itself.
using Replace = std::function<void(Type* leaf, Values& replaced)>;

// Pushes the value with its leaves replaced, and copies only the containers that change.
// The error for a value that nests too deep begins with `caller`.
void map_leaves(const std::wstring& caller, Type* value, const Replace& replace, Values& mapped, int depth = 0);

// The places where an anonymous function keeps the variables that it captured. None for any other value.
std::vector<Type**> captures(Type* value);

// Puts a value in a place that holds a reference.
void assign(Type*& place, Type* value);

}  // namespace gateway
