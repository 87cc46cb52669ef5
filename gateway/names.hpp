// What names mean apart from the user's program, whose variables may hide any function.
#pragma once

#include "bridge.hpp"
#include "callable.hxx"
#include "context.hxx"

namespace gateway::names {

// Takes note of Scilab's own modules and libraries. The rest of this file needs that done.
void survey();

// Whether the function comes with Scilab. Any other is part of the user's program, or of another toolbox.
bool is_scilabs(types::Callable* function);

// The built-in function, function of the toolbox, or macro of Scilab's that has this name. Null if there is none.
types::Callable* own_function(symbol::Variable* name);
types::Callable* own_function(const std::wstring& name);

// Calls one of those.
void call(const std::wstring& name, const types::typed_list& arguments, int outputs, Values& results);

// Whether the user's program defines this overload in Scilab's language.
bool is_users_overload(const std::wstring& name);

// The values that a name has, innermost scope first. The interpreter offers only the first.
std::vector<symbol::ScopedVariable*> scopes_of(symbol::Variable* name);

// Variables that are set while this lives go with it, as those of a function do.
class Scope {
public:
    Scope() : level(symbol::Context::getInstance()->getScopeLevel()) { symbol::Context::getInstance()->scope_begin(); }
    ~Scope();

private:
    const int level;
};

// While this lives, the variables that existed before it hide none of the functions of `own_function`.
class Isolation {
public:
    Isolation() : outer(std::exchange(level, symbol::Context::getInstance()->getScopeLevel())) {}
    ~Isolation() { level = outer; }

    // The function that the name stands for in isolation, or null if the interpreter's own answer holds.
    static types::Callable* resolve(symbol::Variable* name) { return name->empty() || name->top()->m_iLevel <= level ? own_function(name) : nullptr; }
    static bool is_on() { return level != OFF; }

private:
    static constexpr int OFF = -1;
    static inline int level = OFF;
    const int outer;
};

}  // namespace gateway::names
