#include "workspace.hpp"

#include "double.hxx"
#include "host.hpp"
#include "names.hpp"
#include "placement.hpp"
#include "residency.hpp"
#include "serialiser.hpp"
#include "string.hxx"
#include "struct.hxx"
#include "value.hpp"

// Scilab has a queue for the commands of menus and callbacks. Its versions ask about that in different ways.
extern "C" {
[[gnu::weak]] int StaticRunner_isInterruptibleCommand();
[[gnu::weak]] int StaticRunner_isRunnerAvailable();
[[gnu::weak]] int isEmptyCommandQueuePrioritary();
}

namespace gateway::workspace {
namespace {

using scigpu::Argument;
using scigpu::Holds;
using scigpu::Path;

// Scilab skips this many numbers of `rand` in one call.
constexpr uint32_t SKIPPED_AT_ONCE = 1 << 12;

struct Context {
    const Loop& loop;
    std::unique_ptr<Serialiser> tree;
    std::string text;
    std::vector<std::string> warnings;
    std::wstring error;
};

// Runs a callback, from which no exception may pass into Rust. A failure gives the core a result of zeros.
template <class Work>
auto answer(void* context, Work work) noexcept -> decltype(work(*static_cast<Context*>(context))) {
    try {
        return work(*static_cast<Context*>(context));
    } catch (...) {
        ConfigVariable::resetError();
        return decltype(work(*static_cast<Context*>(context)))();
    }
}

symbol::Context& scopes() { return *symbol::Context::getInstance(); }

symbol::Variable* variable_of(Path path) { return reinterpret_cast<symbol::Variable*>(path.handle); }

std::wstring field_of(Path path, size_t k) { return widen({reinterpret_cast<const char*>(path.fields[k].bytes), path.fields[k].len}); }

types::SingleStruct* as_record(Type* value) {
    return value && value->isStruct() && value->getAs<types::Struct>()->getSize() == 1 ? value->getAs<types::Struct>()->get(0) : nullptr;
}

Type* value_at(const Context& context, Path path) {
    symbol::Variable* variable = variable_of(path);
    Type* value = variable ? variable->get() : context.loop.matrix;
    // Looking a macro up in the libraries makes it a variable of this scope, which the loop might have noticed.
    if (!value && variable && (value = scopes().get(variable)) && variable->get() == value) scopes().remove(variable->getSymbol());
    for (size_t k = 0; k < path.len; k++) value = as_record(value) ? as_record(value)->get(field_of(path, k)) : nullptr;
    return value;
}

// Makes the structs along a path unshared, and returns the innermost.
types::SingleStruct* own_record(Path path) {
    types::SingleStruct* record = nullptr;
    for (size_t k = 0; k < path.len; k++) {
        Type* value = record ? record->get(field_of(path, k - 1)) : variable_of(path)->get();
        if (value->getRef() > 1 || as_record(value)->getRef() > 1) {
            value = value->clone();
            record ? record->set(field_of(path, k - 1), value) : scopes().put(variable_of(path), value);
        }
        record = as_record(value);
    }
    return record;
}

void assign(Path path, Type* value) {
    const Values held({value});
    types::SingleStruct* record = own_record(path);
    record ? record->set(field_of(path, path.len - 1), value) : scopes().put(variable_of(path), value);
}

const scigpu::SyntaxNode* tree(void* raw, const void* function, size_t* len) {
    return answer(raw, [&](Context& context) -> const scigpu::SyntaxNode* {
        Serialiser& listed = *(context.tree = std::make_unique<Serialiser>());
        if (function) listed.add_function(static_cast<types::Macro*>(const_cast<void*>(function)));
        else listed.add_loop(context.loop.tree, context.loop.line, context.loop.matrix != nullptr);
        *len = listed.nodes.size();
        return listed.nodes.data();
    });
}

void describe_value(Context& context, Type* value, scigpu::Variable& found) {
    const auto set_text = [&](const std::wstring& text) {
        context.text = narrow(text);
        found.value.kind = scigpu::Kind::Text;
        found.value.text = {reinterpret_cast<const uint8_t*>(context.text.data()), context.text.size()};
    };
    found.holds = Holds::Value;
    if (GpuValue* gpu = GpuValue::from(value)) {
        if (gpu->form() != scigpu::Form::Dense || !(gpu->host_copy || gpu->has_elements())) return;
        if (gpu->host_copy) found.value = describe_matrix(gpu->host_copy);
        else found.value.kind = scigpu::Kind::Gpu;
        found.value.id = gpu->id();
        found.is_explicit = !gpu->is_placed();
        found.is_changed = gpu->is_changed;
    } else if (value->isString() && value->getAs<types::String>()->isScalar()) {
        set_text(value->getAs<types::String>()->get(0));
    } else if (as_record(value)) {
        found.holds = Holds::Struct;
    } else if (value->isCallable() && names::is_scilabs(value->getAs<types::Callable>())) {
        found.holds = Holds::Builtin;
        set_text(value->getAs<types::Callable>()->getName());
    } else if (value->isMacro() || value->isMacroFile()) {
        types::Macro* function = value->isMacro() ? value->getAs<types::Macro>() : value->getAs<types::MacroFile>()->getMacro();
        if (!function) return;
        found.holds = Holds::Function;
        found.function = function;
        found.serial = serial_of(*function->getBody());
    } else {
        found.value = describe_matrix(value);
    }
}

scigpu::Variable find(void* raw, Path path) {
    scigpu::Variable found{};
    found.holds = Holds::Other;
    answer(raw, [&](Context& context) {
        if (symbol::Variable* variable = variable_of(path)) {
            found.is_local = scopes().getCurrentLevel(variable) != nullptr;
            found.is_global = variable->isGlobal() && variable->isGlobalVisible(scopes().getScopeLevel());
            found.is_protected = scopes().isprotected(variable);
        }
        Type* value = value_at(context, path);
        if (value) describe_value(context, value, found);
        else if (path.len == 0) found.holds = Holds::Undefined;
    });
    return found;
}

void fetch(void* raw, Path path) {
    answer(raw, [&](Context& context) {
        if (GpuValue* gpu = GpuValue::from(value_at(context, path))) host_copy_of(L"loop", gpu);
    });
}

void send(void* raw, Path path) {
    answer(raw, [&](Context& context) {
        static const Entry& sending = hook(L"send");
        Arguments arguments;
        arguments.add(value_at(context, path), 0);
        Values nothing;
        call_core(sending, arguments, 0, nothing);
    });
}

Argument own(void* raw, Path path) {
    return answer(raw, [&](Context& context) {
        own_record(path);
        Type* value = value_at(context, path);
        GpuValue* gpu = GpuValue::from(value);
        if (gpu) value = host_copy_of(L"loop", gpu);
        if (gpu && !gpu->is_placed()) {
            if (gpu->getRef() > 1) assign(path, gpu = gpu->clone());
            residency::change_on_host(gpu, [](Type* matrix) { return matrix->getRef() > 1 ? matrix->clone() : matrix; });
            return describe_matrix(gpu->host_copy);
        }
        if (gpu) assign(path, value);
        if (value->getRef() > 1) assign(path, value = value->clone());
        return describe_matrix(value);
    });
}

Argument assign_regular(void* raw, Path path, scigpu::Elem elem, size_t rank, const int* dims) {
    return answer(raw, [&](Context&) {
        const bool is_complex = elem == scigpu::Elem::C64;
        Type* made = is_complex ? new types::Double(static_cast<int>(rank), dims, true) : new_real_matrix(elem, static_cast<int>(rank), dims);
        assign(path, made);
        return describe_matrix(made);
    });
}

bool assign_gpu(void* raw, Path path, uint64_t id, scigpu::Elem elem, size_t rank, const int* dims, size_t bytes, bool is_explicit) {
    return answer(raw, [&](Context&) {
        assign(path, new GpuValue({id, scigpu::Form::Dense, elem, bytes}, !is_explicit, static_cast<int>(rank), dims));
        return true;
    });
}

// Calls `rand`, and returns its first number if it gives any.
double call_rand(const types::typed_list& arguments) {
    Values results;
    names::call(L"rand", arguments, 1, results);
    return results.size() > 0 && results[0]->isDouble() ? results[0]->getAs<types::Double>()->get(0) : 0;
}

Type* text(const wchar_t* text) { return new types::String(text); }

Type* number(double number) { return new types::Double(number); }

// A normal number that leaves the seed as it was is one that Scilab held.
bool probe_rand(void* raw, scigpu::Generator* generator) {
    return answer(raw, [&](Context& context) {
        if (!context.loop.may_draw) return false;
        const auto seed = [] { return static_cast<uint32_t>(call_rand({text(L"seed")})); };
        Values law;
        names::call(L"rand", {text(L"info")}, 1, law);
        generator->is_normal = law[0]->getAs<types::String>()->get(0)[0] == L'n';
        generator->seed = seed();
        call_rand({text(L"normal")});
        generator->held = call_rand({});
        generator->has_held = seed() == generator->seed;
        if (generator->has_held) call_rand({});
        const uint32_t while_holding = seed();
        call_rand({number(1), number(1)});
        generator->is_reseeded = seed() != while_holding;
        call_rand({law[0]});
        return true;
    });
}

void replay_rand(void* raw, scigpu::Replay replay) {
    answer(raw, [&](Context&) {
        const Setting on_host(placement::is_in_library, true);
        call_rand({text(L"seed"), number(replay.first_seed)});
        if (replay.draws_normal) call_rand({number(1), number(1), text(L"normal")});
        for (uint32_t left = replay.uniform_draws, now; left > 0; left -= now) {
            call_rand({number(1), number(now = std::min(left, SKIPPED_AT_ONCE)), text(L"uniform")});
        }
        if (replay.sets_seed) call_rand({text(L"seed"), number(replay.last_seed)});
    });
}

bool must_yield() {
    const bool has_command = isEmptyCommandQueuePrioritary ? !isEmptyCommandQueuePrioritary() : StaticRunner_isRunnerAvailable && StaticRunner_isRunnerAvailable();
    return ConfigVariable::isExecutionBreak() || (has_command && StaticRunner_isInterruptibleCommand && StaticRunner_isInterruptibleCommand());
}

void note_warning(void* raw, scigpu::Text text) {
    answer(raw, [&](Context& context) { context.warnings.emplace_back(reinterpret_cast<const char*>(text.bytes), text.len); });
}

void note_error(void* raw, scigpu::Text text) {
    answer(raw, [&](Context& context) { context.error = widen({reinterpret_cast<const char*>(text.bytes), text.len}); });
}

}  // namespace

scigpu::Progress run(const Loop& loop, const scigpu::Position& position) {
    Context context{loop, {}, {}, {}, {}};
    const Setting in_core(is_running, true);
    // The numbers that `rand` gives here are to be regular, whatever expression is running.
    const Setting<const ast::Exp*> running(placement::running_node, nullptr);
    const scigpu::Interpreter interpreter{&context,   tree,       find,        fetch,      send,         own,       assign_regular,
                                          assign_gpu, probe_rand, replay_rand, must_yield, note_warning, note_error};
    const scigpu::Progress progress = scigpu::scigpu_run_loop(&position, &interpreter);
    for (const std::string& warning : context.warnings) warn(warning);
    if (!context.error.empty()) fail(L"scigpu: " + context.error);
    return progress;
}

}  // namespace gateway::workspace
