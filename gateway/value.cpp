#include "tree.hpp"

#include "value.hpp"

#include "bridge.hpp"
#include "colon.hxx"
#include "double.hxx"
#include "host.hpp"
#include "indexing.hpp"
#include "leaks.hpp"
#include "placement.hpp"
#include "residency.hpp"
#include "string.hxx"
#include "syntax.hpp"

namespace gateway {
namespace {

using scigpu::Elem;
using scigpu::Form;

// The core's answer to a question about GPU values, or else what `scilabs` says of regular copies.
template <class Scilabs>
bool ask(const Entry& entry, const types::typed_list& values, Scilabs scilabs) {
    return guarded([&] {
        Values answer;
        const auto occasion = placement::occasion(entry, values);
        if (occasion && call_core(entry, Arguments(values), 1, answer, *occasion) == scigpu::Status::Done) return answer[0]->isTrue();
        const Borrowed borrowed(values);
        return scilabs(HostCall(entry.name, values).fetched);
    });
}

}  // namespace

GpuValue::GpuValue(Handle handle, bool is_placed, int rank, const int* dims) : serial(serials++), handle(handle), placed(is_placed), older(newest) {
    virtual_table = *reinterpret_cast<void**>(this);
    counts[placed]++;
    set_dims(rank, dims);
    if (older) older->newer = this;
    newest = this;
}

GpuValue::~GpuValue() { leave_list(); }

void GpuValue::leave_list() {
    if (older == this) return;
    if (older) older->newer = newer;
    (newer ? newer->older : newest) = older;
    older = this;
    leave_ring();
    residency::detach(this);
    // With `gpuAuto` off, matrices are placed only for the sake of the user's.
    if (--counts[placed] == 0 && !placed && any_placed() && !placement::is_on()) leaks::Barrier::note_loss();
}

void GpuValue::set_placed(bool is_placed) {
    counts[std::exchange(placed, is_placed)]--;
    counts[placed]++;
}

void GpuValue::take_id(GpuValue* other) {
    leave_ring();
    // No matrix has the ID 0.
    handle.id = 0;
    if (other) handle = other->handle, other->handle.id = 0;
}

void GpuValue::leave_ring() {
    if (next_clone == this && handle.id != 0) scigpu::scigpu_release(handle.id);
    next_clone->previous_clone = previous_clone;
    previous_clone->next_clone = next_clone;
    next_clone = previous_clone = this;
}

GpuValue* GpuValue::clone() {
    auto* copy = new GpuValue(handle, placed, m_iDims, m_piDims);
    copy->is_changed = is_changed;
    if (host_copy) residency::attach(copy, host_copy);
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

std::vector<GpuValue*> GpuValue::made_since(uint64_t serial) {
    std::vector<GpuValue*> values;
    for (GpuValue* value = newest; value && value->serial >= serial; value = value->older) values.push_back(value);
    return values;
}

void GpuValue::abandon() {
    leave_list();
    handle.id = 0;
    killMe();
}

std::wstring GpuValue::getTypeStr() const {
    if (handle.form != Form::Dense) return handle.form == Form::Sparse ? L"sparse" : handle.form == Form::Image ? L"gpuimage" : L"gpukernel";
    // In the order of Elem, which ends with the floats.
    constexpr const wchar_t* NAMES[] = {L"boolean", L"int8", L"uint8", L"int16", L"uint16", L"int32", L"uint32", L"int64", L"uint64"};
    return handle.elem < Elem::F32 ? NAMES[static_cast<size_t>(handle.elem)] : L"constant";
}

// An image is fetched as a matrix of doubles, and a kernel as its description.
std::wstring GpuValue::getShortTypeStr() const {
    if (handle.form == Form::Sparse || handle.form == Form::Kernel) return handle.form == Form::Sparse ? L"sp" : L"c";
    return handle.elem >= Elem::F32 ? L"s" : handle.elem == Elem::Bool ? L"b" : L"i";
}

types::InternalType* GpuValue::become(types::InternalType* result, int references) {
    GpuValue* other = from(result);
    if (!other || getRef() > references || other->next_clone != other) return result;
    take_id(other);
    set_placed(other->placed);
    residency::detach(this);
    is_changed = false;
    set_dims(other->m_iDims, other->m_piDims);
    other->killMe();
    return this;
}

bool GpuValue::getMemory(long long* bytes, long long* bytes_with_type) {
    if (placed && host_copy) return host_copy->getMemory(bytes, bytes_with_type);
    *bytes = static_cast<long long>(handle.bytes);
    if (placed) {
        // The regular matrix has doubles, and an int for each boolean.
        const int dims[] = {1, 1};
        const Values element({new_real_matrix(handle.elem, 2, dims)});
        element[0]->getMemory(bytes, bytes_with_type);
        const long long overhead = *bytes_with_type - *bytes;
        *bytes *= static_cast<long long>(getSize()) * (handle.elem >= Elem::C32 ? 2 : 1);
        return *bytes_with_type = *bytes + overhead, true;
    }
    *bytes_with_type = *bytes + static_cast<long long>(sizeof(GpuValue));
    return true;
}

bool GpuValue::isTrue() {
    static const Entry& condition = hook(L"condition");
    return ask(condition, {this}, [](const Values& regular) { return regular[0]->isTrue(); });
}

bool GpuValue::operator==(const Type& other) {
    static const Entry& comparison = hook(L"comparison");
    Type* const value = const_cast<Type*>(&other);
    if (value->getTypeStr() != getTypeStr()) return false;
    if (handle.form == Form::Kernel) return from(value) && from(value)->id() == id();
    return ask(comparison, {this, value}, [](const Values& regular) { return *regular[0] == *regular[1]; });
}

bool GpuValue::toString(std::wostringstream& out) {
    return guarded([&] {
        static const Entry& describe = hook(L"display");
        Values parts;
        if (placed) {
            // Scilab formats a long matrix in several rounds, and resets only this value if the user stops it.
            fetch(L"display", {this}, parts);
            if (m_bPrintFromStart) parts[0]->clearPrintState();
            return m_bPrintFromStart = parts[0]->toString(out);
        }
        call_core(describe, Arguments({this}), 2, parts);
        out << L"  " << parts[0]->getAs<types::String>()->get(0) << std::endl;
        // Scilab formats a long matrix in several rounds.
        while (parts.size() > 1 && getSize() > 0 && !parts[1]->toString(out)) {
        }
        return true;
    });
}

// If neither the core nor the regular matrix has an answer, the interpreter goes on to Scilab's overload.
bool GpuValue::apply(const Entry& entry, bool (Type::*scilabs)(Type*&), Type*& result) {
    if ((result = operate_on_device(entry, {this}))) return true;
    const Borrowed borrowed({this});
    Values made;
    if (const HostCall host(L"operation " + entry.name, {this}); (host.fetched[0]->*scilabs)(result)) made.push(result);
    return !made.release().empty();
}

bool GpuValue::transpose(Type*& result) {
    static const Entry& entry = hook(L"a.'");
    return apply(entry, &Type::transpose, result);
}

bool GpuValue::adjoint(Type*& result) {
    static const Entry& entry = hook(L"a'");
    return apply(entry, &Type::adjoint, result);
}

bool GpuValue::neg(Type*& result) {
    static const Entry& entry = hook(L"~a");
    return apply(entry, &Type::neg, result);
}

// The reference counts below are those that the interpreter adds on its way to each call.

bool GpuValue::invoke(types::typed_list& indices, types::optional_list&, int, types::typed_list& out, const ast::Exp& where) {
    const bool is_for_core = indices.size() == 1 && from(indices[0]) && syntax::stays_in_core(where);
    out.push_back(located(where.getLocation(), [&] { return extract_from(this, indices, is_for_core); }));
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
