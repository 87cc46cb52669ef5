// The Scilab value of something held on the device: an ID whose last owner releases it.
#pragma once

#include <cstdint>
#include <string>
#include <typeinfo>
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
    GpuValue(Handle handle, int rank, const int* dims);
    ~GpuValue() override;

    static GpuValue* from(types::InternalType* value) {
        const bool is_ours = value && value->getType() == ScilabUserType && typeid(*value) == typeid(GpuValue);
        return is_ours ? static_cast<GpuValue*>(value) : nullptr;
    }
    static bool any_alive() { return newest != nullptr; }
    static uint64_t next_serial() { return serials; }
    // The live values from this serial on.
    static std::vector<GpuValue*> made_since(uint64_t serial);
    // Releases a value that Scilab has lost. If a lost reference points to it, an empty shell stays.
    void abandon();

    uint64_t id() const { return handle.id; }
    scigpu::Form form() const { return handle.form; }
    bool is_matrix() const { return form() == scigpu::Form::Dense || form() == scigpu::Form::Sparse; }
    // Whether it is real or complex may be a guess.
    scigpu::Elem elem() const { return handle.elem; }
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

    bool invoke(types::typed_list& indices, types::optional_list& named, int outputs, types::typed_list& out, const ast::Exp& where) override;
    using types::UserType::extract;
    types::InternalType* extract(types::typed_list* indices) override;
    types::UserType* insert(types::typed_list* indices, types::InternalType* value) override;
    types::GenericType* insertNew(types::typed_list* indices) override;
    types::GenericType* remove(types::typed_list* indices) override;
    types::GenericType* getColumnValues(int column) override;

    // Counts the values in order of creation.
    const uint64_t serial;

private:
    void set_dims(int rank, const int* dims);
    void leave_ring();
    void leave_list();
    bool apply(const Entry& entry, bool (types::InternalType::*scilabs)(types::InternalType*&), types::InternalType*& result);

    Handle handle;
    // Scilab copies values by cloning them. The clones of one form a ring, whose last releases the ID.
    GpuValue* next_clone = this;
    GpuValue* previous_clone = this;
    // Every live value, in order of creation.
    GpuValue* older;
    GpuValue* newer = nullptr;
    static inline GpuValue* newest = nullptr;
    static inline uint64_t serials = 0;
};

}  // namespace gateway
