#include "internals.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "bool.hxx"
#include "cell.hxx"
#include "context.hxx"
#include "double.hxx"
#include "host.hpp"
#include "indexing.hpp"
#include "int.hxx"
#include "lasting.hpp"
#include "macro_file.hpp"
#include "os.hpp"
#include "string.hxx"
#include "struct.hxx"
#include "value.hpp"

namespace gateway {
namespace {

using types::typed_list;
using Type = types::InternalType;

// Calls `visit` on the slot of each scope in which a name has a value, innermost first.
// The interpreter offers only the top of that stack.
template <class Visit>
void for_each_scope(const std::wstring& name, Visit visit) {
    symbol::Variable* variable = symbol::Context::getInstance()->getOrCreate(symbol::Symbol(name));
    std::vector<symbol::ScopedVariable*> scopes;
    for (; !variable->empty(); variable->pop()) scopes.push_back(variable->top());
    std::for_each(scopes.rbegin(), scopes.rend(), [&](auto* scope) { variable->put(scope); });
    for (auto* scope : scopes) visit(*scope);
}

// The original keeps the references that it had, so it lives on for whoever still uses it.
void substitute(const std::wstring& name, Type* original, Type* replacement) {
    for_each_scope(name, [&](symbol::ScopedVariable& scope) {
        if (scope.m_pIT != original) return;
        scope.m_pIT = replacement;
        replacement->IncreaseRef();
    });
}

template <class Use>
auto with_regular_indices(typed_list* indices, Use use) {
    if (!GpuValue::any_alive() || std::none_of(indices->begin(), indices->end(), GpuValue::from)) return use(indices);
    Values fetched;
    typed_list regular = *indices;
    for (Type*& index : regular) {
        if (!GpuValue::from(index)) continue;
        // A single position is fetched as a size would be.
        const auto fetcher = GpuValue::from(index)->getSize() == 1 ? fetch : fetch_for_host;
        guarded([&] { fetcher(L"indexing a regular value", {index}, fetched); });
        index = fetched.list().back();
    }
    return use(&regular);
}

// Lists, ranges and the inner steps of an assignment such as `s(k).a = 1` check their indices here.
int (*check_indices)(Type*, typed_list*, typed_list*, int*, int*) = nullptr;

int check_regular_indices(Type* indexed, typed_list* indices, typed_list* checked, int* greatest, int* counts) {
    return with_regular_indices(indices, [&](typed_list* regular) {
        const int count = check_indices(indexed, regular, checked, greatest, counts);
        // The caller deletes each checked index that is not one of its own.
        for (size_t k = 0; k < checked->size(); k++) {
            if ((*checked)[k] == (*regular)[k] && (*regular)[k] != (*indices)[k]) (*checked)[k] = (*regular)[k]->clone();
        }
        return count;
    });
}

// The interpreter asks at every statement, and the system takes tens of microseconds to answer.
const char* function_at(void* address) {
    static std::unordered_map<void*, const char*> known;
    const auto [entry, is_new] = known.try_emplace(address, nullptr);
    if (is_new) entry->second = os::symbol_at(address);
    return entry->second;
}

// A pointer to a method that is not virtual holds an address, which is larger.
constexpr uintptr_t MAX_TABLE_BYTES = 4096;

// Rewrites a method's slot in the virtual table of the sample's class, if it is seen to hold a function
// with `name` in its mangled name. In the Itanium C++ ABI, a pointer to a virtual method holds the
// slot's offset plus one. ARM's variant keeps that flag in the other word.
template <class Class, class Method, class Function>
bool override_method(Class* sample, Method method, const char* name, Function* replacement, Function*& original) {
    uintptr_t offset;
    std::memcpy(&offset, &method, sizeof offset);
    if (offset >= MAX_TABLE_BYTES || static_cast<void*>(static_cast<Type*>(sample)) != sample) return false;
    auto* slot = *reinterpret_cast<Function***>(sample) + offset / sizeof replacement;
    if (!std::strstr(os::symbol_at(reinterpret_cast<void*>(*slot)), name) || !os::make_writable(slot)) return false;
    original = std::exchange(*slot, replacement);
    return true;
}

// One indexing method of one class. Scilab rejects an index of a type that it does not know, and has
// no overload for that. Without the hook, a GPU index stays an "Invalid index".
template <class Class, auto Method, class Result, class... Rest>
struct IndexHook {
    static inline Result* (*original)(Class*, typed_list*, Rest...) = nullptr;

    static Result* call(Class* self, typed_list* indices, Rest... rest) {
        if (Type* result = GpuValue::any_alive() ? by_core(self, *indices, rest...) : nullptr) return static_cast<Result*>(result);
        return with_regular_indices(indices, [&](typed_list* regular) { return original(self, regular, rest...); });
    }

    static Type* by_core(Class* self, const typed_list& indices, Rest... rest) {
        constexpr bool extracts = std::is_same_v<Result, Type>;
        return guarded([&] {
            Type* result = extracts || sizeof...(Rest) > 0 ? index_on_device(self, indices, rest...) : nullptr;
            return extracts && !result ? copy_part(self, indices) : result;
        });
    }

    static void install(Class* sample, const char* name) { override_method(sample, Method, name, call, original); }
};

types::Callable::ReturnValue (*call_macro)(types::Callable*, typed_list&, types::optional_list&, int, typed_list&) = nullptr;

types::Callable::ReturnValue call_watched_macro(types::Callable* macro, typed_list& in, types::optional_list& named, int outputs, typed_list& out) {
    const auto status = call_macro(macro, in, named, outputs, out);
    lasting::forget_results(out);
    return status;
}

// The C library takes fresh pages from the system for each block beyond this, and Scilab's work on a
// large temporary then takes less time than getting them one by one.
constexpr size_t UNPOOLED_BYTES = 32 << 20;

struct Allocation : types::ArrayOf<double> {
    static inline double* (*original)(types::Double*, int) = nullptr;

    static double* call(types::Double* self, int len) {
        double* elements = original(self, len);
        const size_t bytes = static_cast<size_t>(len) * sizeof(double);
        if (bytes >= UNPOOLED_BYTES && GpuValue::any_alive()) scigpu::scigpu_prefault(elements, bytes);
        return elements;
    }

    static void install() {
        types::Double sample(1, 1);
        override_method(&sample, &Allocation::allocData, "9allocDataE", call, original);
    }
};

template <class... Classes>
void hook_indexing() {
    using types::GenericType;
    constexpr auto extract = static_cast<Type* (GenericType::*)(typed_list*)>(&GenericType::extract);
    const auto hook_class = [&](auto* sample) {
        using Class = std::remove_pointer_t<decltype(sample)>;
        IndexHook<Class, extract, Type>::install(sample, "7extractE");
        IndexHook<Class, &GenericType::insert, GenericType, Type*>::install(sample, "6insertE");
        IndexHook<Class, &GenericType::insertNew, GenericType>::install(sample, "9insertNewE");
        IndexHook<Class, &GenericType::remove, GenericType>::install(sample, "6removeE");
        sample->killMe();
    };
    (hook_class(new Classes(1, 1)), ...);
}

}  // namespace

// With a user type on the left and a regular matrix on the right, that code copies into a result
// of size zero and crashes. It calls the overload at once only for a list.
bool is_concatenation(void* caller) {
    const char* function = function_at(caller);
    return std::strstr(function, "visitprivate") && std::strstr(function, "MatrixExp");
}

bool is_index_check(void* caller) { return std::strstr(function_at(caller), "checkIndexesArguments"); }

void replace_callables(const std::function<types::Callable*(types::Callable*)>& replacement) {
    auto* context = symbol::Context::getInstance();
    // A built-in function that a variable or a macro hides is listed under that one.
    std::list<std::wstring> names;
    context->getFunctionsName(names);
    context->getVarsName(names);
    context->getMacrosName(names);
    for (const std::wstring& name : names) {
        types::Callable* builtin = nullptr;
        for_each_scope(name, [&](symbol::ScopedVariable& scope) {
            if (scope.m_iLevel == SCOPE_GATEWAY && scope.m_pIT->isFunction()) builtin = scope.m_pIT->getAs<types::Callable>();
        });
        if (auto* wrapped = builtin ? replacement(builtin) : nullptr) substitute(name, builtin, wrapped);
    }

    std::list<std::wstring> libraries;
    context->getLibrariesList(libraries);
    for (const std::wstring& library_name : libraries) {
        Type* found = context->get(symbol::Symbol(library_name));
        auto* library = found && found->isLibrary() ? found->getAs<types::Library>() : nullptr;
        // A user's library is part of the user's program, and takes GPU matrices as they are.
        if (!library || library->getPath().rfind(L"SCI/modules/", 0) != 0) continue;
        std::list<std::wstring> macros;
        library->getMacrosName(macros);
        for (const std::wstring& name : macros) {
            types::MacroFile* original = library->get(name);
            if (auto* wrapped = replacement(original)) {
                library->add(name, wrapped->getAs<types::MacroFile>());
                // A macro that was called already is also cached as a variable.
                substitute(name, original, wrapped);
            }
        }
    }
}

void watch_results(types::Callable* sample) {
    if (lasting::results_report) return;
    lasting::results_report = override_method(sample, &types::Callable::call, "5Macro4callE", call_watched_macro, call_macro);
}

void prefault_large_matrices() { Allocation::install(); }

void accept_gpu_indices() {
    using namespace types;
    hook_indexing<Double, Bool, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, String, Cell, Struct>();
    os::redirect("_ZN5types21checkIndexesArgumentsEPNS_12InternalTypeEPSt6vectorIS1_SaIS1_EES5_PiS6_", check_regular_indices,
                 check_indices);
}

}  // namespace gateway
