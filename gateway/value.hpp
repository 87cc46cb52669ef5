// The Scilab value of something held on the device: an ID whose last owner releases it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scigpu.h"
#include "user.hxx"

namespace gateway {

struct Entry;

struct Handle {
    uint64_t id;
    scigpu::Form form;
    scigpu::Elem elem;
    size_t bytes;
};

// Several overrides depart from what a UserType would answer; each says what that buys.
class GpuValue final : public types::UserType {
public:
    GpuValue(Handle handle, bool is_placed, int rank, const int* dims);
    ~GpuValue() override;

    static GpuValue* from(types::InternalType* value) {
        // Every object of this final class has the same virtual table.
        const bool is_ours = value && *reinterpret_cast<void* const*>(value) == virtual_table;
        return is_ours ? static_cast<GpuValue*>(value) : nullptr;
    }
    // Tells whether a value is a GPU value that the user made.
    static bool is_users(types::InternalType* value) { return from(value) && !from(value)->is_placed(); }
    static bool any_alive() { return newest != nullptr; }
    // The user made some of them. The others were placed by the toolbox, and pass for regular matrices.
    static bool any_of_users() { return counts[false] > 0; }
    static bool any_placed() { return counts[true] > 0; }
    static uint64_t next_serial() { return serials; }
    // The live values from this serial on.
    static std::vector<GpuValue*> made_since(uint64_t serial);
    // Releases a value that Scilab has lost. If a lost reference points to it, an empty shell stays.
    void abandon();

    uint64_t id() const { return handle.id; }
    scigpu::Form form() const { return handle.form; }
    bool is_matrix() const { return form() == scigpu::Form::Dense || form() == scigpu::Form::Sparse; }
    // A selection that is not counted yet takes no bytes, and its size is a guess.
    bool has_elements() const { return is_matrix() && handle.bytes > 0; }
    // Whether it is real or complex may be a guess.
    scigpu::Elem elem() const { return handle.elem; }
    bool is_placed() const { return placed; }
    void set_placed(bool is_placed);
    void set_dims(int rank, const int* dims);
    // Takes the ID of a new value, or has none. Its clones keep the one that it had.
    void take_id(GpuValue* other);
    bool has_clones() const { return next_clone != this; }
    // Visits the value itself too.
    template <class Visit>
    void for_each_clone(Visit visit) {
        GpuValue* clone = this;
        do visit(clone);
        while ((clone = clone->next_clone) != this);
    }
    // Whether nothing holds it beyond the references that the caller accounts for.
    bool has_only(int references) const { return getRef() <= references && next_clone == this; }
    // The result of an insertion or deletion: this very value if it has no other references.
    types::InternalType* become(types::InternalType* result, int references);

    // Those of the regular matrix, so `typeof` gives its answer and Scilab looks for its overloads.
    std::wstring getTypeStr() const override;
    std::wstring getShortTypeStr() const override;
    GpuValue* clone() override;
    bool getMemory(long long* bytes, long long* bytes_with_type) override;

    // No operator of Scilab's has a version for this id.
    ScilabId getId() override { return IdGeneric; }
    // Ranges then arrive unexpanded.
    bool isUserType() override { return false; }
    // `size`, `length` and `for` then read the dimensions themselves.
    bool isGenericType() override { return true; }

    bool isTrue() override;
    bool operator==(const types::InternalType& other) override;
    bool hasToString() override { return true; }
    bool toString(std::wostringstream& out) override;

    bool transpose(types::InternalType*& result) override;
    bool adjoint(types::InternalType*& result) override;
    bool neg(types::InternalType*& result) override;

    int getInvokeNbOut() override { return 1; }
    bool invoke(types::typed_list& indices, types::optional_list& named, int outputs, types::typed_list& out, const ast::Exp& where) override;
    using types::UserType::extract;
    types::InternalType* extract(types::typed_list* indices) override;
    types::UserType* insert(types::typed_list* indices, types::InternalType* value) override;
    types::GenericType* insertNew(types::typed_list* indices) override;
    types::GenericType* remove(types::typed_list* indices) override;
    types::GenericType* getColumnValues(int column) override;

    // Counts the values in order of creation.
    const uint64_t serial;
    // `residency` keeps these. If the matrix was last changed on the host, its ID is only a placeholder.
    types::InternalType* host_copy = nullptr;
    bool is_changed = false;
    bool was_fetched = false;

private:
    void leave_ring();
    void leave_list();
    bool apply(const Entry& entry, bool (types::InternalType::*scilabs)(types::InternalType*&), types::InternalType*& result);

    Handle handle;
    bool placed;
    // Scilab copies values by cloning them. The clones of one form a ring, whose last releases the ID.
    GpuValue* next_clone = this;
    GpuValue* previous_clone = this;
    // Every live value, in order of creation.
    GpuValue* older;
    GpuValue* newer = nullptr;
    static inline GpuValue* newest = nullptr;
    static inline uint64_t serials = 0;
    static inline const void* virtual_table = nullptr;
    static inline size_t counts[2] = {};
};

}  // namespace gateway
