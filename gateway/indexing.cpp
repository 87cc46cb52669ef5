#include "indexing.hpp"

#include <algorithm>

#include "double.hxx"
#include "host.hpp"
#include "value.hpp"

namespace gateway {
namespace {

using Type = types::InternalType;

// Beyond this, uploading the matrix costs more than Scilab's indexing does.
constexpr int MAX_LEN_PER_INDEX = 32;
// Scilab takes a part of a smaller matrix soon enough.
constexpr int MIN_COPIED_LEN = 1 << 12;

void add_indices(Arguments& arguments, const types::typed_list& indices, Type* matrix, int references) {
    const int count = static_cast<int>(indices.size());
    for (int k = 0; k < count; k++) {
        const bool sized = matrix && matrix->isGenericType();
        arguments.add_index(indices[k], references, sized ? matrix->getAs<types::GenericType>()->getVarMaxDim(k, count) : 0);
    }
}

// The core's result or else the macro's, which takes the indices and then the operands.
Type* apply(const Entry& entry, const Arguments& arguments, const wchar_t* macro, const types::typed_list& indices,
            std::initializer_list<Type*> operands) {
    Values result;
    if (call_core(entry, arguments, 1, result) == scigpu::Status::Done) return result.release_one();
    types::typed_list values = indices;
    values.insert(values.end(), operands);
    const Borrowed borrowed(values);
    return run_on_host(entry.name, macro, values);
}

}  // namespace

Type* extract_from(GpuValue* source, const types::typed_list& indices, bool is_for_core) {
    static const Entry& selection = hook(L"selection");
    static const Entry& extraction = hook(L"extraction");
    Arguments arguments;
    add_indices(arguments, indices, source, 1);
    arguments.add(source, 0);
    return apply(is_for_core ? selection : extraction, arguments, L"%gpu_extract", indices, {source});
}

Type* insert_into(Type* target, const types::typed_list& indices, Type* value, int added) {
    static const Entry& insertion = hook(L"insertion");
    Arguments arguments;
    add_indices(arguments, indices, target, added);
    arguments.add(value, added + 1);
    arguments.add(target, added + 1);
    Type* result = apply(insertion, arguments, L"%gpu_insert", indices, {value, target});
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
    return call_core(value ? insertion : extraction, arguments, 1, result) == scigpu::Status::Done ? result.release_one() : nullptr;
}

Type* copy_part(Type* regular, const types::typed_list& indices) {
    static const Entry& extraction = hook(L"regular extraction");
    const auto is_number = [](Type* index) { return index->isDouble() && index->getAs<types::Double>()->getSize() == 1; };
    const bool is_large = regular->getAs<types::GenericType>()->getSize() >= MIN_COPIED_LEN;
    if (!is_large || std::all_of(indices.begin(), indices.end(), is_number) || std::any_of(indices.begin(), indices.end(), GpuValue::from)) return nullptr;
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

}  // namespace gateway
