#include "ones.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "double.hxx"
#include "syntax.hpp"
#include "value.hpp"

namespace gateway::ones {
namespace {

constexpr int MIN_LEN = 256;
constexpr int MAX_LEN = 1 << 24;
// One for each side of `ones(m, 1) * (G * ones(1, n))`.
constexpr size_t MAX_SPARES = 2;

// Scilab may delete values after static objects are destroyed.
auto& spares_by_len = *new std::multimap<int, std::unique_ptr<double[]>>();
auto& intact = *new std::vector<const types::InternalType*>();

class Factor final : public types::Double {
public:
    Factor(int rows, int cols) : Double(1.0), capacity(rows * cols) {
        std::unique_ptr<double[]> elements;
        if (auto spare = spares_by_len.lower_bound(capacity); spare != spares_by_len.end()) {
            capacity = spare->first;
            elements = std::move(spares_by_len.extract(spare).mapped());
        } else {
            elements.reset(new double[capacity]);
            std::fill_n(elements.get(), capacity, 1.0);
        }
        intact.push_back(this);
        delete[] std::exchange(m_pRealData, elements.release());
        m_iRows = m_piDims[0] = rows;
        m_iCols = m_piDims[1] = cols;
        m_iSize = m_iSizeMax = rows * cols;
    }

    ~Factor() override {
        if (is_intact(this) && GpuValue::any_alive()) {
            spares_by_len.emplace(capacity, std::exchange(m_pRealData, nullptr));
            if (spares_by_len.size() > MAX_SPARES) spares_by_len.erase(spares_by_len.begin());
        }
        expose(this);
    }

private:
    int capacity;
};

// Zero unless it is a number from 1 to MAX_LEN.
int extent(types::InternalType* value) {
    auto* matrix = value->isDouble() ? value->getAs<types::Double>() : nullptr;
    if (!matrix || matrix->getRows() != 1 || matrix->getSize() != 1 || matrix->isComplex()) return 0;
    return matrix->get(0) >= 1 && matrix->get(0) <= MAX_LEN ? static_cast<int>(matrix->get(0)) : 0;
}

}  // namespace

types::InternalType* make_factor(const types::typed_list& sizes, const ast::Exp& call) {
    if (!products_report || !GpuValue::any_alive() || sizes.size() != 2 || !is_factor(call)) return nullptr;
    const int rows = extent(sizes[0]), cols = extent(sizes[1]);
    return std::min(rows, cols) == 1 && std::max(rows, cols) >= MIN_LEN ? new Factor(rows, cols) : nullptr;
}

bool is_intact(const types::InternalType* value) { return std::find(intact.begin(), intact.end(), value) != intact.end(); }

void expose(const types::InternalType* value) { intact.erase(std::remove(intact.begin(), intact.end(), value), intact.end()); }

void free_spares() { spares_by_len.clear(); }

}  // namespace gateway::ones
