#include "tree.hpp"

#include "names.hpp"

#include <unordered_set>

#include "host.hpp"
#include "library.hxx"

namespace gateway::names {
namespace {

// Scilab may call into the gateway after static objects are destroyed.
auto& modules = *new std::unordered_set<std::wstring>();
auto& library_macros = *new std::unordered_map<std::wstring, types::MacroFile*>();

symbol::Variable* variable(const std::wstring& name) { return symbol::Context::getInstance()->getOrCreate(symbol::Symbol(name)); }

void survey_library(types::Library* library) {
    std::list<std::wstring> macros;
    library->getMacrosName(macros);
    for (const std::wstring& name : macros) {
        types::MacroFile* macro = library_macros[name] = library->get(name);
        macro->IncreaseRef();
        modules.insert(macro->getModule());
    }
}

}  // namespace

void survey() {
    for (const std::wstring& module : ConfigVariable::getModuleList()) modules.insert(module);
    std::list<std::wstring> libraries;
    symbol::Context::getInstance()->getLibrariesList(libraries);
    // Of two macros with one name, the interpreter takes that of the library whose name comes last.
    libraries.sort();
    for (const std::wstring& name : libraries) {
        Type* found = symbol::Context::getInstance()->get(symbol::Symbol(name));
        auto* library = found && found->isLibrary() ? found->getAs<types::Library>() : nullptr;
        if (library && library->getPath().rfind(L"SCI/modules/", 0) == 0) survey_library(library);
    }
}

bool is_scilabs(types::Callable* function) { return modules.count(function->getModule()) > 0; }

types::Callable* own_function(symbol::Variable* name) {
    for (symbol::ScopedVariable* scope : scopes_of(name)) {
        if (scope->m_iLevel == SCOPE_GATEWAY && scope->m_pIT->isCallable()) return scope->m_pIT->getAs<types::Callable>();
    }
    const auto macro = library_macros.find(name->getSymbol().getName());
    return macro == library_macros.end() ? nullptr : macro->second;
}

types::Callable* own_function(const std::wstring& name) { return own_function(variable(name)); }

void call(const std::wstring& name, const types::typed_list& arguments, int outputs, Values& results) {
    Values held(arguments);
    types::Callable* function = own_function(name);
    if (!function) fail(L"scigpu: The function " + name + L" is missing.");
    invoke(function, held.list(), outputs, results);
}

bool is_users_overload(const std::wstring& name) {
    Type* overload = symbol::Context::getInstance()->get(symbol::Symbol(name));
    return overload && (overload->isMacro() || overload->isMacroFile()) && !is_scilabs(overload->getAs<types::Callable>());
}

std::vector<symbol::ScopedVariable*> scopes_of(symbol::Variable* name) {
    std::vector<symbol::ScopedVariable*> scopes;
    for (; !name->empty(); name->pop()) scopes.push_back(name->top());
    std::for_each(scopes.rbegin(), scopes.rend(), [&](auto* scope) { name->put(scope); });
    return scopes;
}

Scope::~Scope() {
    // At the recursion limit, Scilab's macros leave their scopes open.
    while (symbol::Context::getInstance()->getScopeLevel() > level) symbol::Context::getInstance()->scope_end();
}

}  // namespace gateway::names
