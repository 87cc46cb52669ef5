// A GPU matrix as an index into a regular value, or as the bound of a range. Scilab has no overload for the
// first, and frees memory twice when it refuses one in an assignment such as `s(k).a = 1`.

#include "stand_in.hpp"

#include <cmath>
#include <forward_list>

#include "../containers.hpp"
#include "../host.hpp"
#include "../indexing.hpp"
#include "../placement.hpp"
#include "../syntax.hpp"
#include "../value.hpp"
#include "patch.hpp"

namespace gateway::hooks {
namespace {

using types::GenericType;
using types::typed_list;

// A single position is fetched as a size would be. More count as a host call.
void push_regular(Type* index, Values& regular) {
    constexpr const wchar_t* NAME = L"indexing a regular value";
    GpuValue* gpu = GpuValue::from(index);
    if (!gpu) return regular.push(index);
    gpu->getSize() == 1 ? guarded([&] { fetch(NAME, {gpu}, regular); }) : regular.push(HostCall(NAME, {gpu}).fetched[0]);
}

// Stands in for an index, and fetches it if it is on the device.
class RegularIndex final : public StandIn {
public:
    explicit RegularIndex(ast::Exp*& place) : StandIn(place) { step_in(); }

private:
    void run(ast::RunVisitor& interpreter) override {
        child->accept(interpreter);
        if (!GpuValue::any_alive() || !interpreter.getResult()) return;
        Values given, regular;
        for (int k = 0; k < interpreter.getResultSize(); k++) given.push(interpreter.getResult(k));
        interpreter.setResult(nullptr);
        for (Type* index : given.list()) push_regular(index, regular);
        given.shrink(0);
        interpreter.setResult(regular.release());
    }
};

// The latest comes first, and so steps out first.
using RegularIndices = std::forward_list<RegularIndex>;

void add_indices(const ast::Exp& call, RegularIndices& indices) {
    for (size_t k = 1; k < call.getExps().size(); k++) {
        if (!call.getExps()[k]->isConstExp()) indices.emplace_front(child_of(call, k));
    }
}

// The last index in brackets may pick from a matrix, whose class has hooks of its own. All others pick from containers.
void add_container_indices(const ast::Exp& target, bool is_last, RegularIndices& indices) {
    if (target.getType() == ast::Exp::ASSIGNLISTEXP) {
        for (const ast::Exp* each : target.getExps()) add_container_indices(*each, true, indices);
    } else if (target.isCallExp() || target.isFieldExp()) {
        if (target.isCallExp() && (!is_last || target.isCellCallExp())) add_indices(target, indices);
        add_container_indices(*target.getExps()[0], false, indices);
    }
}

template <class Use>
auto with_regular_indices(typed_list& indices, Use use) {
    if (!GpuValue::any_alive() || std::none_of(indices.begin(), indices.end(), GpuValue::from)) return use(indices);
    // Scilab deletes each index that nothing holds once it has used it.
    const Borrowed borrowed(indices);
    Values regular;
    for (Type* index : indices) push_regular(index, regular);
    return use(regular.list());
}

bool is_numeric(Type* value) { return value->isDouble() || value->isBool() || value->isInt(); }

// The hooks on the indexing methods of one class.
template <Type::ScilabType>
struct Indexing {
    static inline bool (*scilabs_invoke)(GenericType*, typed_list&, types::optional_list&, int, typed_list&, const ast::Exp&);
    static inline GenericType* (*scilabs_insert)(GenericType*, typed_list*, Type*);
    static inline GenericType* (*scilabs_insert_new)(GenericType*, typed_list*);
    static inline GenericType* (*scilabs_remove)(GenericType*, typed_list*);

    static bool invoke(GenericType* self, typed_list& indices, types::optional_list& named, int outputs, typed_list& out, const ast::Exp& where) {
        note(Hook::Indexing);
        const auto is_number = [](Type* index) { return index->getId() == Type::IdScalarDouble; };
        if (!placement::is_active() || std::all_of(indices.begin(), indices.end(), is_number)) return scilabs_invoke(self, indices, named, outputs, out, where);
        // Scilab's own code also indexes, and can use only a regular result.
        const bool is_programs = placement::running_node == &where || std::any_of(indices.begin(), indices.end(), GpuValue::from);
        if (Type* part = is_programs && is_numeric(self) ? guarded([&] { return index_on_device(self, indices); }) : nullptr) return out.push_back(part), true;
        // An overload may give back its index.
        Values results;
        const bool is_done = with_regular_indices(indices, [&](typed_list& regular) {
            const bool is_done = scilabs_invoke(self, regular, named, outputs, out, where);
            for (Type* result : out) results.push(result);
            return is_done;
        });
        return results.release(), is_done;
    }

    static GenericType* insert(GenericType* self, typed_list* indices, Type* value) {
        Type* result = GpuValue::any_alive() && is_numeric(self) ? guarded([&] { return index_on_device(self, *indices, value); }) : nullptr;
        if (result) return static_cast<GenericType*>(result);
        return with_regular_indices(*indices, [&](typed_list& regular) { return scilabs_insert(self, &regular, value); });
    }

    static GenericType* insert_new(GenericType* self, typed_list* indices) {
        return with_regular_indices(*indices, [&](typed_list& regular) { return scilabs_insert_new(self, &regular); });
    }

    static GenericType* remove(GenericType* self, typed_list* indices) {
        return with_regular_indices(*indices, [&](typed_list& regular) { return scilabs_remove(self, &regular); });
    }

    static void hook(Type* sample) {
        patch(sample, &Type::invoke, invoke, &scilabs_invoke);
        if (!sample->isGenericType()) return;
        patch(sample, &GenericType::insert, insert, &scilabs_insert);
        patch(sample, &GenericType::insertNew, insert_new, &scilabs_insert_new);
        patch(sample, &GenericType::remove, remove, &scilabs_remove);
    }
};

template <Type::ScilabType... Types>
void hook_one_of(Type* sample) {
    ((sample->getType() == Types ? Indexing<Types>::hook(sample) : void()), ...);
}

bool is_empty_on_device(Type* value) { return GpuValue::from(value) && GpuValue::from(value)->form() == scigpu::Form::Dense && GpuValue::from(value)->getSize() == 0; }

// Runs `x(i, ...) = value`. If x is a GPU matrix, that spares Scilab's search for an overload, and an error
// gets the statement's line. Beside a cell or a struct, an empty GPU matrix acts as [] does.
void run_insertion(const ast::AssignExp& node, symbol::Variable* variable, ast::RunVisitor& interpreter) {
    auto* context = symbol::Context::getInstance();
    const ast::Exp& call = node.getLeftExp();
    Given value(child_of(node, 1), interpreter);
    std::forward_list<Given> given;
    typed_list indices;
    for (size_t k = 1; value.value() && k < call.getExps().size(); k++) indices.push_back(given.emplace_front(child_of(call, k), interpreter).value());

    Type* target = context->getCurrentLevel(variable);
    const bool is_matrix = value.value() && (GpuValue::from(value.value()) || is_numeric(value.value()));
    const auto is_position = [](Type* index) { return index && !index->isList() && !index->isString(); };
    if (GpuValue::from(target) && is_matrix && !indices.empty() && std::all_of(indices.begin(), indices.end(), is_position) && !node.isVerbose()) {
        const Values held({target, value.value()});
        Type* result = located(node.getLocation(), [&] { return insert_into(target, indices, value.value(), 1); });
        if (result != target) context->put(variable, result);
        return;
    }
    if (target && (target->isCell() || target->isStruct()) && is_empty_on_device(value.value()) && !indices.empty() && is_position(indices[0])) value.set(types::Double::Empty());
    if (is_empty_on_device(target) && value.value() && is_container(value.value())) context->put(variable, types::Double::Empty());
    value.step_in();
    for (Given& index : given) index.step_in();
    run_plain(node, interpreter);
}

// The variable, if the statement is one for `run_insertion`.
symbol::Variable* insertion_target(const ast::AssignExp& node) {
    ast::Exp& left = node.getLeftExp();
    if (!GpuValue::any_alive() || left.getType() != ast::Exp::CALLEXP || !left.getExps()[0]->isSimpleVar()) return nullptr;
    symbol::Variable* variable = left.getExps()[0]->getAs<ast::SimpleVar>()->getStack();
    Type* target = variable->get();
    if (!target || !(GpuValue::from(target) || target->isCell() || target->isStruct())) return nullptr;
    return node.getRightVal() || node.getRightExp().isReturnExp() || symbol::Context::getInstance()->isprotected(variable) ? nullptr : variable;
}

// Scilab counts a range's elements one by one, which takes longer than the device does over them.
// So it is made to count only the last few of a long range of whole numbers.
struct LongRange : types::ImplicitList {
    static constexpr double MIN_LEN = 200;

    // Null unless the range is such a one.
    static ImplicitList* make(Type* first, Type* step, Type* last) {
        const auto whole = [](Type* part) {
            const double number = part && part->getId() == IdScalarDouble ? part->getAs<types::Double>()->get(0) : NAN;
            return number == std::floor(number) && std::abs(number) < INT32_MAX / 2 ? number : NAN;
        };
        const double skipped = std::floor((whole(last) - whole(first)) / whole(step)) - 1;
        if (!(skipped >= MIN_LEN && whole(step) != 0)) return nullptr;
        auto* range = new ImplicitList(first, step, last);
        types::Double later(whole(first) + skipped * whole(step));
        range->*&LongRange::m_poStart = &later;
        range->compute();
        range->*&LongRange::m_poStart = range->*&LongRange::m_pDblStart = first->getAs<types::Double>();
        range->*&LongRange::m_iSize += static_cast<int>(skipped);
        return range;
    }
};

// Returns a range as a placed matrix, if it is long and the core places it.
Type* place_range(const ast::ListExp& node, Given (&parts)[3]) {
    static const Entry& range = hook(L"range");
    const auto number = [](const Given& part) { return part.value() && part.value()->getId() == Type::IdScalarDouble ? part.value()->getAs<types::Double>()->get(0) : NAN; };
    const double len = (number(parts[2]) - number(parts[0])) / number(parts[1]) + 1;
    if (!(len >= placement::least_len()) || !syntax::is_expanded(node)) return nullptr;
    const types::typed_list ends{parts[0].value(), parts[1].value(), parts[2].value()};
    const auto occasion = placement::occasion(range, ends, len);
    Values made;
    return occasion && guarded([&] { return call_core(range, Arguments(ends), 1, made, *occasion); }) == scigpu::Status::Done ? made.release_one() : nullptr;
}

// Tells whether an assignment is to a part of a value that belongs to another module, such as a block of Xcos.
bool is_into_foreign_value(ast::Exp* target) {
    while (target->isCallExp() || target->isFieldExp()) target = target->getExps()[0];
    Type* value = target->isSimpleVar() ? target->getAs<ast::SimpleVar>()->getStack()->get() : nullptr;
    return value && value->isUserType();
}

}  // namespace

void run_range(const ast::ListExp& node, ast::RunVisitor& interpreter) {
    if (!placement::is_active() && has_regular_leaves(&node)) return run_plain(node, interpreter);
    Given parts[] = {{child_of(node, 0), interpreter}, {child_of(node, 1), interpreter}, {child_of(node, 2), interpreter}};
    if (placement::is_active()) {
        for (Given& part : parts) {
            Values regular;
            if (GpuValue::from(part.first())) push_regular(part.first(), regular), part.set(regular[0]);
        }
        if (Type* range = place_range(node, parts)) return interpreter.setResult(range);
        if (Type* range = LongRange::make(parts[0].value(), parts[1].value(), parts[2].value())) return interpreter.setResult(range);
    }
    for (Given& part : parts) part.step_in();
    run_plain(node, interpreter);
}

void run_cell_index(const ast::CellCallExp& node, ast::RunVisitor& interpreter) {
    RegularIndices indices;
    add_indices(node, indices);
    run_plain(node, interpreter);
}

void run_assignment(const ast::AssignExp& node, ast::RunVisitor& interpreter) {
    if (node.getLeftExp().isSimpleVar()) return run_plain(node, interpreter);
    if (symbol::Variable* variable = insertion_target(node)) return run_insertion(node, variable, interpreter);
    RegularIndices indices;
    add_container_indices(node.getLeftExp(), true, indices);
    if (placement::is_active() && !node.getRightVal() && is_into_foreign_value(&node.getLeftExp())) {
        Given value(child_of(node, 1), interpreter);
        Values regular;
        if (value.value()) guarded([&] { fetch(L"insertion", {value.value()}, regular); }), value.set(regular[0]);
        return value.step_in(), run_plain(node, interpreter);
    }
    run_plain(node, interpreter);
}

void hook_indexing(Type* sample) {
    hook_one_of<Type::ScilabDouble, Type::ScilabBool, Type::ScilabInt8, Type::ScilabUInt8, Type::ScilabInt16, Type::ScilabUInt16,
                Type::ScilabInt32, Type::ScilabUInt32, Type::ScilabInt64, Type::ScilabUInt64, Type::ScilabString, Type::ScilabPolynom,
                Type::ScilabImplicitList, Type::ScilabSparse, Type::ScilabSparseBool, Type::ScilabList, Type::ScilabTList,
                Type::ScilabCell, Type::ScilabStruct>(sample);
}

}  // namespace gateway::hooks
