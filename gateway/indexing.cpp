#include "tree.hpp"

#include "indexing.hpp"

#include <algorithm>

#include "dispatch.hpp"
#include "hooks/table.hpp"
#include "host.hpp"
#include "implicitlist.hxx"
#include "names.hpp"
#include "placement.hpp"
#include "residency.hpp"
#include "value.hpp"
#include "visitor_common.hxx"

namespace gateway {
namespace {

using scigpu::Status;

// Beyond this, uploading the matrix costs more than Scilab's indexing does.
constexpr int MAX_LEN_PER_INDEX = 32;

// Scilab's own indexing wants a node to blame for an error.
const ast::Exp* nowhere = nullptr;

void add_indices(Arguments& arguments, const types::typed_list& indices, Type* matrix, int references) {
    const int count = static_cast<int>(indices.size());
    for (int k = 0; k < count; k++) {
        const bool sized = matrix && matrix->isGenericType();
        arguments.add_index(indices[k], references, sized ? matrix->getAs<types::GenericType>()->getVarMaxDim(k, count) : 0);
    }
}

// The references to an operand that its caller accounts for.
struct Operand {
    Type* value;
    int references;
};

// Tells whether regular indices pick too few elements for a matrix that the host has to be worth placing.
bool picks_few(const types::typed_list& indices, Type* matrix) {
    const int count = static_cast<int>(indices.size());
    double len = 1;
    for (int k = 0; k < count; k++) {
        if (GpuValue::from(indices[k])) return false;
        auto* range = indices[k]->isImplicitList() ? indices[k]->getAs<types::ImplicitList>() : nullptr;
        if (range) len *= range->isComputable() ? range->getSize() : matrix->getAs<types::GenericType>()->getVarMaxDim(k, count);
        if (!range && indices[k]->isGenericType()) len *= indices[k]->getAs<types::GenericType>()->getSize();
    }
    return len >= 0 && len < placement::least_len();
}

// Asks the core, unless the work is for the host. The matrix is the last operand.
Status ask_core(const Entry& entry, const types::typed_list& indices, int references, std::initializer_list<Operand> operands, Values& result) {
    Reused<Type*> values;
    values->assign(indices.begin(), indices.end());
    for (const Operand& operand : operands) values->push_back(operand.value);
    const auto occasion = placement::occasion(entry, *values);
    // As the only index, `eye()` gives another shape than `:` does, and the core does not tell them apart.
    const bool is_eye = indices.size() == 1 && indices[0]->isDouble() && indices[0]->getAs<types::Double>()->isIdentity();
    if (!occasion || is_eye) return Status::RunOnHost;
    Arguments arguments;
    add_indices(arguments, indices, values->back(), references);
    for (const Operand& operand : operands) arguments.add(operand.value, operand.references);
    return call_core(entry, arguments, 1, result, *occasion);
}

// Returns what `scilabs` makes of the fetched indices and operands.
template <class Scilabs>
Type* apply_on_host(const Entry& entry, const types::typed_list& indices, std::initializer_list<Type*> operands, Scilabs scilabs) {
    Values result;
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

bool are_numbers(const types::typed_list& indices) {
    return !indices.empty() && std::all_of(indices.begin(), indices.end(), [](Type* index) { return index->getId() == Type::IdScalarDouble; });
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

// Writes one element of a matrix of the user's in its host copy.
Type* write_on_host(GpuValue* target, types::typed_list indices, Type* value, int references) {
    const Borrowed borrowed(indices);
    Values result({target->getRef() <= references ? target : target->clone()}), rounded;
    if (target->elem() == scigpu::Elem::F32 || target->elem() == scigpu::Elem::C32) {
        rounded.push(value = new types::Double(static_cast<float>(value->getAs<types::Double>()->get(0))));
    }
    residency::change_on_host(GpuValue::from(result[0]), [&](Type* matrix) {
        Type* operands[] = {value, matrix};
        return insert_in_scilab(indices, operands, *nowhere);
    });
    return result.release_one();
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
    const Entry& entry = is_for_core ? selection : extraction;
    Values result;
    const bool stays = source->host_copy && (are_numbers(indices) || (source->is_placed() && picks_few(indices, source)));
    const Status status = stays ? Status::MoveToHost : ask_core(entry, indices, 1, {{source, 0}}, result);
    if (status == Status::Done) return result.release_one();
    if (status != Status::MoveToHost || !source->has_elements() || std::any_of(indices.begin(), indices.end(), GpuValue::from)) {
        return apply_on_host(entry, indices, {source}, extract_in_scilab);
    }
    Type* matrix = host_copy_of(entry.name, source);
    const Borrowed borrowed(indices);
    return extract_in_scilab(const_cast<types::typed_list&>(indices), &matrix, *nowhere);
}

Type* insert_into(Type* target, const types::typed_list& indices, Type* value, int added) {
    static const Entry& insertion = hook(L"insertion");
    GpuValue* gpu = GpuValue::from(target);
    const auto is_alike = [&] { return value->getType() == gpu->host_copy->getType() && value->getAs<types::GenericType>()->getSize() == 1 && !value->getAs<types::GenericType>()->isComplex(); };
    Values result;
    const bool stays = gpu && gpu->is_changed && are_numbers(indices) && is_alike();
    // A regular target is about to be replaced, so a copy of it would be of no use.
    const Status status = stays ? Status::MoveToHost : ask_core(insertion, indices, added, {{value, added + 1}, {target, gpu ? added + 1 : -1}}, result);
    if (status == Status::Done) return gpu ? gpu->become(result.release_one(), added + 1) : result.release_one();
    if (status != Status::MoveToHost || !gpu || gpu->is_placed()) return apply_on_host(insertion, indices, {value, target}, insert_in_scilab);
    Values regular;
    fetch(insertion.name, {value}, regular);
    host_copy_of(insertion.name, gpu);
    return write_on_host(gpu, indices, regular[0], added + 1);
}

Type* index_on_device(Type* regular, const types::typed_list& indices, Type* value) {
    static const Entry& extraction = hook(L"extraction");
    static const Entry& insertion = hook(L"insertion");
    int64_t indexed = 0;
    bool has_users_index = false;
    for (Type* index : indices) {
        GpuValue* gpu = GpuValue::from(index);
        if (gpu) indexed = std::max<int64_t>(indexed, gpu->getSize()), has_users_index |= !gpu->is_placed();
    }
    const int len = regular->getAs<types::GenericType>()->getSize();
    if (has_users_index ? indexed < 2 || len > MAX_LEN_PER_INDEX * indexed : indexed == 0 && (value || picks_few(indices, regular))) return nullptr;
    Values result;
    try {
        if (len > 0 && value) ask_core(insertion, indices, 0, {{value, 1}, {regular, -1}}, result);
        if (len > 0 && !value) ask_core(extraction, indices, 1, {{regular, 0}}, result);
    } catch (const ast::InternalError&) {
        // The device may have no room for the regular matrix. Scilab meets any other fault again.
        ConfigVariable::clearLastError();
    }
    return result.size() > 0 ? result.release_one() : nullptr;
}

Type* delete_on_device(Type* regular, const types::typed_list& indices) {
    static const Entry& insertion = hook(L"insertion");
    if (regular->getAs<types::GenericType>()->getSize() < placement::least_len() || std::any_of(indices.begin(), indices.end(), GpuValue::is_users)) return nullptr;
    Values nothing({types::Double::Empty()}), result;
    ask_core(insertion, indices, 0, {{nothing[0], 1}, {regular, -1}}, result);
    return result.size() > 0 ? result.release_one() : nullptr;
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
