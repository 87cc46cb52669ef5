#include "bridge.hpp"

#include <cmath>

#include "bool.hxx"
#include "configvariable.hxx"
#include "double.hxx"
#include "implicitlist.hxx"
#include "int.hxx"
#include "language.hpp"
#include "placement.hpp"
#include "polynom.hxx"
#include "residency.hpp"
#include "scilabWrite.hxx"
#include "sparse.hxx"
#include "string.hxx"
#include "struct.hxx"
#include "value.hpp"

extern "C" {
#include "charEncoding.h"
// Scilab exports these, but does not install their headers.
int Sciwarning(const char* format, ...);
wchar_t* expandPathVariableW(const wchar_t* path);
}

namespace gateway {
namespace {

using scigpu::Elem;
using scigpu::Kind;
using scigpu::Text;

std::string string_of(Text text) { return {reinterpret_cast<const char*>(text.bytes), text.len}; }

template <class Char>
std::basic_string<Char> take_string(Char* allocated) {
    const std::unique_ptr<Char, decltype(&free)> owner(allocated, free);
    return allocated ? allocated : std::basic_string<Char>();
}

std::wstring widen(Text text) { return gateway::widen(string_of(text)); }

// Calls `visit(elem, type, null)` for each kind of real matrix, `null` having its class.
template <class Visit>
void for_each_class(Visit visit) {
    visit(Elem::F64, Type::ScilabDouble, static_cast<types::Double*>(nullptr));
    visit(Elem::Bool, Type::ScilabBool, static_cast<types::Bool*>(nullptr));
    visit(Elem::I8, Type::ScilabInt8, static_cast<types::Int8*>(nullptr));
    visit(Elem::U8, Type::ScilabUInt8, static_cast<types::UInt8*>(nullptr));
    visit(Elem::I16, Type::ScilabInt16, static_cast<types::Int16*>(nullptr));
    visit(Elem::U16, Type::ScilabUInt16, static_cast<types::UInt16*>(nullptr));
    visit(Elem::I32, Type::ScilabInt32, static_cast<types::Int32*>(nullptr));
    visit(Elem::U32, Type::ScilabUInt32, static_cast<types::UInt32*>(nullptr));
    visit(Elem::I64, Type::ScilabInt64, static_cast<types::Int64*>(nullptr));
    visit(Elem::U64, Type::ScilabUInt64, static_cast<types::UInt64*>(nullptr));
}

// Calls `use(elem, matrix)` if the value is a numeric or boolean matrix.
template <class Use>
void with_matrix(Type* value, Use use) {
    const auto actual = value->getType();
    for_each_class([&](Elem elem, Type::ScilabType type, auto* null) {
        if (type == actual) use(elem, static_cast<decltype(null)>(value));
    });
}

bool is_dollar(Type* value) { return value->isPoly() && value->getAs<types::Polynom>()->getVariableName() == L"$"; }

// A bound or the step of a range. Scilab's own evaluation of `$` would allocate two matrices.
double range_part(Type* part, int extent) {
    double number = NAN;
    if (is_dollar(part) && !part->getAs<types::Polynom>()->isComplex()) {
        number = 0;
        types::SinglePoly* polynomial = part->getAs<types::Polynom>()->get(0);
        for (int k = polynomial->getSize(); k-- > 0;) number = number * extent + polynomial->get(k);
    }
    with_matrix(part, [&](Elem, auto* matrix) { number = static_cast<double>(matrix->get(0)); });
    return number;
}

template <class T>
std::unique_ptr<T[]> fresh(size_t len) {
    std::unique_ptr<T[]> made(new T[len]);
    scigpu::scigpu_prefault(made.get(), len * sizeof(T));
    return made;
}

// What the core's callbacks collect.
struct Collected {
    Collected(Values& results, bool are_placed) : results(results), are_placed(are_placed) {}

    Values& results;
    bool are_placed;
    // Each copy of an argument has that argument's number.
    Values copies;
    std::vector<size_t> copied;
    std::vector<std::string> warnings;
    std::wstring printed;
    std::wstring error;
    bool named = false;
};

// Runs a callback, from which no exception may pass into Rust.
template <class Work>
bool collect(void* context, Work work) noexcept {
    try {
        work(*static_cast<Collected*>(context));
        return true;
    } catch (...) {
        return false;
    }
}

bool push_gpu(void* context, uint64_t id, scigpu::Form form, Elem elem, size_t rank, const int* dims, size_t bytes) {
    return collect(context, [&](Collected& collected) {
        // Nothing below may fail once the handle exists, since releasing it would call the core.
        collected.results.list().reserve(collected.results.size() + 1);
        collected.results.push(new GpuValue({id, form, elem, bytes}, collected.are_placed, static_cast<int>(rank), dims));
    });
}

bool push_matrix(void* context, Elem elem, size_t rank, const int* dims, void** real, double** imag) {
    return collect(context, [&](Collected& collected) {
        const bool is_complex = elem == Elem::C64;
        Type* made = is_complex ? new types::Double(static_cast<int>(rank), dims, true) : new_real_matrix(elem, static_cast<int>(rank), dims);
        collected.results.push(made);
        with_matrix(made, [&](Elem, auto* matrix) { *real = matrix->get(); });
        if (is_complex) *imag = made->getAs<types::Double>()->getImg();
    });
}

bool push_sparse(void* context, int rows, int columns, bool complex) {
    return collect(context, [&](Collected& collected) {
        const size_t first = collected.results.size() - 2;
        types::Double size(1, 2);
        size.set(0, rows);
        size.set(1, columns);
        auto* places = collected.results[first]->getAs<types::Double>();
        Values made({new types::Sparse(*collected.results[first + 1]->getAs<types::Double>(), *places, size)});
        // With no entries, its values do not tell.
        if (complex) made[0]->getAs<types::Sparse>()->toComplex();
        collected.results.shrink(first);
        collected.results.push(made[0]);
    });
}

bool push_texts(void* context, const Text* texts, size_t count) {
    return collect(context, [&](Collected& collected) {
        if (count == 0) return collected.results.push(types::Double::Empty());
        auto* column = new types::String(static_cast<int>(count), 1);
        collected.results.push(column);
        for (size_t k = 0; k < count; k++) column->set(static_cast<int>(k), widen(texts[k]).c_str());
    });
}

bool push_records(void* context, const Text* names, size_t count, size_t rows) {
    return collect(context, [&](Collected& collected) {
        const size_t first = collected.results.size() - rows * count;
        Values made({new types::Struct(static_cast<int>(rows), rows > 0)});
        for (size_t k = 0; k < rows * count; k++) {
            auto* record = made[0]->getAs<types::Struct>()->get(static_cast<int>(k / count));
            const std::wstring name = widen(names[k % count]);
            record->addField(name);
            record->set(name, collected.results[first + k]);
        }
        collected.results.shrink(first);
        collected.results.push(made[0]);
    });
}

void note_copy(void* context, size_t argument) {
    collect(context, [&](Collected& collected) {
        collected.copied.push_back(argument);
        collected.copies.push(collected.results.list().back());
        collected.results.shrink(collected.results.size() - 1);
    });
}

void note_output(void* context, Text text) {
    collect(context, [&](Collected& collected) { collected.printed += widen(text); });
}

void note_warning(void* context, Text text) {
    collect(context, [&](Collected& collected) { collected.warnings.push_back(string_of(text)); });
}

void note_error(void* context, Text text, bool named) {
    collect(context, [&](Collected& collected) {
        collected.error = widen(text);
        collected.named = named;
    });
}

}  // namespace

const std::vector<Entry>& table() {
    static const std::vector<Entry> entries = [] {
        std::vector<Entry> rows;
        for (scigpu::FunctionInfo info; scigpu::scigpu_function(rows.size(), &info);) {
            rows.push_back({rows.size(), widen(info.name), widen(info.code), info.role, info.is_by_element, info.is_constructor, info.has_work});
        }
        return rows;
    }();
    return entries;
}

const Entry& hook(const wchar_t* name) {
    for (const Entry& entry : table()) {
        if (entry.name == name) return entry;
    }
    fail(L"scigpu: Internal error: the core has no " + std::wstring(name) + L".");
}

Type* new_real_matrix(Elem elem, int rank, const int* dims) {
    Type* made = nullptr;
    for_each_class([&](Elem each, Type::ScilabType, auto* null) {
        if (each == elem) made = new std::remove_pointer_t<decltype(null)>(rank, dims);
    });
    return made ? made : new types::Double(rank, dims);
}

std::string narrow(const std::wstring& text) { return take_string(wide_string_to_UTF8(text.c_str())); }

std::wstring widen(const std::string& text) { return take_string(to_wide_string(text.c_str())); }

std::wstring expanded_path(const std::wstring& path) { return take_string(expandPathVariableW(path.c_str())); }

void warn(const std::string& message) { Sciwarning("WARNING: %s\n", message.c_str()); }

void fail(const std::wstring& message) { throw ast::InternalError(widen(translated(narrow(message) + "\n"))); }

void Arguments::add_id(GpuValue* value) {
    scigpu::Argument& argument = raw->emplace_back();
    argument.kind = Kind::Gpu;
    argument.id = value->id();
    argument.is_placed = value->is_placed();
    argument.has_host_copy = value->host_copy != nullptr;
    has_users_value |= !value->is_placed();
}

void Arguments::add(Type* value, int references) {
    GpuValue* gpu = GpuValue::from(value);
    if (!gpu) return add_regular(value, references >= 0 && value->getRef() > references);
    if (gpu->is_changed) residency::return_to_device(gpu);
    if (gpu->is_placed() && gpu->host_copy) {
        // The core may have dropped its copy, or want one in another precision.
        add_regular(gpu->host_copy, !gpu->has_only(references));
        raw->back().id = gpu->id();
        raw->back().is_placed = true;
    } else {
        add_id(gpu);
    }
    raw->back().temporary = gpu->has_only(references);
}

scigpu::Argument describe_matrix(Type* value) {
    scigpu::Argument argument{};
    with_matrix(value, [&](Elem elem, auto* matrix) {
        argument.kind = matrix->isIdentity() ? Kind::Identity : Kind::Matrix;
        argument.elem = matrix->isComplex() ? Elem::C64 : elem;
        argument.rank = static_cast<size_t>(matrix->getDims());
        argument.dims = matrix->getDimsArray();
        argument.real = matrix->get();
        argument.imag = reinterpret_cast<const double*>(matrix->getImg());
        if (argument.kind == Kind::Identity) {
            argument.numbers[0] = static_cast<double>(matrix->get()[0]);
            argument.numbers[1] = argument.imag ? argument.imag[0] : 0;
        }
    });
    return argument;
}

void Arguments::add_regular(Type* value, bool is_variables) {
    scigpu::Argument& argument = raw->emplace_back(describe_matrix(value));
    const auto may_keep = [&](size_t len) {
        if (len < placement::thresholds.least_kept) return;
        large.push_back(value);
        if (!is_variables) return;
        GpuValue* owner = residency::owner_of(value);
        argument.id = owner ? owner->id() : 0;
        argument.wants_copy = true;
        keepable.emplace_back(raw->size() - 1, value);
    };
    if (value->isString() && value->getAs<types::String>()->isScalar()) {
        const std::string& text = *texts.emplace_back(std::make_unique<std::string>(narrow(value->getAs<types::String>()->get(0))));
        argument.kind = Kind::Text;
        argument.text = {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
    } else if (value->getType() == Type::ScilabSparse) {
        sparse.emplace_back(raw->size() - 1, value);
        may_keep(value->getAs<types::Sparse>()->nonZeros());
    }
    if (argument.kind == Kind::Matrix) may_keep(static_cast<size_t>(value->getAs<types::GenericType>()->getSize()));
}

void Arguments::complete() const {
    for (const auto& [position, value] : sparse) {
        scigpu::Argument& argument = (*raw)[position];
        if (argument.id != 0 && scigpu::scigpu_holds(argument.id)) {
            argument.kind = Kind::Gpu;
            argument.is_placed = argument.has_host_copy = true;
            continue;
        }
        auto* matrix = value->getAs<types::Sparse>();
        const size_t count = argument.entries = matrix->nonZeros();
        const Entries& listed = entries.emplace_back(Entries{fresh<int>(2 * count), fresh<double>(count), fresh<double>(matrix->isComplex() ? count : 0)});
        matrix->outputRowCol(listed.places.get());
        matrix->outputValues(listed.real.get(), listed.imag.get());
        argument.kind = Kind::Sparse;
        argument.elem = matrix->isComplex() ? Elem::C64 : Elem::F64;
        argument.dims = matrix->getDimsArray();
        argument.places = reinterpret_cast<const uint32_t*>(listed.places.get());
        argument.real = listed.real.get();
        argument.imag = listed.imag.get();
    }
}

void Arguments::add_index(Type* index, int references, int extent) {
    if (index->isColon()) {
        raw->emplace_back().kind = Kind::Identity;
    } else if (index->isImplicitList()) {
        auto* range = index->getAs<types::ImplicitList>();
        scigpu::Argument& argument = raw->emplace_back();
        argument.kind = Kind::Range;
        argument.numbers[0] = range_part(range->getStart(), extent);
        argument.numbers[1] = range_part(range->getStep(), extent);
        argument.numbers[2] = range_part(range->getEnd(), extent);
    } else if (is_dollar(index)) {
        types::Double last(extent);
        evaluated.push(index->getAs<types::Polynom>()->evaluate(&last));
        add(evaluated.list().back(), references);
    } else {
        add(index, references);
    }
}

scigpu::Status call_core(const Entry& entry, const Arguments& arguments, int outputs, Values& results, scigpu::Occasion occasion) {
    arguments.complete();
    const bool is_users_function = entry.role == scigpu::Role::Own && entry.name[0] != L'%';
    Collected collected(results, !arguments.has_users_value && !is_users_function);
    const scigpu::Sink sink{&collected, push_gpu, push_matrix, push_sparse, push_texts, push_records, note_copy,
                            note_output, note_warning, note_error};
    const scigpu::Settings settings{ConfigVariable::getIeee() != 2,
                                    ConfigVariable::getWarningMode() || ConfigVariable::getOldEmptyBehaviour(),
                                    ConfigVariable::getCurrentBaseGen() == 0};
    const auto status = scigpu::scigpu_call(entry.index, arguments.raw->data(), arguments.raw->size(),
                                            static_cast<size_t>(std::max(outputs, 0)), settings, occasion, &sink);
    if (is_users_function) placement::update();
    if (arguments.has_users_value && status == scigpu::Status::Done) {
        for (Type* large : arguments.large) placement::note_sent(large, large->getAs<types::GenericType>()->getSize());
    }
    for (size_t k = 0; k < collected.copies.size(); k++) {
        for (const auto& [position, regular] : arguments.keepable) {
            if (position == collected.copied[k]) residency::keep(regular, GpuValue::from(collected.copies[k]));
        }
    }
    if (!collected.printed.empty()) scilabForcedWriteW(collected.printed.c_str());
    for (const std::string& warning : collected.warnings) warn(warning);
    if (status == scigpu::Status::Failed) {
        const std::wstring who = entry.code.empty() ? entry.name : L"operation " + entry.name;
        fail(collected.named ? who + L": " + collected.error : collected.error);
    }
    return status;
}

Type* operate_on_device(const Entry& entry, std::initializer_list<Type*> operands, int references) {
    return guarded([&] {
        const bool is_users = std::any_of(operands.begin(), operands.end(), [](Type* each) { return GpuValue::from(each) && !GpuValue::from(each)->is_placed(); });
        const auto occasion = is_users ? scigpu::Occasion{} : placement::occasion(entry, operands);
        if (!occasion) return static_cast<Type*>(nullptr);
        Arguments arguments;
        for (Type* operand : operands) arguments.add(operand, references);
        Values result;
        return call_core(entry, arguments, 1, result, *occasion) == scigpu::Status::Done ? result.release_one() : nullptr;
    });
}

}  // namespace gateway
