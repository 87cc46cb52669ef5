#include "arguments.hpp"

#include <optional>
#include <set>

#include "../host.hpp"
#include "../names.hpp"
#include "../value.hpp"

namespace gateway::hooks {
namespace {

using Names = std::set<std::wstring>;

// These look at types and sizes alone, so a matrix whose elements were never written will do.
const Names BLIND_CHECKS = {
    L"mustBeA", L"mustBeNumeric", L"mustBeNumericOrLogical", L"mustBeNumericOrBoolean", L"mustBeNonsparse", L"mustBeSameType",
    L"mustBeNonempty", L"mustBeScalar", L"mustBeScalarOrEmpty", L"mustBeVector", L"mustBeRow", L"mustBeColumn", L"mustBeSquare",
    L"mustBeEqualDims", L"mustBeEqualDimsOrEmpty", L"mustBeEqualDimsOrScalar",
};

// The children of a declaration. Scilab 2024 does not install their header.
enum Part { NAME, SIZES, TYPE, CHECKS, DEFAULT_VALUE };

const ast::Exp* block_of([[maybe_unused]] types::Macro* macro) {
#if SCI_VERSION_MAJOR >= 2024
    for (const ast::Exp* statement : macro->getBody()->getExps()) {
        if (!statement->isCommentExp()) return statement->isArgumentsExp() ? statement : nullptr;
    }
#endif
    return nullptr;
}

std::wstring name_of(const ast::Exp& node) { return node.isSimpleVar() ? node.getAs<ast::SimpleVar>()->getSymbol().getName() : L""; }

void add_names(const ast::Exp& node, Names& names) {
    names.insert(name_of(node));
    for (const ast::Exp* child : node.getExps()) add_names(*child, names);
}

// The parameters whose elements the block reads, and those of which it asks only whether they are real.
struct Uses {
    explicit Uses(const ast::Exp& block) {
        for (const ast::Exp* declaration : block.getExps()) {
            if (declaration->isCommentExp()) continue;
            const ast::exps_t& parts = declaration->getExps();
            add_names(*parts[SIZES], read);
            for (const ast::Exp* check : parts[CHECKS]->getExps()) {
                const std::wstring name = name_of(check->isCallExp() ? *check->getExps()[0] : *check);
                if (!BLIND_CHECKS.count(name)) add_names(check->isCallExp() ? *check : *parts[NAME], name == L"mustBeReal" ? real : read);
            }
        }
    }

    Names read, real;
};

// Adds to a call the default values of the arguments that it lacks, until this goes. Scilab would compute
// them from the stand-ins below, and would check a GPU matrix among them as it is.
class Defaults {
public:
    Defaults(const Call& call, const ast::Exp& block) : count(call.in.size()), in(call.in) {
        std::vector<const ast::Exp*> declarations;
        std::copy_if(block.getExps().begin(), block.getExps().end(), std::back_inserter(declarations), [](auto* each) { return !each->isCommentExp(); });
        if (count >= declarations.size() || !call.named.empty()) return;
        const names::Scope scope;
        for (size_t k = 0; k < declarations.size(); k++) {
            const ast::exps_t& parts = declarations[k]->getExps();
            if (k >= count && !evaluate(*parts[DEFAULT_VALUE])) break;
            symbol::Context::getInstance()->put(symbol::Symbol(name_of(*parts[NAME])), k < count ? in[k] : values.list().back());
        }
        in.insert(in.end(), values.list().begin(), values.list().end());
    }
    ~Defaults() { in.erase(in.begin() + static_cast<long>(count), in.begin() + static_cast<long>(count + values.size())); }

    // How many arguments the call had.
    const size_t count;

private:
    bool evaluate(const ast::Exp& expression) {
        if (expression.isNilExp()) return false;
        const std::unique_ptr<ast::ConstVisitor> visitor(ConfigVariable::getDefaultVisitor());
        expression.accept(*visitor);
        Type* value = static_cast<ast::RunVisitor&>(*visitor).getResult();
        if (!value || !value->isAssignable()) return false;
        return values.push(value), true;
    }

    types::typed_list& in;
    Values values;
};

// One run of a macro whose GPU arguments are replaced by regular ones until its body begins.
class Attempt {
public:
    Attempt(const Call& call, size_t count, const Uses* uses) : call(call), count(count), given(call.in), outer(std::exchange(current, nullptr)) {
        size_t k = 0;
        for (symbol::Variable* parameter : *macro()->getInputs()) {
            const std::wstring name = parameter->getSymbol().getName();
            GpuValue* gpu = k < given.size() && name != L"varargin" ? GpuValue::from(given[k]) : nullptr;
            if (gpu) {
                const bool is_blank = uses && !uses->read.count(name) && !(uses->real.count(name) && !is_real(gpu)) && push_blank(gpu);
                if (!is_blank) stand_ins.push(HostCall(call.function->getName(), {gpu}).fetched[0]);
                replaced.push_back({k, parameter, is_blank});
            }
            k++;
        }
        for (k = 0; k < replaced.size(); k++) call.in[replaced[k].position] = stand_ins[k];
        current = this;
    }

    ~Attempt() {
        current = outer;
        std::copy(given.begin(), given.end(), call.in.begin());
    }

    // Gives the body its GPU matrices. One that the block has converted, transposed or expanded stays regular.
    static void enter(const ast::Exp& body) {
        auto* context = symbol::Context::getInstance();
        if (!current || &body != current->macro()->getBody() || context->getScopeLevel() != current->level + 1) return;
        Attempt& attempt = *std::exchange(current, nullptr);
        for (size_t k = 0; k < attempt.replaced.size(); k++) {
            const Replaced& each = attempt.replaced[k];
            const bool is_kept = each.parameter->get() == attempt.stand_ins[k];
            if (is_kept) context->put(each.parameter, attempt.given[each.position]);
            attempt.needs_elements |= !is_kept && each.is_blank;
        }
        if (attempt.needs_elements) throw ast::InternalAbort();
        context->put(symbol::Symbol(L"nargin"), new types::Double(static_cast<double>(attempt.count)));
    }

    bool needs_elements = false;

private:
    struct Replaced {
        size_t position;
        symbol::Variable* parameter;
        bool is_blank;
    };

    types::Macro* macro() const { return call.function->getAs<types::Macro>(); }

    static bool is_real(GpuValue* gpu) {
        Values answer;
        names::call(L"isreal", {gpu}, 1, answer);
        return answer[0]->isTrue();
    }

    bool push_blank(GpuValue* gpu) {
        if (gpu->form() != scigpu::Form::Dense || gpu->getSize() == 0) return false;
        stand_ins.push(new_real_matrix(gpu->elem(), gpu->getDims(), gpu->getDimsArray()));
        return true;
    }

    const Call& call;
    const size_t count;
    const types::typed_list given;
    const int level = symbol::Context::getInstance()->getScopeLevel();
    Values stand_ins;
    std::vector<Replaced> replaced;
    Attempt* const outer;
    static inline Attempt* current = nullptr;
};

// If the block turns out to convert a blank, the macro starts again with the real elements.
ReturnValue attempt_twice(const Call& call, size_t count, const Uses* uses) {
    if (Attempt attempt(call, count, uses); true) try {
        return call.proceed();
    } catch (const ast::InternalAbort&) {
        if (!attempt.needs_elements) throw;
    }
    const Attempt attempt(call, count, nullptr);
    return call.proceed();
}

}  // namespace

ReturnValue call_checked(const Call& call) {
    const ast::Exp* block = GpuValue::any_alive() ? block_of(call.function->getAs<types::Macro>()) : nullptr;
    if (!block) return call.proceed();

    // The results are held until the default values, which may be among them, are let go.
    Values results;
    ReturnValue status;
    {
        const Defaults defaults(call, *block);
        const bool has_gpu = std::any_of(call.in.begin(), call.in.end(), GpuValue::from);
        const auto uses = has_gpu ? std::optional<Uses>(*block) : std::nullopt;
        status = attempt_twice(call, defaults.count, uses ? &*uses : nullptr);
        for (Type* result : call.out) results.push(result);
    }
    results.release();
    return status;
}

void note_entry(const ast::Exp& body) { Attempt::enter(body); }

}  // namespace gateway::hooks
