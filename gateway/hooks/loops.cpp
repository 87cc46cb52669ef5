// Loops. The core runs what rounds it can, and the rest are run here as Scilab runs them.

#include "stand_in.hpp"

#include <chrono>
#include <unordered_map>

#include "../dispatch.hpp"
#include "../leaks.hpp"
#include "../names.hpp"
#include "../placement.hpp"
#include "../serialiser.hpp"
#include "../workspace.hpp"
#include "double.hxx"

namespace gateway::hooks {
namespace {

constexpr size_t KEPT_SITES = 4096;
// One node is several sites to the core, which sees another tree for each.
enum Form : uint64_t { PLAIN, OVER_MATRIX, FEVAL_OF_ONE, FEVAL_OF_TWO, FORMS };

bool may_compile() {
    const bool is_users = !placement::is_in_library && !placement::is_in_stand_in && !names::Isolation::is_on();
    return (placement::is_on() || GpuValue::any_of_users()) && is_users && !workspace::is_running && ConfigVariable::getIeee() == 2 &&
           !ConfigVariable::isPrintInteractive() && !ConfigVariable::getEnableDebug();
}

scigpu::Text text_of(const std::string& text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }

// One entry into a loop. It counts the rounds that the core has left to the interpreter, from entry to entry.
class Visit {
public:
    Visit(const workspace::Loop& loop, uint64_t site, size_t count, double start = 0, double step = 0)
        : loop(loop), position{site, {}, 0, count, 0, start, step, false} {
        if (placement::thresholds.is_profiling) file = narrow(placement::running_line().first), resumed = Clock::now();
        const Waiting& known = sites[site];
        patience = known.patience;
        position.interpreted = known.interpreted;
    }

    ~Visit() {
        if (sites.size() > KEPT_SITES) sites.clear();
        const auto known = sites.find(position.site);
        if (known != sites.end()) known->second = {patience, position.interpreted};
        if (has_interpreted && resumed) scigpu::scigpu_note_interpreted(position.site, text_of(file), seconds + since_resumed());
    }

    // Tells whether the interpreter is to run so many rounds, and counts them if so.
    bool interprets(size_t rounds) {
        if (rounds > patience) return false;
        patience -= rounds;
        position.interpreted += rounds;
        return has_interpreted = true;
    }

    // Returns how many rounds the core has run, from this one on.
    size_t ask(size_t first) {
        if (resumed) seconds += since_resumed();
        position.first = first;
        position.file = text_of(file);
        position.prints = ConfigVariable::isPrintOutput();
        const scigpu::Progress progress = guarded([&] { return workspace::run(loop, position); });
        patience = progress.patience;
        position.interpreted = 0;
        if (resumed) resumed = Clock::now();
        return progress.rounds;
    }

private:
    using Clock = std::chrono::steady_clock;
    struct Waiting {
        size_t patience, interpreted;
    };

    double since_resumed() const { return std::chrono::duration<double>(Clock::now() - *resumed).count(); }

    static inline auto& sites = *new std::unordered_map<uint64_t, Waiting>();
    const workspace::Loop loop;
    scigpu::Position position;
    size_t patience;
    // These serve the profile alone.
    std::string file;
    std::optional<Clock::time_point> resumed;
    double seconds = 0;
    bool has_interpreted = false;
};

// Returns whether the loop goes on after this round.
bool run_round(const ast::Exp& loop, ast::RunVisitor& interpreter) {
    ast::Exp& body = *child_of(loop, 1);
    body.accept(interpreter);
    interpreter.setResult(nullptr);
    if (body.isBreak()) return body.resetBreak(), false;
    if (body.isContinue()) return body.resetContinue(), true;
    if (body.isReturn()) return const_cast<ast::Exp&>(loop).setReturn(), body.resetReturn(), false;
    return true;
}

// As in Scilab, a range's counter is one value that changes in place, until something else holds it.
void set_counter(symbol::Variable* counter, Values& held, double number) {
    if (held.size() > 0 && held[0]->getRef() > 2) held.shrink(0);
    if (held.size() == 0) held.push(new types::Double(number));
    if (held[0]->getRef() == 1) symbol::Context::getInstance()->put(counter, held[0]);
    held[0]->getAs<types::Double>()->get()[0] = number;
}

types::ImplicitList* as_range(Type* values) {
    auto* range = values && values->isImplicitList() ? values->getAs<types::ImplicitList>() : nullptr;
    return range && range->isComputable() && range->getStart()->isDouble() && range->getStep()->isDouble() && range->compute() ? range : nullptr;
}

// Returns a regular or GPU matrix of doubles that has elements and two dimensions, or else null.
types::GenericType* as_matrix(Type* value) {
    GpuValue* gpu = GpuValue::from(value);
    const bool is_dense = gpu ? gpu->form() == scigpu::Form::Dense && gpu->has_elements() && gpu->getShortTypeStr() == L"s" : value && value->isDouble();
    auto* matrix = is_dense ? value->getAs<types::GenericType>() : nullptr;
    return matrix && matrix->getDims() == 2 && matrix->getRows() > 0 ? matrix : nullptr;
}

// At the top of a test, Scilab makes `&` and `|` cut short.
void make_short_circuits(ast::Exp& test) {
    if (test.getType() != ast::Exp::LOGICALOPEXP) return;
    auto& logic = static_cast<ast::LogicalOpExp&>(test);
    for (ast::Exp* side : logic.getExps()) make_short_circuits(*side);
    if (logic.getOper() == ast::OpExp::logicalAnd) logic.setOper(ast::OpExp::logicalShortCutAnd);
    if (logic.getOper() == ast::OpExp::logicalOr) logic.setOper(ast::OpExp::logicalShortCutOr);
}

// These loops do what `feval` does for real results. `conj` takes only doubles, as `feval` does.
const ast::Exp* feval_loops[2];

// Returns the result if the core computes all of it.
Type* compile_feval(const types::typed_list& in, Values& result) {
    const bool has_two = in.size() == 3;
    types::GenericType *x = as_matrix(in[0]), *y = has_two ? as_matrix(in[1]) : x;
    if (!x || !y || x->isComplex() || y->isComplex() || !in.back()->isMacro()) return nullptr;
    const bool has_users = GpuValue::is_users(x) || GpuValue::is_users(y);
    if (!placement::is_on() && !has_users) return nullptr;

    const size_t count = static_cast<size_t>(y->getSize());
    const uint64_t site = serial_of(*in.back()->getAs<types::Macro>()->getBody()) * FORMS + (has_two ? FEVAL_OF_TWO : FEVAL_OF_ONE);
    Visit visit({*feval_loops[has_two], placement::running_line().second, nullptr, false}, site, count, 1, 1);
    if (visit.interprets(count)) return nullptr;
    const names::Scope scope;
    const auto bind = [](const wchar_t* name, Type* value) { symbol::Context::getInstance()->put(symbol::Symbol(name), value); };
    if (has_two) names::call(has_users ? L"gpuZeros" : L"zeros", {new types::Double(x->getSize()), new types::Double(y->getSize())}, 1, result);
    bind(L"%gpu_r", has_two ? result[0] : x);
    result.shrink(0);
    bind(L"%gpu_x", x), bind(L"%gpu_y", y), bind(L"%gpu_m", new types::Double(x->getSize()));
    bind(L"%gpu_f", in.back()), bind(L"%gpu_conj", names::own_function(L"conj"));
    for (size_t done = 0; done < count;) {
        done += visit.ask(done);
        if (done < count && visit.interprets(1)) return nullptr;
    }
    result.push(symbol::Context::getInstance()->get(symbol::Symbol(L"%gpu_r")));
    return result[0];
}

ReturnValue run_feval(const Call& call) {
    Values result;
    const bool has_form = call.named.empty() && call.outputs <= 1 && (call.in.size() == 2 || call.in.size() == 3);
    return has_form && may_compile() && compile_feval(call.in, result) ? call.give(result) : run_on_host(call);
}

}  // namespace

void run_for(const ast::ForExp& node, ast::RunVisitor& interpreter) {
    const leaks::Barrier barrier(leaks::Barrier::UNSET);
    if (!may_compile()) return run_plain(node, interpreter);
    Given values(child_of(node.getVardec(), 0), interpreter);
    types::ImplicitList* range = as_range(values.value());
    types::GenericType* matrix = as_matrix(values.value());
    const long long signed_count = range ? range->getSize() : matrix ? matrix->getCols() : 0;
    symbol::Variable* counter = node.getVardec().getAs<ast::VarDec>()->getStack();
    if (signed_count <= 0 || symbol::Context::getInstance()->isprotected(counter)) return values.step_in(), run_plain(node, interpreter);

    const auto count = static_cast<size_t>(signed_count);
    const double start = range ? range->getStart()->getAs<types::Double>()->get(0) : 0, step = range ? range->getStep()->getAs<types::Double>()->get(0) : 0;
    Visit visit({node, node.getLocation().first_line, matrix}, serial_of(node) * FORMS + (matrix ? OVER_MATRIX : PLAIN), count, start, step);
    if (visit.interprets(count)) return values.step_in(), run_plain(node, interpreter);
    Values held;
    for (size_t round = visit.ask(0); round < count;) {
        if (!visit.interprets(1)) {
            const size_t done = visit.ask(round);
            if (done > 0) round += done, held.shrink(0);
            continue;
        }
        if (range) set_counter(counter, held, start + static_cast<double>(round) * step);
        else symbol::Context::getInstance()->put(counter, matrix->getColumnValues(static_cast<int>(round)));
        round = run_round(node, interpreter) ? round + 1 : count;
    }
}

void run_while(const ast::WhileExp& node, ast::RunVisitor& interpreter) {
    if (!may_compile()) return run_plain(node, interpreter);
    ast::Exp& test = *child_of(node, 0);
    make_short_circuits(test);
    Visit visit({node, node.getLocation().first_line}, serial_of(node) * FORMS, INT64_MAX);
    for (size_t round = 0;; round++) {
        while (!visit.interprets(1)) round += visit.ask(round);
        test.accept(interpreter);
        const bool holds = interpreter.getResult() && interpreter.getResult()->isTrue();
        interpreter.clearResult();
        if (!holds || !run_round(node, interpreter)) return;
    }
}

void attach_feval() {
    const names::Isolation isolation;
    feval_loops[0] = &parse(L"for %gpu_i = [], %gpu_r(%gpu_i) = %gpu_conj(%gpu_f(%gpu_x(%gpu_i))); end");
    feval_loops[1] = &parse(L"for %gpu_j = [], for %gpu_i = 1:%gpu_m, %gpu_r(%gpu_i, %gpu_j) = %gpu_conj(%gpu_f(%gpu_x(%gpu_i), %gpu_y(%gpu_j))); end; end");
    intercept(L"feval", run_feval);
}

}  // namespace gateway::hooks
