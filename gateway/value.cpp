#include "value.hpp"

#include "bridge.hpp"
#include "colon.hxx"
#include "deferred.hpp"
#include "double.hxx"
#include "host.hpp"
#include "indexing.hpp"
#include "internals.hpp"
#include "lasting.hpp"
#include "string.hxx"
#include "syntax.hpp"
#include "version.h"

namespace gateway {

// `save` never deletes what it is given, so this does once the next GPU value comes or goes.
static Values& last_saved() {
    static auto* values = new Values();
    return *values;
}

GpuValue::GpuValue(Handle handle, int rank, const int* dims) : handle(handle), older(newest), serial(serials++) {
    set_dims(rank, dims);
    last_saved().shrink(0);
    if (older) older->newer = this;
    newest = this;
}

GpuValue::~GpuValue() {
    last_saved().shrink(0);
    if (older) older->newer = newer;
    (newer ? newer->older : newest) = older;
    leave_ring();
    if (!any_alive()) lasting::forget_all();
}

void GpuValue::leave_ring() {
    if (next_clone == this && handle.id != 0) scigpu::scigpu_release(handle.id);
    next_clone->previous_clone = previous_clone;
    previous_clone->next_clone = next_clone;
    next_clone = previous_clone = this;
}

GpuValue* GpuValue::clone() {
    auto* copy = new GpuValue(handle, m_iDims, m_piDims);
    copy->previous_clone = this;
    copy->next_clone = next_clone;
    next_clone = next_clone->previous_clone = copy;
    return copy;
}

void GpuValue::set_dims(int rank, const int* dims) {
    m_iDims = rank;
    m_iRows = dims[0];
    m_iCols = dims[1];
    // A sparse matrix may have more elements than an int counts.
    int64_t size = 1;
    for (int k = 0; k < rank; k++) size *= m_piDims[k] = dims[k];
    m_iSize = static_cast<int>(std::min<int64_t>(size, INT32_MAX));
}

void GpuValue::delete_lost_since(uint64_t serial) {
    for (GpuValue* value = newest; value && value->serial >= serial;) {
        std::exchange(value, value->older)->killMe();
    }
}

types::InternalType* GpuValue::become(types::InternalType* result, int references) {
    GpuValue* other = from(result);
    if (!other || getRef() > references || other->next_clone != other) return result;
    leave_ring();
    // No matrix has the ID 0.
    handle = std::exchange(other->handle, {0, other->handle.type_name, 0});
    set_dims(other->m_iDims, other->m_piDims);
    other->killMe();
    return this;
}

bool GpuValue::getMemory(long long* bytes, long long* bytes_with_type) {
    *bytes = static_cast<long long>(handle.bytes);
    *bytes_with_type = *bytes + static_cast<long long>(sizeof(GpuValue));
    return true;
}

bool GpuValue::isList() { return passes_for_list && is_concatenation(__builtin_return_address(0)); }

bool GpuValue::isSparseBool() {
    if (is_index_check(__builtin_return_address(0))) fail(L"scigpu: In this build of Scilab, a GPU matrix cannot be an index here. Use gpuGet.");
    return false;
}

// No regular matrix has such an extent, so only another GPU matrix is let through to the overload.
// In Scilab 6, `for` counts its rounds with this too, and would silently run none.
static int unmatched_extent() {
    if (SCI_VERSION_MAJOR <= 6) fail(L"scigpu: In this build of Scilab, [a, b] and for take no GPU matrix. Use cat or gpuGet.");
    return -2;
}

int GpuValue::getRows() { return passes_for_list ? m_iRows : unmatched_extent(); }

int GpuValue::getCols() { return passes_for_list ? m_iCols : unmatched_extent(); }

bool GpuValue::isTrue() {
    return guarded([&] {
        static const Entry& is_true = hook(L"condition");
        return ask(is_true, {this});
    });
}

bool GpuValue::operator==(const types::InternalType& other) {
    return guarded([&] {
        static const Entry& is_equal = hook(L"comparison");
        return ask(is_equal, {this, const_cast<types::InternalType*>(&other)});
    });
}

types::InternalType* GpuValue::save() try {
    Borrowed self({this});
    Values saved;
    last_saved().shrink(0);
    gateway::invoke(toolbox_macro(L"save", L"%gpu_save"), self.list(), 1, saved);
    last_saved().push(saved[0]);
    return saved[0];
} catch (const std::exception&) {
    // `save` then reports the failure itself, and closes its file.
    return nullptr;
}

bool GpuValue::toString(std::wostringstream& out) {
    return guarded([&] {
        static const Entry& describe = hook(L"display");
        Values parts;
        call_core(describe, Arguments({this}), 2, parts);
        out << L"  " << parts[0]->getAs<types::String>()->get(0) << std::endl;
        // Scilab formats a long matrix in several rounds.
        while (parts.size() > 1 && getSize() > 0 && !parts[1]->toString(out)) {
        }
        return true;
    });
}

bool GpuValue::transpose(types::InternalType*& result) {
    static const Entry& entry = hook(L"a.'");
    return (result = operate_on_device(entry, {this}));
}

bool GpuValue::adjoint(types::InternalType*& result) {
    static const Entry& entry = hook(L"a'");
    return (result = operate_on_device(entry, {this}));
}

bool GpuValue::neg(types::InternalType*& result) {
    static const Entry& entry = hook(L"~a");
    return (result = operate_on_device(entry, {this}));
}

// The reference counts below are those that the interpreter adds on its way to each call.

bool GpuValue::invoke(types::typed_list& indices, types::optional_list&, int, types::typed_list& out, const ast::Exp& where) {
    const bool is_for_core = indices.size() == 1 && from(indices[0]) && deferred::operators_report && syntax::stays_in_core(where);
    out.push_back(guarded([&] { return extract_from(this, indices, is_for_core); }));
    return true;
}

types::InternalType* GpuValue::extract(types::typed_list* indices) {
    return guarded([&] { return extract_from(this, *indices); });
}

types::UserType* GpuValue::insert(types::typed_list* indices, types::InternalType* value) {
    // The result may be a regular matrix; the interpreter takes it as a GenericType.
    return guarded([&] { return static_cast<types::UserType*>(insert_into(this, *indices, value, 0)); });
}

types::GenericType* GpuValue::insertNew(types::typed_list* indices) {
    return guarded([&] { return insert_into_nothing(*indices, this)->getAs<types::GenericType>(); });
}

types::GenericType* GpuValue::remove(types::typed_list* indices) {
    return guarded([&] {
        Values nothing({types::Double::Empty()});
        return insert_into(this, *indices, nothing[0], 0)->getAs<types::GenericType>();
    });
}

types::GenericType* GpuValue::getColumnValues(int column) {
    return guarded([&] {
        Values indices({new types::Colon(), new types::Double(column + 1)});
        return extract_from(this, indices.list())->getAs<types::GenericType>();
    });
}

}  // namespace gateway
