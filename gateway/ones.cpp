#include "ones.hpp"

#include <algorithm>

#include "bridge.hpp"
#include "double.hxx"
#include "value.hpp"

namespace gateway::ones {
namespace {

constexpr int MIN_LEN = 256;
constexpr size_t MAX_KEPT = 8;
constexpr long MAX_KEPT_LEN = 1 << 25;

Values& kept() {
    static auto* vectors = new Values();
    return *vectors;
}

bool is_number(types::InternalType* value, int number) {
    auto* matrix = value->isDouble() ? value->getAs<types::Double>() : nullptr;
    return matrix && matrix->isScalar() && !matrix->isComplex() && matrix->get(0) == number;
}

}  // namespace

types::InternalType* find(const types::typed_list& sizes) {
    for (auto* value : kept().list()) {
        auto* vector = value->getAs<types::Double>();
        if (sizes.size() == 2 && is_number(sizes[0], vector->getRows()) && is_number(sizes[1], vector->getCols())) return value;
    }
    return nullptr;
}

void offer(types::InternalType* result) {
    auto* vector = result->isDouble() ? result->getAs<types::Double>() : nullptr;
    if (!GpuValue::any_alive() || !vector || vector->getDims() != 2) return;
    long len = vector->getSize();
    if (std::min(vector->getRows(), vector->getCols()) != 1 || len < MIN_LEN || len > MAX_KEPT_LEN) return;
    for (auto* other : kept().list()) len += other->getAs<types::Double>()->getSize();
    if (kept().size() == MAX_KEPT || len > MAX_KEPT_LEN) forget();
    kept().push(result);
}

bool is_kept(types::InternalType* value) {
    return std::find(kept().list().begin(), kept().list().end(), value) != kept().list().end();
}

void forget() { kept().shrink(0); }

}  // namespace gateway::ones
