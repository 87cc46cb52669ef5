#include "tree.hpp"

#include "indexing.hpp"

#include <algorithm>

#include "dispatch.hpp"
#include "hooks/table.hpp"
#include "host.hpp"
#include "names.hpp"
#include "value.hpp"
#include "visitor_common.hxx"

namespace gateway {
namespace {

// Beyond this, uploading the matrix costs more than Scilab's indexing does.
constexpr int MAX_LEN_PER_INDEX = 32;
// Scilab takes a part of a smaller matrix soon enough.
constexpr int MIN_COPIED_LEN = 1 << 12;

// Scilab's own indexing wants a node to blame for an error.
const ast::Exp* nowhere = nullptr;

void add_indices(Arguments& arguments, const types::typed_list& indices, Type* matrix, int references) {
    const int count = static_cast<int>(indices.size());
    for (int k = 0; k < count; k++) {
        const bool sized = matrix && matrix->isGenericType();
        arguments.add_index(indices[k], references, sized ? matrix->getAs<types::GenericType>()->getVarMaxDim(k, count) : 0);
    }
}

// The core's result, or else what `scilabs` makes of the fetched indices and operands.
template <class Scilabs>
Type* apply(const Entry& entry, const Arguments& arguments, const types::typed_list& indices, std::initializer_list<Type*> operands, Scilabs scilabs) {
    Values result;
    if (call_core(entry, arguments, 1, result) == scigpu::Status::Done) return result.release_one();
    types::typed_list values = indices;
    values.insert(values.end(), operands);
    const Borrowed borrowed(values);
    {
        HostCall host(entry.name, values);
        types::typed_list regular(host.fetched.list().begin(), host.fetched.list().end() - static_cast<long>(operands.size()));
        result.push(scilabs(regular, &host.fetched.list()[regular.size()], *nowhere));
    }
    return result.release_one();
}

Type* extract_in_scilab(types::typed_list& indices, Type** operands, const ast::Exp& where) {
    types::optional_list named;
    types::typed_list out;
    if (!operands[0]->invoke(indices, named, 1, out, where) || out.empty()) fail(L"Invalid index.");
    return out[0];
}

Type* insert_in_scilab(types::typed_list& indices, Type** operands, const ast::Exp& where) {
    Type* result = insertionCall(where, &indices, operands[1], operands[0]);
    if (!result) fail(L"Submatrix incorrectly defined.");
    return result;
}

// Takes the indices, the value and the matrix.
ReturnValue insertion(const Call& call) {
    const types::typed_list& in = call.in;
    if (in.size() < 3 || std::none_of(in.begin(), in.end(), GpuValue::from)) return call.proceed();
    call.out.push_back(insert_into(in.back(), types::typed_list(in.begin(), in.end() - 2), in[in.size() - 2], 1));
    return ReturnValue::OK;
}

}  // namespace

Type* extract_from(GpuValue* source, const types::typed_list& indices, bool is_for_core) {
    static const Entry& selection = hook(L"selection");
    static const Entry& extraction = hook(L"extraction");
    Arguments arguments;
    add_indices(arguments, indices, source, 1);
    arguments.add(source, 0);
    return apply(is_for_core ? selection : extraction, arguments, indices, {source}, extract_in_scilab);
}

Type* insert_into(Type* target, const types::typed_list& indices, Type* value, int added) {
    static const Entry& insertion = hook(L"insertion");
    Arguments arguments;
    add_indices(arguments, indices, target, added);
    arguments.add(value, added + 1);
    arguments.add(target, added + 1);
    Type* result = apply(insertion, arguments, indices, {value, target}, insert_in_scilab);
    GpuValue* gpu = GpuValue::from(target);
    return gpu ? gpu->become(result, added + 1) : result;
}

Type* index_on_device(Type* regular, const types::typed_list& indices, Type* value) {
    static const Entry& extraction = hook(L"extraction");
    static const Entry& insertion = hook(L"insertion");
    int64_t indexed = 0;
    for (Type* index : indices) indexed = std::max<int64_t>(indexed, GpuValue::from(index) ? GpuValue::from(index)->getSize() : 0);
    const int len = regular->getAs<types::GenericType>()->getSize();
    if (indexed < 2 || len > MAX_LEN_PER_INDEX * indexed || len < 1) return nullptr;
    Arguments arguments;
    add_indices(arguments, indices, regular, value ? 0 : 1);
    if (value) arguments.add(value, 1);
    arguments.add(regular, value ? -1 : 0);
    Values result;
    try {
        if (call_core(value ? insertion : extraction, arguments, 1, result) == scigpu::Status::Done) return result.release_one();
    } catch (const ast::InternalError&) {
        // The device may have no room for the regular matrix. Scilab meets any other fault again.
        ConfigVariable::clearLastError();
    }
    return nullptr;
}

Type* extract_in_core(Type* regular, const types::typed_list& indices) {
    static const Entry& extraction = hook(L"regular extraction");
    if (std::any_of(indices.begin(), indices.end(), GpuValue::from)) return index_on_device(regular, indices);
    if (regular->getAs<types::GenericType>()->getSize() < MIN_COPIED_LEN) return nullptr;
    Arguments arguments;
    add_indices(arguments, indices, regular, -1);
    arguments.add(regular, -1);
    Values result;
    return call_core(extraction, arguments, 1, result) == scigpu::Status::Done ? result.release_one() : nullptr;
}

Type* insert_into_nothing(const types::typed_list& indices, GpuValue* value) {
    Values nothing({types::Double::Empty()});
    return insert_into(nothing[0], indices, value, 0);
}

void attach_insertions() {
    nowhere = &hooks::parse(L"a");
    constexpr const wchar_t* TYPES[] = {L"s", L"b", L"i", L"sp", L"spb", L"p", L"c"};
    for (const std::wstring value : TYPES) {
        for (const std::wstring matrix : TYPES) {
            const std::wstring name = L"%" + value + L"_i_" + matrix;
            types::Callable* overload = names::own_function(name);
            if (!overload) continue;
            intercept(name, insertion);
            // The interpreter then finds it without a search through the libraries.
            symbol::Variable* variable = symbol::Context::getInstance()->getOrCreate(symbol::Symbol(name));
            if (variable->empty()) variable->put(overload, SCOPE_GATEWAY);
        }
    }
}

}  // namespace gateway
