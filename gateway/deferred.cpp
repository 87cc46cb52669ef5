#include "deferred.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "bool.hxx"
#include "configvariable.hxx"
#include "double.hxx"
#include "host.hpp"
#include "syntax.hpp"
#include "value.hpp"

// Scilab exports these, but installs only a part of their headers.
using Operation = gateway::Type*(gateway::Type*, gateway::Type*);
Operation GenericPlus, GenericMinus, GenericTimes, GenericDotTimes, GenericRDivide, GenericDotRDivide;

namespace gateway::deferred {
namespace {

using types::typed_list;

// Scilab builds a smaller matrix in about the time of a call to the core.
constexpr double MIN_LEN = 256;
constexpr double MIN_REPEATED_LEN = 1 << 14;
// Bounds the recursion over a chain of operators.
constexpr int MAX_DEPTH = 32;

struct Size {
    double rows, cols;
    double len() const { return rows * cols; }
};

// A double that only the next operator sees. Its own element means nothing until `build`.
class Matrix final : public types::Double {
public:
    Matrix(Size size, const typed_list& operands) : Double(NAN), size(size), operands(operands) { alive++; }
    ~Matrix() override { alive--; }

    static Matrix* from(Type* value) {
        auto* matrix = alive > 0 ? dynamic_cast<Matrix*>(value) : nullptr;
        return matrix && matrix->operands.size() > 0 ? matrix : nullptr;
    }

    // Makes a deferred value the regular matrix that it stands for.
    static void build(Type* value) {
        Matrix* matrix = from(value);
        if (!matrix) return;
        Values built, &operands = matrix->operands;
        if (!matrix->push_repeated(built)) {
            std::for_each(operands.list().begin(), operands.list().end(), build);
            if (matrix->constructor) gateway::invoke(matrix->constructor, operands.list(), 1, built);
            if (!matrix->constructor) built.push(matrix->scilabs(operands[0], operands[1]));
        }
        if (built[0]->getRef() > 1) built.push(built[0]->clone());
        matrix->take_elements(*built.list().back()->getAs<Double>());
        operands.shrink(0);
    }

    // Pushes it as a regular matrix if it is large and repeats a real one, which the core does many times faster.
    bool push_repeated(Values& results) {
        const bool is_product = entry && entry->name == L"a * b";
        Type* tile = is_made_by(L"repmat") ? operands[0] : nullptr;
        for (size_t k : {0, 1}) {
            if (is_product && from(operands[k]) && from(operands[k])->is_made_by(L"ones")) tile = operands[1 - k];
        }
        auto* real = tile && !from(tile) && size.len() >= MIN_REPEATED_LEN ? tile->getAs<Double>() : nullptr;
        if (!real || real->isComplex()) return false;
        // What a product makes of these depends on the BLAS.
        const auto is_special = [](double x) { return std::isnan(x) || (x == 0 && std::signbit(x)); };
        if (is_product && std::any_of(real->get(), real->get() + real->getSize(), is_special)) return false;
        return push_tiling(tile, {size.rows / real->getRows(), size.cols / real->getCols()}, results);
    }

    static bool push_tiling(Type* tile, Size copies, Values& results) {
        static const Entry& repetition = hook(L"regular repetition");
        Values given({tile, new Double(copies.rows), new Double(copies.cols)});
        return call(repetition, given, results);
    }

    bool is_made_by(const wchar_t* name) { return constructor && constructor->getName() == name; }

    // Pushes it as a GPU value on the device of `beside`, unless the core declines.
    bool push_on_device(GpuValue* beside, bool is_whole, Values& results) {
        static const Entry& repetition = hook(L"repetition");
        static const Entry& identity = hook(L"identity");
        Values given;
        if (!constructor) {
            for (Type* operand : operands.list()) {
                if (!from(operand)) given.push(operand);
                if (from(operand) && !from(operand)->push_on_device(beside, false, given)) return false;
            }
            return call(*entry, given, results);
        }
        const std::wstring& name = constructor->getName();
        given.push(beside);
        given.push(new types::Bool(is_whole));
        if (name != L"repmat") given.push(new Double(name == L"zeros" ? 0 : 1));
        for (Type* operand : operands.list()) given.push(operand);
        return call(name == L"eye" ? identity : repetition, given, results);
    }

    // A regular operand is held twice here, and a GPU value that was made for the call once.
    static bool call(const Entry& entry, Values& given, Values& results) {
        Arguments arguments;
        for (Type* value : given.list()) arguments.add(value, GpuValue::from(value) ? 1 : 2);
        return call_core(entry, arguments, 1, results) == scigpu::Status::Done;
    }

    const Size size;
    const ast::Exp* expression = nullptr;
    int depth = 0;
    // A call of this, or else the operator below.
    types::Callable* constructor = nullptr;
    const Entry* entry = nullptr;
    Operation* scilabs = nullptr;

private:
    void take_elements(Double& other) {
        std::swap(m_pRealData, other.*&Matrix::m_pRealData);
        std::swap(m_pImgData, other.*&Matrix::m_pImgData);
        m_iRows = m_piDims[0] = other.getRows();
        m_iCols = m_piDims[1] = other.getCols();
        m_iSize = m_iSizeMax = other.getSize();
    }

    Values operands;
};

// Of a matrix of doubles that has elements.
std::optional<Size> size_of(Type* value) {
    if (Matrix* matrix = Matrix::from(value)) return matrix->size;
    auto* matrix = value->isDouble() ? value->getAs<types::Double>() : nullptr;
    if (!matrix || matrix->getDims() != 2 || matrix->getRows() < 1) return {};
    return Size{static_cast<double>(matrix->getRows()), static_cast<double>(matrix->getCols())};
}

// The two counts that a constructor's last arguments give, if they are whole and positive.
std::optional<Size> counts(const typed_list& in, size_t first) {
    std::vector<double> numbers;
    for (size_t k = first; k < in.size(); k++) {
        const auto size = size_of(in[k]);
        if (!size || size->rows != 1 || size->len() * static_cast<double>(in.size() - first) != 2 || in[k]->getAs<types::Double>()->isComplex()) return {};
        numbers.insert(numbers.end(), in[k]->getAs<types::Double>()->get(), in[k]->getAs<types::Double>()->get() + static_cast<int>(size->len()));
    }
    const bool are_whole = std::all_of(numbers.begin(), numbers.end(), [](double n) { return n >= 1 && n == std::floor(n); });
    return are_whole && !numbers.empty() ? std::optional(Size{numbers[0], numbers[1]}) : std::nullopt;
}

// The size of an operator's result, if it is one that takes no longer than filling that.
std::optional<Size> size_of_result(const std::wstring& name, Size a, Size b) {
    // Scilab may be set to refuse a division by zero.
    if (name.find(L'/') != name.npos && ConfigVariable::getIeee() != 2) return {};
    const bool is_product = name == L"a * b", is_by_element = name == L"a + b" || name == L"a - b" || name == L"a .* b" || name == L"a ./ b";
    if (b.len() == 1 && (is_product || is_by_element || name == L"a / b")) return a;
    if (a.len() == 1 && (is_product || is_by_element)) return b;
    if (is_product && a.cols == 1 && b.rows == 1) return Size{a.rows, b.cols};
    if (is_by_element && a.rows == b.rows && a.cols == b.cols) return a;
    return {};
}

// The value that the interpreter gets for an expression, or null.
Type* hand_on(Matrix* matrix, const ast::Exp& expression) {
    Values held({matrix});
    matrix->expression = &expression;
    if (matrix->size.len() > INT32_MAX || matrix->depth > MAX_DEPTH) return nullptr;
    if (syntax::is_operand(expression)) return held.release_one();
    GpuValue* beside = matrix->size.len() >= MIN_LEN ? syntax::gpu_destination(expression) : nullptr;
    Values made;
    return (beside && matrix->push_on_device(beside, true, made)) || matrix->push_repeated(made) ? made.release_one() : nullptr;
}

// A large `repmat` of booleans or integers, made at once. Scilab's own rounds 64-bit integers.
Type* repeat_whole_numbers(Type* tile, Size copies) {
    if (!tile->isBool() && (!tile->isInt() || tile->isInt64() || tile->isUInt64())) return nullptr;
    auto* matrix = tile->getAs<types::GenericType>();
    const double len = matrix->getSize() * copies.len();
    Values made;
    return matrix->getDims() == 2 && len >= MIN_REPEATED_LEN && len <= INT32_MAX && Matrix::push_tiling(tile, copies, made) ? made.release_one() : nullptr;
}

Type* operate_beside(GpuValue* beside, const Entry& entry, Type* left, Type* right) {
    Matrix* matrix = Matrix::from(left == beside ? right : left);
    Values made;
    if (matrix->size.len() < MIN_LEN || !matrix->push_on_device(beside, true, made)) return nullptr;
    return operate_on_device(entry, {left == beside ? left : made[0], left == beside ? made[0] : right}, 1);
}

Type* extend(const Entry& entry, Type* left, Type* right) {
    static const std::map<std::wstring, Operation*> scilabs = {
        {L"a + b", GenericPlus},     {L"a - b", GenericMinus},   {L"a * b", GenericTimes},
        {L"a .* b", GenericDotTimes}, {L"a / b", GenericRDivide}, {L"a ./ b", GenericDotRDivide},
    };
    const auto first = size_of(left), second = size_of(right);
    const auto size = first && second ? size_of_result(entry.name, *first, *second) : std::nullopt;
    if (!size) return nullptr;
    auto* matrix = new Matrix(*size, {left, right});
    const ast::Exp* expression = nullptr;
    for (Matrix* operand : {Matrix::from(left), Matrix::from(right)}) {
        if (!operand) continue;
        expression = &syntax::parent_of(*operand->expression);
        matrix->depth = std::max(matrix->depth, operand->depth + 1);
    }
    matrix->entry = &entry;
    matrix->scilabs = scilabs.at(entry.name);
    return hand_on(matrix, *expression);
}

}  // namespace

Type* construct(types::Callable* constructor, const typed_list& in, const ast::Exp& call) {
    if (!GpuValue::any_alive() || in.size() < 2 || in.size() > 3) return nullptr;
    const bool repeats = constructor->getName() == L"repmat";
    const auto tile = repeats ? size_of(in[0]) : Size{1, 1}, copies = counts(in, repeats);
    if (!tile || !copies) return copies ? repeat_whole_numbers(in[0], *copies) : nullptr;
    const Size size{tile->rows * copies->rows, tile->cols * copies->cols};
    // A short vector of ones may be a factor of a large matrix.
    if (size.len() < (constructor->getName() == L"ones" ? 2 : MIN_LEN)) return nullptr;
    auto* matrix = new Matrix(size, in);
    matrix->constructor = constructor;
    return hand_on(matrix, call);
}

Type* operate(const Entry& entry, Type* left, Type* right) {
    if (!Matrix::from(left) && !Matrix::from(right)) return nullptr;
    return guarded([&] {
        GpuValue* beside = GpuValue::from(left) ? GpuValue::from(left) : GpuValue::from(right);
        Type* result = beside ? operate_beside(beside, entry, left, right) : extend(entry, left, right);
        if (!result) Matrix::build(left), Matrix::build(right);
        return result;
    });
}

}  // namespace gateway::deferred
