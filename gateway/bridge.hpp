// Calls into the Rust core: Scilab values to arguments, and results to Scilab values.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "callable.hxx"
#include "scigpu.h"
#include "scilabexception.hxx"

namespace gateway {

using Type = types::InternalType;

class GpuValue;

// A row of the core's table.
struct Entry {
    size_t index;
    std::wstring name;
    std::wstring code;
    scigpu::Role role;
    bool is_by_element;
    bool is_constructor;
    bool has_work;
};

const std::vector<Entry>& table();
const Entry& hook(const wchar_t* name);

// A vector whose memory goes to the next one, since every call to the core needs a few.
template <class T>
class Reused {
public:
    Reused() : items(spares->empty() ? new std::vector<T>() : spares->back()) {
        if (!spares->empty()) spares->pop_back();
    }
    Reused(const Reused&) = delete;
    ~Reused() {
        items->clear();
        spares->size() < spares->capacity() ? spares->push_back(items) : delete items;
    }
    std::vector<T>& operator*() { return *items; }
    std::vector<T>* operator->() { return items; }
    const std::vector<T>* operator->() const { return items; }

private:
    // Scilab may delete values after static objects are destroyed.
    static inline auto* spares = [] {
        auto* made = new std::vector<std::vector<T>*>();
        return made->reserve(16), made;
    }();
    std::vector<T>* const items;
};

// Holds a reference to each of some Scilab values, and deletes those that nothing else holds.
class Values {
public:
    Values() = default;
    explicit Values(const types::typed_list& values) {
        for (auto* value : values) push(value);
    }
    ~Values() { shrink(0); }

    void push(types::InternalType* value) {
        values->push_back(value);
        value->IncreaseRef();
    }
    void shrink(size_t count) {
        for (; values->size() > count; values->pop_back()) {
            values->back()->DecreaseRef();
            values->back()->killMe();
        }
    }
    // Gives the values to the interpreter, which counts its own references.
    types::typed_list release() {
        for (auto* value : *values) value->DecreaseRef();
        return std::exchange(*values, {});
    }
    // Likewise for the last.
    types::InternalType* release_one() {
        types::InternalType* last = values->at(size() - 1);
        last->DecreaseRef();
        values->pop_back();
        return last;
    }
    types::typed_list& list() { return *values; }
    types::InternalType* operator[](size_t k) const { return values->at(k); }
    size_t size() const { return values->size(); }

private:
    Reused<types::InternalType*> values;
};

// Keeps alive values that their owner holds no reference to, and will delete itself.
struct Borrowed : Values {
    using Values::Values;
    ~Borrowed() { release(); }
};

// Gives a variable another value for as long as it lives.
template <class T>
class Setting {
public:
    Setting(T& variable, T value) : variable(variable), former(std::exchange(variable, value)) {}
    ~Setting() { variable = former; }

private:
    T& variable;
    const T former;
};

// Borrows the values; they must outlive it.
class Arguments {
public:
    Arguments() = default;
    // None of these counts as a temporary.
    explicit Arguments(const types::typed_list& values) {
        for (auto* value : values) add(value, -1);
    }

    // A value with no more than `references` is a temporary. With -1, it is neither that nor a variable's.
    void add(types::InternalType* value, int references);
    // As `add`, but also takes ranges and `$`, which stands for `extent`.
    void add_index(types::InternalType* index, int references, int extent);
    // Adds a GPU value whose elements the call does not read.
    void add_id(GpuValue* value);

private:
    friend scigpu::Status call_core(const Entry&, const Arguments&, int, Values&, scigpu::Occasion);

    // These are the entries of a sparse matrix, in the core's format.
    struct Entries {
        std::unique_ptr<int[]> places;
        std::unique_ptr<double[]> real, imag;
    };

    void add_regular(Type* value, bool is_variables);
    // Lists the entries of the sparse matrices that have no copy on the device.
    void complete() const;

    mutable Reused<scigpu::Argument> raw;
    std::vector<Type*> large;
    // Each regular argument that may be kept on the device has its number.
    std::vector<std::pair<size_t, Type*>> keepable;
    mutable std::vector<Entries> entries;
    std::vector<std::pair<size_t, Type*>> sparse;
    std::vector<std::unique_ptr<std::string>> texts;
    Values evaluated;
    bool has_users_value = false;
};

// Throws Scilab's error if the call fails. Otherwise the status says whether it gave `results`. These are placed
// matrices, unless an argument is the user's or the function is one whose name begins with "gpu".
scigpu::Status call_core(const Entry& entry, const Arguments& arguments, int outputs, Values& results, scigpu::Occasion occasion = {});

// The core's result of an operator, or null if it has none. The caller holds so many `references`.
types::InternalType* operate_on_device(const Entry& entry, std::initializer_list<types::InternalType*> operands, int references = 0);

// Describes a regular numeric or boolean matrix to the core. Any other value is of the kind `Other`.
scigpu::Argument describe_matrix(Type* value);

// A regular matrix for the real parts of such elements. They are not written.
Type* new_real_matrix(scigpu::Elem elem, int rank, const int* dims);

// To UTF-8 and back.
std::string narrow(const std::wstring& text);
std::wstring widen(const std::string& text);
// Fills in SCI, TMPDIR, ~ and their like.
std::wstring expanded_path(const std::wstring& path);

void warn(const std::string& message);
[[noreturn]] void fail(const std::wstring& message);

// Any exception but its own would end Scilab.
template <class Work>
auto guarded(Work work) {
    try {
        return work();
    } catch (const ast::ScilabException&) {
        throw;
    } catch (const std::bad_alloc&) {
        fail(L"scigpu: Cannot allocate host memory.");
    } catch (const std::exception& error) {
        const std::string text = error.what();
        fail(L"scigpu: Internal error: " + std::wstring(text.begin(), text.end()));
    }
}

// Gives this place in the user's program to an error of the work.
template <class Work>
auto located(const Location& place, Work work) {
    try {
        return guarded(work);
    } catch (ast::InternalError& error) {
        // Making an error is what sets the line of `lasterror`.
        throw ast::InternalError(error.GetErrorMessage(), 999, place);
    }
}

}  // namespace gateway
