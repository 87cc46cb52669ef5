// The Scilab value of something held on the device: an ID whose last owner releases it.
#pragma once

#include <cstdint>
#include <string>
#include <typeinfo>

#include "user.hxx"

namespace gateway {

struct Handle {
    uint64_t id;
    // Never freed.
    const std::wstring* type_name;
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
    // Deletes the values made since `serial` that Scilab has lost, as it does on some errors.
    static void delete_lost_since(uint64_t serial);

    uint64_t id() const { return handle.id; }
    // Whether nothing holds it beyond the references that the caller accounts for.
    bool has_only(int references) const { return getRef() <= references && next_clone == this; }
    // The result of an insertion or deletion: this very value if it has no other references.
    types::InternalType* become(types::InternalType* result, int references);

    std::wstring getTypeStr() const override { return *handle.type_name; }
    std::wstring getShortTypeStr() const override { return L"gpu"; }
    GpuValue* clone() override;
    bool getMemory(long long* bytes, long long* bytes_with_type) override;

    // With the default id, `<>` crashes instead of calling its overload.
    ScilabId getId() override { return IdGeneric; }
    // Ranges then arrive unexpanded.
    bool isUserType() override { return false; }
    // `size`, `length` and `for` then read the dimensions themselves.
    bool isGenericType() override { return true; }
    // True for the concatenation code alone: see internals.cpp.
    bool isList() override;
    // Scilab asks this of an index that the gateway had no chance to fetch. It is an error, since
    // Scilab's own refusal frees memory twice in an assignment such as `s(k).a = 1`.
    bool isSparseBool() override;
    // Cleared if the test at load shows that this Scilab's concatenation code is not recognised.
    // These two then keep it from copying between a GPU matrix and a regular one.
    static inline bool passes_for_list = true;
    int getRows() override;
    int getCols() override;

    bool isTrue() override;
    bool operator==(const types::InternalType& other) override;
    types::InternalType* save() override;
    bool hasToString() override { return true; }
    bool toString(std::wostringstream& out) override;

    // These spare the interpreter its search for an overload.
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

private:
    void set_dims(int rank, const int* dims);
    void leave_ring();

    Handle handle;
    // Scilab copies values by cloning them. The clones of one form a ring, whose last releases the ID.
    GpuValue* next_clone = this;
    GpuValue* previous_clone = this;
    // Every live value, in order of creation.
    GpuValue* older;
    GpuValue* newer = nullptr;
    const uint64_t serial;
    static inline GpuValue* newest = nullptr;
    static inline uint64_t serials = 0;
};

}  // namespace gateway
