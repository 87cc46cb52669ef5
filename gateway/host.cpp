#include "host.hpp"

#include "cell.hxx"
#include "configvariable.hxx"
#include "context.hxx"
#include "double.hxx"
#include "list.hxx"
#include "string.hxx"
#include "struct.hxx"
#include "value.hpp"

namespace gateway {
namespace {

using Type = types::InternalType;

// Keeps the recursion within a stack of 1 MB.
constexpr int MAX_NESTING = 1000;
constexpr int SEARCHED_MEMBERS = 100;
constexpr const wchar_t* TOO_DEEP = L": Containers may be nested at most 1000 deep.";

// Calls `visit(member, replace)` for each member of a container until it returns true.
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
            for (int k = 0; k < records->getSize(); k++) {
                types::SingleStruct* record = records->get(k);
                for (const auto& field : record->getFields()) {
                    if (visit(record->getData()[field.second], [&](Type* other) { record->set(field.first, other); })) return true;
                }
            }
            return false;
        }
        default:
            return false;
    }
}

// Calls `too_deep` instead of looking past the limit.
template <class TooDeep>
bool holds_gpu_value(Type* value, int depth, TooDeep too_deep) {
    if (GpuValue::from(value)) return true;
    if (depth > MAX_NESTING) return too_deep();
    return any_member(value, [&](Type* member, auto) { return holds_gpu_value(member, depth + 1, too_deep); });
}

bool may_hold(Type* value, const Type* sought, int& patience) {
    return value == sought || --patience < 0 || any_member(value, [&](Type* member, auto) { return may_hold(member, sought, patience); });
}

class Fetcher {
public:
    Fetcher(const std::wstring& caller, bool keeps_kernels) : entry(fetch_hook()), keeps_kernels(keeps_kernels) { entry.name = caller; }

    void push(Type* value, Values& fetched, int depth = 0) {
        GpuValue* gpu = GpuValue::from(value);
        if (gpu && keeps_kernels && gpu->getTypeStr() == L"gpukernel") {
            fetched.push(value);
        } else if (gpu) {
            elements += gpu->getSize();
            Arguments arguments;
            arguments.add(gpu, -1);
            call_core(entry, arguments, 1, fetched);
        } else if (!GpuValue::any_alive() || !holds_gpu_value(value, depth, [&]() -> bool { fail(entry.name + TOO_DEEP); })) {
            fetched.push(value);
        } else {
            Type* copy = value->clone();
            fetched.push(copy);
            any_member(copy, [&](Type* member, auto replace) {
                Values regular;
                push(member, regular, depth + 1);
                if (regular[0] != member) replace(regular[0]);
                return false;
            });
        }
    }

    double elements = 0;

private:
    static const Entry& fetch_hook() {
        static const Entry& entry = hook(L"fetch");
        return entry;
    }

    Entry entry;
    const bool keeps_kernels;
};

void tell(const Entry& entry, const std::wstring& name, double number) {
    Values facts({new types::String(name.c_str()), new types::Double(number)}), nothing;
    call_core(entry, Arguments(facts.list()), 0, nothing);
}

}  // namespace

bool holds_gpu_value(Type* value) { return GpuValue::any_alive() && holds_gpu_value(value, 0, [] { return false; }); }

bool may_hold(Type* value, const Type* sought) {
    int patience = SEARCHED_MEMBERS;
    return may_hold(value, sought, patience);
}

void fetch(const std::wstring& caller, const types::typed_list& values, Values& fetched) {
    Fetcher fetcher(caller, true);
    for (Type* value : values) fetcher.push(value, fetched);
}

void fetch_for_host(const std::wstring& name, const types::typed_list& values, Values& fetched) {
    static const Entry& host_call = hook(L"host call");
    Fetcher fetcher(name, false);
    for (Type* value : values) fetcher.push(value, fetched);
    tell(host_call, name, fetcher.elements);
}

void note_host_time(const std::wstring& name, std::chrono::steady_clock::time_point started) {
    static const Entry& host_time = hook(L"host time");
    tell(host_time, name, std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
}

void invoke(types::Callable* function, types::typed_list& arguments, int outputs, Values& results) {
    types::optional_list named;
    types::typed_list out;
    if (function->call(arguments, named, outputs, out) == types::Callable::Error) {
        throw ast::InternalError(ConfigVariable::getLastErrorMessage(), ConfigVariable::getLastErrorNumber(), Location());
    }
    for (Type* result : out) results.push(result);
}

types::Callable* toolbox_macro(const std::wstring& caller, const std::wstring& macro) {
    Type* function = symbol::Context::getInstance()->get(symbol::Symbol(macro));
    if (!function || !function->isCallable()) fail(caller + L": The toolbox's macros are not loaded.");
    return function->getAs<types::Callable>();
}

Type* run_on_host(const std::wstring& name, const wchar_t* macro, const types::typed_list& values) {
    types::Callable* function = toolbox_macro(name, macro);
    Values result;
    {
        Values fetched;
        fetch_for_host(name, values, fetched);
        const auto started = std::chrono::steady_clock::now();
        invoke(function, fetched.list(), 1, result);
        note_host_time(name, started);
    }
    return result.release_one();
}

Type* operate_on_host(const Entry& entry, const types::typed_list& operands) {
    const Borrowed borrowed(operands);
    Values arguments({new types::String(entry.name.c_str())});
    for (Type* operand : operands) arguments.push(operand);
    return run_on_host(L"operation " + entry.name, L"%gpu_evaluate", arguments.list());
}

}  // namespace gateway
