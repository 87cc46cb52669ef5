// The interpreter first offers an operation to a function such as GenericPlus, and only then builds
// an overload's name and looks it up twice, which takes longer than the core needs for the whole
// operation. It also evaluates the right operand of `&` and `|` again before their overloads, and
// lets no overload cut `&&` or `||` short. So those first functions are put behind ours.

#include "shortcuts.hpp"

#include <cmath>
#include <string_view>

#include "bool.hxx"
#include "bridge.hpp"
#include "context.hxx"
#include "deferred.hpp"
#include "double.hxx"
#include "host.hpp"
#include "implicitlist.hxx"
#include "os.hpp"
#include "value.hpp"

namespace gateway {
namespace {

using Type = types::InternalType;

struct Operator {
    const char* function;
    const wchar_t* entry;
};

// The two logical operators come last.
constexpr Operator BINARY[] = {
    {"GenericTimes", L"a * b"},          {"GenericDotTimes", L"a .* b"},
    {"GenericPlus", L"a + b"},           {"GenericMinus", L"a - b"},
    {"GenericRDivide", L"a / b"},        {"GenericDotRDivide", L"a ./ b"},
    {"GenericDotPower", L"a .^ b"},      {"GenericComparisonEqual", L"a == b"},
    {"GenericLess", L"a < b"},           {"GenericGreater", L"a > b"},
    {"GenericLessEqual", L"a <= b"},     {"GenericGreaterEqual", L"a >= b"},
    {"GenericLDivide", L"a \\ b"},        {"GenericDotLDivide", L"a .\\ b"},
    {"GenericPower", L"a ^ b"},          {"GenericComparisonNonEqual", L"a <> b"},
    {"GenericLogicalAnd", L"a & b"},     {"GenericLogicalOr", L"a | b"},
};
constexpr double LONG_RANGE = 200;
constexpr size_t LOGICAL_FROM = std::size(BINARY) - 2;

// The symbol of a function of one or two InternalType pointers, so another signature is not found.
std::string symbol_of(const std::string& function, bool binary) {
    return "_Z" + std::to_string(function.size()) + function + "PN5types12InternalTypeE" + (binary ? "S1_" : "");
}

// From Scilab 2024 on, `<` and `<=` also take the operator's name, for their messages.
constexpr const char* NAME_PARAMETER = "RKNSt7__cxx1112basic_stringIwSt11char_traitsIwESaIwEEE";

template <size_t K, class... Name>
struct Binary {
    static inline Type* (*original)(Type*, Type*, Name...) = nullptr;

    static Type* call(Type* left, Type* right, Name... name) {
        static const Entry& entry = hook(BINARY[K].entry);
        if (Type* result = deferred::operate(entry, Binary<K>::original, left, right)) return result;
        if constexpr (std::wstring_view(BINARY[K].entry) == L"a .^ b") {
            static const Entry& power = hook(L"regular a .^ b");
            const bool is_regular = is_worth_threads(left) && right->isDouble();
            if (Type* result = is_regular ? operate_on_device(power, {left, right}, -1) : nullptr) return result;
        }
        if (!GpuValue::any_alive() || !(GpuValue::from(left) || GpuValue::from(right))) return original(left, right, name...);
        if (Type* result = operate_on_device(entry, {left, right})) return result;
        return guarded([&] {
            // Beside a type that knows nothing of GPU matrices, they stand for regular ones.
            const std::wstring overload = L"%" + left->getShortTypeStr() + L"_" + entry.code + L"_" + right->getShortTypeStr();
            if (symbol::Context::getInstance()->get(symbol::Symbol(overload))) return original(left, right, name...);
            return operate_on_host(entry, {left, right});
        });
    }

    static bool install() { return os::redirect(symbol_of(BINARY[K].function, true) + (sizeof...(Name) ? NAME_PARAMETER : ""), call, original); }
};

Type* (*negate_regular)(Type*) = nullptr;

Type* negate(Type* operand) {
    static const Entry& entry = hook(L"-a");
    return GpuValue::any_alive() && GpuValue::from(operand) ? operate_on_device(entry, {operand}) : negate_regular(operand);
}

// Scilab counts a range's elements one by one, which takes longer than the device does over them.
// So it is made to count only the last few of a long range of whole numbers.
struct Range : types::ImplicitList {
    static inline bool (*original)(ImplicitList*) = nullptr;

    static bool compute(ImplicitList* range) {
        const auto whole = [](Type* part) {
            const double number = part && part->isDouble() && part->getAs<types::Double>()->isScalar() ? part->getAs<types::Double>()->get(0) : NAN;
            return number == std::floor(number) && std::abs(number) < INT32_MAX / 2 ? number : NAN;
        };
        if (!GpuValue::any_alive() || range->*&Range::m_bComputed) return original(range);
        const double start = whole(range->getStart()), step = whole(range->getStep());
        const double skipped = std::floor((whole(range->getEnd()) - start) / step) - 1;
        if (!(skipped >= LONG_RANGE && step != 0)) return original(range);
        types::Double later(start + skipped * step);
        Type* const first = std::exchange(range->*&Range::m_poStart, &later);
        const bool counted = original(range);
        range->*&Range::m_poStart = range->*&Range::m_pDblStart = first->getAs<types::Double>();
        range->*&Range::m_iSize += static_cast<int>(skipped);
        return counted;
    }
};

// Whether the left operand of `&&` (0) or `||` (1) settles it. Only its being all true matters.
template <int K>
struct Shortcut {
    static inline Type* (*original)(Type*) = nullptr;

    static Type* call(Type* operand) {
        GpuValue* gpu = GpuValue::from(operand);
        if (!gpu) return original(operand);
        return guarded([&] {
            static const Entry& all_true = hook(L"and");
            Values summary;
            if (gpu->getSize() == 0) {
                summary.push(types::Double::Empty());
            } else {
                summary.push(new types::Bool(ask(all_true, {gpu})));
            }
            return original(summary[0]);
        });
    }
};

// Whether all that are asked for are in place.
template <size_t... K>
bool install_binary(bool logical_too, std::index_sequence<K...>) {
    return (((K >= LOGICAL_FROM && !logical_too) || Binary<K>::install() || Binary<K, const std::wstring&>::install()) & ...);
}

}  // namespace

void shortcut_operators() {
    // The interpreter would misread a GPU result of `&&` or `||` without these two.
    const bool logical_too = os::redirect(symbol_of("GenericShortcutAnd", false), Shortcut<0>::call, Shortcut<0>::original) &&
                             os::redirect(symbol_of("GenericShortcutOr", false), Shortcut<1>::call, Shortcut<1>::original);
    os::redirect("_ZN5types12ImplicitList7computeEv", Range::compute, Range::original);
    os::redirect(symbol_of("GenericUnaryMinus", false), negate, negate_regular);
    deferred::operators_report = install_binary(logical_too, std::make_index_sequence<std::size(BINARY)>());
}

}  // namespace gateway
