// Nodes that take the place of a node's child for a while. With them a hook sees the child's value, and
// may change it, while Scilab's own code still does all the rest.
#pragma once

#include "table.hpp"

#include "implicitlist.hxx"

namespace gateway::hooks {

class StandIn : public ast::Exp {
public:
    explicit StandIn(ast::Exp*& place) : Exp(place->getLocation()), child(place), place(place) {}
    ~StandIn() override { step_out(); }

    void step_in() { place = this; }

    // To all but the interpreter, it is the child.
    Exp* clone() override { return child->clone(); }
    ExpType getType() const override { return NILEXP; }
    void accept(ast::Visitor& visitor) override { child->accept(visitor); }
    void accept(ast::ConstVisitor& visitor) const override {
        is_interpreter(visitor) ? const_cast<StandIn*>(this)->run(static_cast<ast::RunVisitor&>(visitor)) : child->accept(visitor);
    }

protected:
    virtual void run(ast::RunVisitor& interpreter) = 0;
    void step_out() {
        if (place == this) place = child;
    }

    ast::Exp* const child;

private:
    ast::Exp*& place;
};

inline ast::Exp*& child_of(const ast::Exp& node, size_t k) { return const_cast<ast::Exp&>(node).getExps()[k]; }

// This says that the interpreter holds the result of a node.
struct Evaluated {
    ast::RunVisitor& interpreter;
};

inline Evaluated evaluated(const ast::Exp* node, ast::RunVisitor& interpreter) {
    interpreter.setResult(nullptr);
    node->accept(interpreter);
    return {interpreter};
}

// Holds a child's value, and gives it to the interpreter once. By then it has stepped out again, since
// an overload may come back to the same node.
class Given final : public StandIn {
public:
    Given(ast::Exp*& place, Type* value) : StandIn(place) { set(value); }
    // Evaluates the child.
    Given(ast::Exp*& place, ast::RunVisitor& interpreter) : Given(place, evaluated(place, interpreter)) {}
    // Takes the result of the child, which has just been evaluated.
    Given(ast::Exp*& place, Evaluated result) : StandIn(place) {
        ast::RunVisitor& interpreter = result.interpreter;
        if (interpreter.isSingleResult()) {
            set(interpreter.getResult());
        } else {
            several = std::make_unique<Values>(*interpreter.getResultList());
        }
        interpreter.setResult(nullptr);
    }
    ~Given() override { set(nullptr); }

    // Null if the child gave no value, or several.
    Type* value() const { return held; }
    Type* first() const { return several && several->size() > 0 ? (*several)[0] : held; }
    void set(Type* value) {
        several = nullptr;
        if (value) value->IncreaseRef();
        if (Type* former = std::exchange(held, value)) former->DecreaseRef(), former->killMe();
    }

private:
    void run(ast::RunVisitor& interpreter) override {
        step_out();
        if (several) return interpreter.setResult(several->release());
        if (held) held->DecreaseRef();
        interpreter.setResult(std::exchange(held, nullptr));
    }

    Type* held = nullptr;
    std::unique_ptr<Values> several;
};

// Whether the node is a constant, `$`, or a variable that holds fewer regular doubles than `least`. Scalar code
// is mostly made of these, and evaluating one has no effect, so it needs no stand-in.
inline bool is_regular_leaf(const ast::Exp* node, int least = INT_MAX) {
    const ast::Exp::ExpType kind = node->getType();
    if (kind != ast::Exp::SIMPLEVAR) return kind == ast::Exp::DOUBLEEXP || kind == ast::Exp::DOLLARVAR || kind == ast::Exp::STRINGEXP || kind == ast::Exp::BOOLEXP;
    Type* value = const_cast<ast::Exp*>(node)->getAs<ast::SimpleVar>()->getStack()->get();
    return value && value->isDouble() && static_cast<types::Double*>(value)->getSize() < least;
}

inline bool has_regular_leaves(const ast::Exp* node) { return std::all_of(node->getExps().begin(), node->getExps().end(), [](auto* part) { return is_regular_leaf(part); }); }

// Scilab's operators take a range as the matrix of its elements.
inline Type* expanded(Type* value) {
    auto* range = value->isImplicitList() ? value->getAs<types::ImplicitList>() : nullptr;
    return range && range->isComputable() ? range->extractFullMatrix() : value;
}

}  // namespace gateway::hooks
