// Operators. Left to itself, the interpreter would evaluate the right side of `&`, `|`, `&&` and `||` twice
// beside a GPU matrix, cut none of them short, and take a GPU member of a container as unequal to a regular one.

#include "stand_in.hpp"

#include <array>
#include <set>

#include "../containers.hpp"
#include "../host.hpp"
#include "../names.hpp"
#include "../placement.hpp"
#include "../value.hpp"
#include "scalars.hpp"
#include "sparse.hxx"
#include "types_and.hxx"
#include "types_or.hxx"

namespace gateway::hooks {
namespace {

using ast::OpExp;

// Factors that are both shorter than this have no product that is worth placing.
constexpr int LEAST_FACTOR_LEN = 64;

bool is_unary(OpExp::Oper oper) { return oper == OpExp::unaryMinus || oper == OpExp::unaryPlus; }

// The core's rows have the letters of Scilab's overloads.
const Entry& entry_of(OpExp::Oper oper) {
    static std::array<const Entry*, OpExp::unaryPlus + 1> known{};
    if (known.at(oper)) return *known[oper];
    const auto role = is_unary(oper) ? scigpu::Role::UnaryOperator : scigpu::Role::BinaryOperator;
    for (const Entry& entry : table()) {
        if (entry.role == role && entry.code == Overload::getNameFromOper(oper)) return *(known[oper] = &entry);
    }
    fail(L"scigpu: Internal error: the core lacks an operator.");
}

// The members of two containers are compared by the one on the left, and a regular one knows nothing of GPU
// matrices. So those on the right are fetched, unless no regular member has as many elements.
void make_comparable(Type* left, Given& right) {
    std::set<int> sizes;
    any_leaf(left, [&](Type* leaf) {
        if (leaf->isGenericType() && !GpuValue::from(leaf)) sizes.insert(leaf->getAs<types::GenericType>()->getSize());
        return false;
    });
    Values comparable;
    const auto fetch_if_needed = [&](Type* leaf, Values& replaced) {
        GpuValue* gpu = GpuValue::from(leaf);
        gpu && sizes.count(gpu->getSize()) ? fetch(L"comparison", {leaf}, replaced) : replaced.push(leaf);
    };
    map_leaves(L"comparison", right.value(), fetch_if_needed, comparable);
    right.set(comparable[0]);
}

// Holds one reference to an operand. It is much cheaper than a stand-in, which most operators turn out not to need.
struct Held {
    explicit Held(Type* operand) : value(operand) { value->IncreaseRef(); }
    Held(const Held&) = delete;
    ~Held() {
        if (value) release(value);
    }

    // Lets go of a value that a stand-in holds by now.
    void hand_over() { std::exchange(value, nullptr)->DecreaseRef(); }
    void expand() {
        Type* matrix = expanded(value);
        if (matrix != value) matrix->IncreaseRef(), release(std::exchange(value, matrix));
    }
    static void release(Type* held) { held->DecreaseRef(), held->killMe(); }

    Type* value;
};

// The core's result, or null. The caller holds each operand once.
Type* run_in_core(OpExp::Oper oper, Type* left, Type* right) {
    return is_unary(oper) ? operate_on_device(entry_of(oper), {right}, 1) : operate_on_device(entry_of(oper), {left, right}, 1);
}

// Tells whether an operand is a GPU value, or a regular matrix that is long enough to be placed.
bool concerns_core(Type* value, int least) {
    if (value->isDouble() || value->isBool() || value->isInt()) return static_cast<types::GenericType*>(value)->getSize() >= least;
    if (value->getType() == Type::ScilabSparse) return static_cast<types::Sparse*>(value)->nonZeros() >= static_cast<size_t>(least);
    return GpuValue::from(value) != nullptr;
}

template <class Node>
void run_in_scilab(const Node& node, ast::RunVisitor& interpreter, Given& left, Given& right) {
    left.step_in();
    right.step_in();
    run_plain(node, interpreter);
}

// Scilab gets regular operands, unless it will pass them to the user's own overload.
template <class Node>
void run_on_host(const Node& node, ast::RunVisitor& interpreter, Given& left, Given& right) {
    Type *a = left.value(), *b = right.value();
    const Entry& entry = entry_of(node.getOper());
    const bool compares = node.getOper() == OpExp::eq || node.getOper() == OpExp::ne;
    const bool has_gpu = GpuValue::from(a) || GpuValue::from(b);
    const bool compares_gpu = compares && is_container(a) && is_container(b) && holds_gpu_value(b);
    if ((!has_gpu && !compares_gpu) || is_for_users_overload(entry, a, b)) return run_in_scilab(node, interpreter, left, right);
    if (compares_gpu) {
        guarded([&] { make_comparable(a, right); });
        return run_in_scilab(node, interpreter, left, right);
    }
    Values result;
    {
        const HostCall host(L"operation " + entry.name, {a, b});
        left.set(host.fetched[0]);
        right.set(host.fetched[1]);
        run_in_scilab(node, interpreter, left, right);
        if (interpreter.getResult()) result.push(interpreter.getResult());
    }
    result.release();
}

// What `&&` or `||` gives if its left side has this value, or null if that depends on the right side.
Type* cut_short(OpExp::Oper oper, Type* value) {
    GpuValue* gpu = GpuValue::from(value);
    Values summary;
    if (gpu) guarded([&] {
        // Of a matrix that has elements, only whether they are all true matters.
        static const Entry& all_true = hook(L"and");
        const bool has_elements = gpu->form() == scigpu::Form::Dense && gpu->getSize() > 0 && !gpu->host_copy;
        if (!has_elements || call_core(all_true, Arguments({gpu}), 1, summary) != scigpu::Status::Done) fetch(L"condition", {gpu}, summary);
    });
    Type* regular = gpu ? summary[0] : value;
    return oper == OpExp::logicalShortCutAnd ? GenericShortcutAnd(regular) : GenericShortcutOr(regular);
}

Type* single_result(ast::RunVisitor& interpreter) { return interpreter.isSingleResult() ? interpreter.getResult() : nullptr; }

}  // namespace

void run_operator(const OpExp& node, ast::RunVisitor& interpreter) try {
    const Evaluated first = evaluated(child_of(node, 0), interpreter);
    if (!single_result(interpreter)) {
        Given left(child_of(node, 0), first);
        return left.step_in(), run_plain(node, interpreter);
    }
    Held a(interpreter.getResult());
    types::Double* const first_number = as_number(a.value);
    GpuValue* const gpu = first_number ? nullptr : GpuValue::from(a.value);
    const Setting<const ast::Exp*> waiting(placement::waiting_operator, gpu && !gpu->is_placed() ? &node : placement::waiting_operator);
    const Evaluated second = evaluated(child_of(node, 1), interpreter);
    if (!single_result(interpreter)) {
        Given right(child_of(node, 1), second), left(child_of(node, 0), a.value);
        return a.hand_over(), run_in_scilab(node, interpreter, left, right);
    }
    types::Double* const second_number = first_number ? as_number(interpreter.getResult()) : nullptr;
    if (Type* result = second_number ? operate_on_numbers(node.getOper(), first_number->get()[0], second_number) : nullptr) return interpreter.setResult(result);

    Held b(interpreter.getResult());
    interpreter.setResult(nullptr);
    // The product of two short vectors may be large.
    const int least = node.getOper() == OpExp::times && placement::is_active() ? std::min(placement::least_len(), LEAST_FACTOR_LEN) : placement::least_len();
    const bool is_for_core = gpu || concerns_core(b.value, least) || concerns_core(a.value, least);
    if (is_for_core) a.expand(), b.expand();
    if (Type* result = is_for_core ? run_in_core(node.getOper(), a.value, b.value) : nullptr) return interpreter.setResult(result);

    Given left(child_of(node, 0), a.value), right(child_of(node, 1), b.value);
    // Scilab deletes a temporary operand, or makes it the result.
    a.hand_over(), b.hand_over();
    is_for_core || is_container(right.value()) ? run_on_host(node, interpreter, left, right) : run_in_scilab(node, interpreter, left, right);
} catch (ast::InternalError& error) {
    interpreter.setResult(nullptr);
    error.SetErrorLocation(node.getLocation());
    throw;
}

void run_transpose(const ast::TransposeExp& node, ast::RunVisitor& interpreter) {
    static const Entry &adjoint = hook(L"a'"), &transpose = hook(L"a.'");
    const int least = placement::least_len();
    if (least == INT_MAX || is_regular_leaf(child_of(node, 0), least)) return run_plain(node, interpreter);
    Given operand(child_of(node, 0), interpreter);
    const bool may_place = operand.value() && !GpuValue::from(operand.value()) && concerns_core(operand.value(), least);
    const Entry& entry = node.getConjugate() == ast::TransposeExp::_Conjugate_ ? adjoint : transpose;
    if (Type* result = may_place ? operate_on_device(entry, {operand.value()}, 1) : nullptr) return interpreter.setResult(result);
    operand.step_in();
    run_plain(node, interpreter);
}

void run_logic(const ast::LogicalOpExp& node, ast::RunVisitor& interpreter) try {
    const OpExp::Oper oper = node.getOper();
    const bool cuts_short = oper == OpExp::logicalShortCutAnd || oper == OpExp::logicalShortCutOr;
    Given left(child_of(node, 0), interpreter);
    if (!left.value()) return left.step_in(), run_plain(node, interpreter);
    left.set(expanded(left.value()));
    if (Type* result = cuts_short ? cut_short(oper, left.value()) : nullptr) return interpreter.setResult(result);

    Given right(child_of(node, 1), interpreter);
    if (!right.value() || !(GpuValue::from(left.value()) || GpuValue::from(right.value()))) return run_in_scilab(node, interpreter, left, right);
    right.set(expanded(right.value()));
    // Scilab passes a mixture of integers and other types to an overload, and then takes no summary of the result.
    const bool is_mixed = (left.value()->getShortTypeStr() == L"i") != (right.value()->getShortTypeStr() == L"i");
    Type* result = cuts_short && is_mixed ? nullptr : run_in_core(oper, left.value(), right.value());
    if (!result) return run_on_host(node, interpreter, left, right);
    if (!cuts_short) return interpreter.setResult(result);
    const Values by_element({result});
    Type* whole = cut_short(oper, result);
    interpreter.setResult(whole ? whole : new types::Bool(oper == OpExp::logicalShortCutAnd));
} catch (ast::InternalError& error) {
    interpreter.setResult(nullptr);
    error.SetErrorLocation(node.getLocation());
    throw;
}

bool is_for_users_overload(const Entry& entry, Type* left, Type* right) {
    if (!left->isList() && !right->isList()) return false;
    // Scilab treats [] apart.
    const auto is_empty = [](Type* value) { return GpuValue::from(value) && GpuValue::from(value)->getSize() == 0; };
    return !is_empty(left) && !is_empty(right) && names::is_users_overload(L"%" + left->getShortTypeStr() + L"_" + entry.code + L"_" + right->getShortTypeStr());
}

}  // namespace gateway::hooks
