#include "tree.hpp"

#include "storage.hpp"

#include <unistd.h>

#include <filesystem>
#include <map>

#include "containers.hpp"
#include "dispatch.hpp"
#include "host.hpp"
#include "marks.hpp"
#include "names.hpp"
#include "sparse.hxx"
#include "tlist.hxx"
#include "value.hpp"

namespace gateway::storage {
namespace {

using scigpu::Form;
using types::typed_list;

// What a saved value was. Files hold these numbers.
enum Mark : uint8_t { REGULAR = 0, MATRIX = 1, SINGLE_MATRIX = 2, IMAGE = 3, KERNEL = 4 };
// Scilab 2026 cannot read an empty sparse matrix in the files of 2024 and later. They get [], with this added to its mark.
constexpr uint8_t EMPTY_SPARSE = 8;

symbol::Context& context() { return *symbol::Context::getInstance(); }

Type* text(const std::wstring& string) { return new types::String(string.c_str()); }

// Empty unless the value is a single string.
std::wstring text_of(Type* value) { return value && value->getId() == Type::IdScalarString ? value->getAs<types::String>()->get(0) : L""; }

// All the strings that follow the file's name in a call.
std::vector<std::wstring> words_of(const typed_list& in) {
    std::vector<std::wstring> words;
    for (size_t k = 1; k < in.size(); k++) {
        auto* strings = in[k]->isString() ? in[k]->getAs<types::String>() : nullptr;
        if (strings) words.insert(words.end(), strings->get(), strings->get() + strings->getSize());
    }
    return words;
}

// A file that goes when this does, unless it was renamed.
struct Scratch {
    explicit Scratch(const std::wstring& beside) {
        static unsigned count = 0;
        name = beside.substr(0, beside.rfind(L'/') + 1) + L".scigpu-" + std::to_wstring(getpid()) + L"-" + std::to_wstring(count++) + L".sod";
        // A process with the same number may have been killed while it wrote one.
        unlink(narrow(name).c_str());
    }
    ~Scratch() { unlink(narrow(name).c_str()); }

    std::wstring name;
};

// Gives other values to some places, until it goes.
class Substitution {
public:
    using Set = std::function<void(Type*)>;

    ~Substitution() {
        for (size_t k = setters.size(); k-- > 0;) setters[k](originals[k]);
    }
    void add(Type* original, Set set, Type* value) {
        originals.push(original);
        setters.emplace_back(std::move(set))(value);
    }
    void add(Type** place, Type* value) {
        add(*place, [place](Type* other) { assign(*place, other); }, value);
    }

private:
    std::vector<Set> setters;
    Values originals;
};

Mark mark_of(GpuValue* value) {
    if (!value || value->is_placed()) return REGULAR;
    if (value->form() == Form::Kernel) return KERNEL;
    if (value->form() == Form::Image) return IMAGE;
    return value->elem() == scigpu::Elem::F32 || value->elem() == scigpu::Elem::C32 ? SINGLE_MATRIX : MATRIX;
}

// Pushes the GPU value that was saved as these values. If it cannot be made, they stay as they are.
void restore(Type* values, int mark, Values& restored) {
    if (mark & EMPTY_SPARSE) return restore(Values({new types::Sparse(0, 0)})[0], mark - EMPTY_SPARSE, restored);
    try {
        auto* recipe = mark == KERNEL && values->isString() ? values->getAs<types::String>() : nullptr;
        if (mark == MATRIX) return names::call(L"gpuArray", {values}, 1, restored);
        if (mark == SINGLE_MATRIX) return names::call(L"gpuArray", {values, text(L"single")}, 1, restored);
        if (mark == IMAGE) return names::call(L"gpuImage", {values}, 1, restored);
        if (recipe && recipe->getSize() == 3) return names::call(L"gpuKernel", {text(recipe->get(0)), text(recipe->get(1)), text(recipe->get(2))}, 1, restored);
        if (mark != REGULAR) warn("load: A GPU value was saved by a newer scigpu, and is loaded as a regular one.");
    } catch (const ast::InternalError& error) {
        if (ConfigVariable::isExecutionBreak()) throw;
        const std::string reason = narrow(error.GetErrorMessage());
        warn("load: A GPU value is loaded as a regular one. " + reason.substr(0, reason.find_last_not_of('\n') + 1));
        ConfigVariable::clearLastError();
    }
    restored.push(values);
}

// The variables of a call of `save` that hold GPU values.
std::map<std::wstring, Type*> gpu_variables(const typed_list& in, Substitution& in_functions) {
    std::list<std::wstring> names;
    for (const std::wstring& word : words_of(in)) names.push_back(word);
    if (in.size() == 1) context().getConsoleVarsName(names);

    // A value that an anonymous function has captured is saved as a regular one.
    const std::function<bool(Type*)> fetch_captures = [&](Type* leaf) {
        for (Type** place : captures(leaf)) {
            Values regular;
            fetch(L"save", {*place}, regular);
            in_functions.add(place, regular[0]);
            any_leaf(*place, fetch_captures);
        }
        return false;
    };
    std::map<std::wstring, Type*> variables;
    for (const std::wstring& name : names) {
        const symbol::Symbol symbol(name);
        if (in.size() == 1 && context().isprotected(symbol)) continue;
        Type* value = in.size() == 1 ? context().getAtLevel(symbol, SCOPE_CONSOLE) : context().get(symbol);
        if (value) any_leaf(value, fetch_captures);
        if (value && holds_gpu_value(value)) variables[name] = value;
    }
    return variables;
}

// Scilab's own `save` checks the arguments and writes the regular variables. Meanwhile the others are [].
void write_regular(const Call& call, const std::wstring& file, const std::map<std::wstring, Type*>& left_out) {
    const names::Scope scope;
    Substitution substitution;
    for (const auto& [name, value] : left_out) {
        symbol::Variable* variable = context().getOrCreate(symbol::Symbol(name));
        if (call.in.size() > 1) {
            context().put(variable, types::Double::Empty());
            continue;
        }
        // With no names, `save` looks past this scope.
        if (variable->getGlobalValue() == value) substitution.add(value, [variable](Type* other) { variable->setGlobalValue(other); }, types::Double::Empty());
        for (symbol::ScopedVariable* scoped : names::scopes_of(variable)) {
            if (scoped->m_pIT == value) substitution.add(&scoped->m_pIT, types::Double::Empty());
        }
    }
    Values arguments({text(file)}), nothing;
    for (size_t k = 1; k < call.in.size(); k++) arguments.push(call.in[k]);
    call.run(arguments.list(), call.outputs, nothing);
}

// Adds one variable to a file, so that the host never needs room for more than one.
void write_marked(const Call& call, const std::wstring& file, const std::wstring& name, Type* value) {
    marks::Marks marks;
    Values regular, nothing;
    const auto fetch_leaf = [&](Type* leaf, Values& replaced) {
        GpuValue* gpu = GpuValue::from(leaf);
        const bool is_unreadable = SCI_VERSION_MAJOR >= 2024 && gpu && gpu->form() == Form::Sparse && gpu->getSize() == 0;
        marks.push_back(static_cast<uint8_t>(mark_of(gpu) + (is_unreadable ? EMPTY_SPARSE : 0)));
        if (is_unreadable) return replaced.push(types::Double::Empty());
        marks.back() == KERNEL ? names::call(L"%gpu_recipe", {leaf}, 1, replaced) : fetch(L"save", {leaf}, replaced);
    };
    map_leaves(L"save", value, fetch_leaf, regular);
    {
        const names::Scope scope;
        context().put(symbol::Symbol(name), regular[0]);
        call.run(Values({text(file), text(L"-append"), text(name)}).list(), call.outputs, nothing);
    }
    const bool has_marks = std::any_of(marks.begin(), marks.end(), [](uint8_t mark) { return mark != REGULAR; });
    if (has_marks && !marks::write(narrow(file), narrow(name), marks)) fail(L"save: Unable to export variable '" + name + L"' in file '" + file + L"'.");
}

// Scilab's `save` deletes the file before it writes, and again if it fails. So a scratch file is written
// first, and then takes the file's place. With "-append", it only shows that the real thing will succeed.
ReturnValue save(const Call& call) {
    if (!GpuValue::any_alive() || call.in.empty() || text_of(call.in[0]).empty() || !call.named.empty()) return call.proceed();
    const std::wstring file = expanded_path(text_of(call.in[0]));
    std::error_code failure;
    if (std::filesystem::is_directory(narrow(file), failure)) return call.proceed();
    // Scilab would write into the current folder instead.
    if (!std::filesystem::is_directory(std::filesystem::absolute(narrow(file)).parent_path(), failure)) fail(L"save: Cannot open file " + file + L".");

    Substitution in_functions;
    const auto variables = gpu_variables(call.in, in_functions);
    const auto write = [&](const std::wstring& target) {
        for (const auto& [name, value] : variables) write_marked(call, target, name, value);
    };
    const auto words = words_of(call.in);
    const bool adds = std::count(words.begin(), words.end(), L"-append") > 0 && std::filesystem::exists(narrow(file), failure);
    const bool appends = adds && marks::is_writable(narrow(file));
    if (const Scratch scratch(file); true) try {
        // Scilab would start afresh a file that it cannot open, so it gets a copy.
        if (adds && !appends && !std::filesystem::copy_file(narrow(file), narrow(scratch.name), failure)) fail(L"save: Cannot open file " + file + L".");
        write_regular(call, scratch.name, variables);
        write(scratch.name);
        if (!appends) std::filesystem::rename(narrow(scratch.name), narrow(file), failure);
    } catch (const ast::InternalError& error) {
        std::wstring message = error.GetErrorMessage();
        if (const size_t place = message.find(scratch.name); place != message.npos) message.replace(place, scratch.name.size(), file);
        ConfigVariable::clearLastError();
        throw ast::InternalError(message);
    }
    if (failure) fail(L"save: Cannot open file " + file + L".");
    if (appends) {
        // No stand-in may take the place of what the file holds, since the fetch that follows can be interrupted.
        Values arguments({text(file), text(L"-append")}), nothing;
        for (const std::wstring& word : words) {
            if (word != L"-append" && !variables.count(word)) arguments.push(text(word));
        }
        call.run(arguments.list(), call.outputs, nothing);
        write(file);
    }
    return ReturnValue::OK;
}

void restore_variable(const std::wstring& name, const marks::Marks& marks) {
    Type* loaded = context().get(symbol::Symbol(name));
    if (!loaded) return;
    Values regular({loaded}), restored;
    size_t leaves = 0;
    any_leaf(regular[0], [&](Type*) { return leaves++, false; });
    // Another program has changed the variable, and left its marks.
    if (leaves != marks.size()) return;
    const uint8_t* mark = marks.data();
    map_leaves(L"load", regular[0], [&](Type* leaf, Values& replaced) { restore(leaf, *mark++, replaced); }, restored);
    context().put(symbol::Symbol(name), restored[0]);
}

ReturnValue load(const Call& call) {
    ReturnValue status;
    {
        const Setting loading(is_loading, true);
        status = call.proceed();
    }
    if (status != ReturnValue::OK) return status;
    Values results(std::exchange(call.out, {}));
    const auto wanted = words_of(call.in);
    for (const auto& [name, marks] : marks::read(narrow(expanded_path(text_of(call.in[0]))))) {
        if (wanted.empty() || std::count(wanted.begin(), wanted.end(), widen(name)) > 0) restore_variable(widen(name), marks);
    }
    return call.give(results);
}

// While this is set, values in formats 1 and 2 load as regular ones.
bool is_listing = false;

// The overload that `load` calls for a value in format 1 or 2.
void load_old_format(typed_list& in, int, Values& results) {
    auto* saved = in.size() == 1 && in[0]->isTList() ? in[0]->getAs<types::TList>() : nullptr;
    const auto field = [&](const wchar_t* name) { return saved && saved->exists(name) ? saved->getField(name) : nullptr; };
    if (!field(L"values")) fail(L"load: A saved GPU value is damaged.");
    const std::wstring kind = text_of(field(L"kind"));
    const Mark mark = kind == L"kernel" ? KERNEL : kind == L"image" ? IMAGE : text_of(field(L"precision")) == L"single" ? SINGLE_MATRIX : MATRIX;
    // The list holds the values until `load` deletes it, which it does before it takes hold of the result.
    Values copy({field(L"values")->clone()});
    restore(copy[0], is_listing ? REGULAR : mark, results);
}

// Scilab's listing stops at a value in format 1 or 2, and leaves its type 0. It then gets a regular copy of the file.
ReturnValue list_variables(const Call& call) {
    Values listing, nothing;
    call.run(call.in, 4, listing);
    auto* types = listing[1]->getAs<types::Double>();
    if (std::count(types->get(), types->get() + types->getSize(), 0.0) == 0) return call.proceed();

    const Scratch scratch(ConfigVariable::getTMPDIR() + L"/");
    Values copy({text(scratch.name)}), results;
    {
        const names::Scope scope;
        const Setting listing(is_listing, true);
        names::call(L"load", call.in, 1, nothing);
        std::list<std::pair<std::wstring, int>> loaded;
        context().getCurrentScope(loaded, false);
        typed_list arguments{copy[0]};
        for (const auto& variable : loaded) arguments.push_back(text(variable.first));
        names::call(L"save", arguments, 1, nothing);
    }
    call.run(copy.list(), call.outputs, results);
    return call.give(results);
}

}  // namespace

void attach() {
    for (const wchar_t* name : {L"save", L"hdf5_save"}) intercept(name, save);
    for (const wchar_t* name : {L"load", L"hdf5_load"}) intercept(name, load);
    for (const wchar_t* name : {L"listvarinfile", L"hdf5_listvar"}) intercept(name, list_variables);
    define(std::wstring(L"%") + OLD_RECORD_TYPE + L"_load", load_old_format);
}

}  // namespace gateway::storage
