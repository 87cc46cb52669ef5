#include "dispatch.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "configvariable.hxx"
#include "context.hxx"
#include "deferred.hpp"
#include "host.hpp"
#include "indexing.hpp"
#include "internals.hpp"
#include "list.hxx"
#include "macro_file.hpp"
#include "string.hxx"
#include "value.hpp"

namespace gateway {
namespace {

using scigpu::Role;
using scigpu::Status;
using types::optional_list;
using types::typed_list;
using Type = types::InternalType;
using ReturnValue = types::Callable::ReturnValue;

// The short names of the types that may stand beside a GPU matrix in an operation.
constexpr const wchar_t* OPERAND_TYPES[] = {L"s", L"b", L"i", L"sp", L"spb", L"p", L"ip", L"c", L"r", L"lss"};

// The interpreter holds one reference to each argument of a call.
Status call_with(const Entry& entry, const typed_list& in, int outputs, Values& results) {
    Arguments arguments;
    for (Type* value : in) arguments.add(value, 1);
    return call_core(entry, arguments, outputs, results);
}

class Native final : public types::Function {
public:
    Native(const std::wstring& name, Body body) : body(std::move(body)) {
        setName(name);
        setModule(L"scigpu");
    }

    bool operator==(const Type& other) override { return this == &other; }

    ReturnValue call(typed_list& in, optional_list& named, int outputs, typed_list& out) override {
        return guarded([&] {
            if (!named.empty()) fail(getName() + L": Named arguments are not supported.");
            Values results;
            body(in, outputs, results);
            out = results.release();
            return OK;
        });
    }

private:
    Body body;
};

// A user's function as a solver sees it: its results are regular values.
class Callback final : public types::Callable {
public:
    explicit Callback(types::Callable* function) : held({function}), function(function) {
        setName(function->getName());
        setModule(function->getModule());
    }

    bool invoke(typed_list& in, optional_list& named, int outputs, typed_list& out, const ast::Exp& where) override {
        const bool done = function->invoke(in, named, outputs, out, where);
        fetch_results(out);
        return done;
    }
    ReturnValue call(typed_list& in, optional_list& named, int outputs, typed_list& out) override {
        const ReturnValue status = function->call(in, named, outputs, out);
        fetch_results(out);
        return status;
    }

    int getNbInputArgument() override { return function->getNbInputArgument(); }
    int getNbOutputArgument() override { return function->getNbOutputArgument(); }
    ScilabType getType() override { return ScilabFunction; }
    ScilabId getId() override { return IdFunction; }
    std::wstring getTypeStr() const override { return function->getTypeStr(); }
    std::wstring getShortTypeStr() const override { return function->getShortTypeStr(); }
    bool toString(std::wostringstream& out) override { return function->toString(out); }
    Type* clone() override { return new Callback(function); }

private:
    void fetch_results(typed_list& out) {
        if (std::none_of(out.begin(), out.end(), holds_gpu_value)) return;
        guarded([&] {
            Values fetched;
            fetch(getName(), Values(std::exchange(out, {})).list(), fetched);
            out = fetched.release();
        });
    }

    Values held;
    types::Callable* function;
};

// A solver takes a function alone, or first in a list.
Type* with_callback(Type* value) {
    if (value->isMacro() || value->isMacroFile()) return new Callback(value->getAs<types::Callable>());
    auto* list = value->getType() == Type::ScilabList ? value->getAs<types::List>() : nullptr;
    if (!list || list->getSize() == 0 || !list->get(0)->isCallable()) return value;
    return list->clone()->set(0, with_callback(list->get(0)));
}

// A user's overload for a typed list is part of the user's program, and gets the list as it is.
bool has_own_overload(Type* value, const std::wstring& name) {
    if (!value->isTList() && !value->isMList()) return false;
    Type* overload = symbol::Context::getInstance()->get(symbol::Symbol(L"%" + value->getShortTypeStr() + L"_" + name));
    return overload && overload->isMacro();
}

// From Scilab 2024 on, a library macro may declare its inputs' types, and then refuses a GPU matrix.
// Gives nothing if the macro fails, and leaves `lasterror` as it was.
template <class Macro>
std::optional<ReturnValue> attempt(Macro macro) {
    const std::wstring message = ConfigVariable::getLastErrorMessage(), function = ConfigVariable::getLastErrorFunction();
    const int number = ConfigVariable::getLastErrorNumber(), line = ConfigVariable::getLastErrorLine();
    try {
        return macro();
    } catch (const ast::InternalError&) {
        ConfigVariable::resetWhereError();
        ConfigVariable::resetError();
        ConfigVariable::setLastErrorMessage(message);
        ConfigVariable::setLastErrorFunction(function);
        ConfigVariable::setLastErrorNumber(number);
        ConfigVariable::setLastErrorLine(line);
        return {};
    }
}

// Decides how a call to one of Scilab's functions runs. `entry` is its row in the table, if any.
template <class Original>
ReturnValue dispatch(const std::wstring& name, const Entry* entry, typed_list& in, optional_list& named, int outputs,
                     typed_list& out, Original original) {
    const Role role = entry ? entry->role : Role::Replaces;
    if (!GpuValue::any_alive() && role != Role::CallsBack) return original(in, named, out);

    if (entry && named.empty() && std::any_of(in.begin(), in.end(), GpuValue::from)) {
        Values results;
        const Status status = guarded([&] { return call_with(*entry, in, outputs, results); });
        if (status == Status::RunUnchanged && role != Role::Replaces) return original(in, named, out);
        if (status == Status::RunUnchanged) {
            if (const auto done = attempt([&] { return original(in, named, out); })) return *done;
        }
        if (status == Status::RunMacro) {
            guarded([&] { invoke(toolbox_macro(name, L"%gpu_" + name.substr(name[0] == L'%')), in, outputs, results); });
        }
        if (status == Status::Done || status == Status::RunMacro) {
            out = results.release();
            return ReturnValue::OK;
        }
    } else if (role == Role::Query || (!in.empty() && has_own_overload(in[0], name))) {
        return original(in, named, out);
    }

    const auto is_gpu = [](const auto& argument) { return holds_gpu_value(argument.second); };
    const bool fetches = std::any_of(in.begin(), in.end(), holds_gpu_value) || std::any_of(named.begin(), named.end(), is_gpu);
    if (!fetches && role != Role::CallsBack) return original(in, named, out);

    // The results are held until the fetched arguments, which may be among them, are let go.
    const Borrowed borrowed(in);
    Values results;
    ReturnValue status;
    {
        Values regular;
        optional_list regular_named;
        guarded([&] {
            typed_list all = in;
            for (const auto& argument : named) all.push_back(argument.second);
            Values fetched;
            if (fetches) fetch_for_host(name, all, fetched);
            for (Type* value : fetches ? fetched.list() : all) {
                regular.push(role == Role::CallsBack ? with_callback(value) : value);
            }
            size_t next = in.size();
            for (const auto& argument : named) regular_named[argument.first] = regular[next++];
        });
        typed_list regular_in(regular.list().begin(), regular.list().begin() + static_cast<long>(in.size()));
        const auto started = std::chrono::steady_clock::now();
        status = original(regular_in, regular_named, out);
        for (Type* result : out) results.push(result);
        if (fetches) guarded([&] { note_host_time(name, started); });
    }
    out = results.release();
    return status;
}

class WrappedBuiltin : public types::Function {
public:
    WrappedBuiltin(types::Function* original, const Entry* entry)
        : Function(original->getName(), original->getFunc(), original->getDeps(), original->getModule()),
          original(original),
          entry(entry) {}

    ReturnValue call(typed_list& in, optional_list& named, int outputs, typed_list& out) override {
        return dispatch(getName(), entry, in, named, outputs, out,
                        [&](auto& values, auto& options, auto& results) { return original->call(values, options, outputs, results); });
    }

private:
    types::Function* original;
    const Entry* entry;
};

// Still a library macro to `type`, `macr2tree` and the rest.
class WrappedMacro : public types::MacroFile {
public:
    WrappedMacro(types::MacroFile* original, const Entry* entry)
        : MacroFile(original->getName(), original->getPath(), original->getModule()), entry(entry) {}

    ReturnValue call(typed_list& in, optional_list& named, int outputs, typed_list& out) override {
        return dispatch(getName(), entry, in, named, outputs, out,
                        [&](auto& values, auto& options, auto& results) { return MacroFile::call(values, options, outputs, results); });
    }

private:
    const Entry* entry;
};

template <class Wrapped>
class Constructor final : public Wrapped {
public:
    using Wrapped::Wrapped;

    bool invoke(typed_list& in, optional_list& named, int outputs, typed_list& out, const ast::Exp& where) override {
        Type* made = named.empty() && outputs <= 1 ? guarded([&] { return deferred::construct(this, in, where); }) : nullptr;
        if (!made) return Wrapped::invoke(in, named, outputs, out, where);
        out.push_back(made);
        return true;
    }
};

// A function that the core computes many times faster than Scilab even for regular matrices, if `is_worth` asking.
template <class Wrapped>
class Regular final : public Wrapped {
public:
    template <class Original>
    Regular(Original* original, const Entry* entry, bool (*is_worth)(Type*)) : Wrapped(original, entry), is_worth(is_worth) {}

    ReturnValue call(typed_list& in, optional_list& named, int outputs, typed_list& out) override {
        if (named.empty() && std::all_of(in.begin(), in.end(), is_worth)) {
            Values results;
            if (guarded([&] { return call_core(on_host, Arguments(in), outputs, results); }) == Status::Done) {
                out = results.release();
                return ReturnValue::OK;
            }
        }
        return Wrapped::call(in, named, outputs, out);
    }

private:
    bool (*is_worth)(Type*);
    const Entry& on_host = hook((L"regular " + this->getName()).c_str());
};

template <class Wrapped, class Original>
types::Callable* wrap(Original* original, const Entry* entry) {
    return deferred::is_constructor(original->getName()) ? new Constructor<Wrapped>(original, entry) : new Wrapped(original, entry);
}

void define_operator(const std::wstring& overload, const Entry& entry) {
    define(overload, [&entry](typed_list& in, int, Values& results) {
        if (call_with(entry, in, 1, results) == Status::Done) return;
        results.push(operate_on_host(entry, in));
    });
}

void insertion(typed_list& in, int, Values& results) {
    if (in.size() < 3) fail(L"insertion: Wrong number of input arguments: at least 3 expected.");
    results.push(insert_into(in.back(), typed_list(in.begin(), in.end() - 2), in[in.size() - 2], 1));
}

}  // namespace

void define(const std::wstring& name, Body body) {
    symbol::Context::getInstance()->addFunction(new Native(name, std::move(body)));
}

void define_table() {
    for (const Entry& entry : table()) {
        if (entry.role == Role::Own) {
            define(entry.name, [&entry](typed_list& in, int outputs, Values& results) { call_with(entry, in, outputs, results); });
        } else if (entry.role == Role::UnaryOperator) {
            define_operator(L"%gpu_" + entry.code, entry);
        } else if (entry.role == Role::BinaryOperator) {
            define_operator(L"%gpu_" + entry.code + L"_gpu", entry);
            for (const std::wstring other : OPERAND_TYPES) {
                define_operator(L"%gpu_" + entry.code + L"_" + other, entry);
                define_operator(L"%" + other + L"_" + entry.code + L"_gpu", entry);
            }
        }
    }
    for (const std::wstring other : OPERAND_TYPES) {
        define(L"%" + other + L"_i_gpu", insertion);
        define(L"%gpu_i_" + other, insertion);
    }
}

void wrap_scilab() {
    std::unordered_map<std::wstring, const Entry*> rows;
    for (const Entry& entry : table()) rows[entry.name] = &entry;
    replace_callables([&](types::Callable* original) -> types::Callable* {
        const auto row = rows.find(original->getName());
        const Entry* entry = row == rows.end() ? nullptr : row->second;
        // An overload of another type may well store a GPU matrix in it.
        if (entry ? entry->role == Role::Transparent : original->getName()[0] == L'%') return nullptr;
        const bool has_regular = rows.count(L"regular " + original->getName()) > 0;
        // The macros are those that make large grids of short vectors.
        const auto is_double = [](Type* value) { return value->isDouble(); };
        if (has_regular && original->isMacroFile()) return new Regular<WrappedMacro>(original->getAs<types::MacroFile>(), entry, is_double);
        if (has_regular) return new Regular<WrappedBuiltin>(original->getAs<types::Function>(), entry, is_worth_threads);
        if (original->isMacroFile()) return wrap<WrappedMacro>(original->getAs<types::MacroFile>(), entry);
        return wrap<WrappedBuiltin>(original->getAs<types::Function>(), entry);
    });
}

}  // namespace gateway
