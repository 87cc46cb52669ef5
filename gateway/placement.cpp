#include "tree.hpp"

#include "placement.hpp"

#include <cmath>
#include <unordered_set>

#include "sparse.hxx"
#include "syntax.hpp"

namespace gateway::placement {
namespace {

using scigpu::Choice;

// Returns an upper bound on the elements that a call on regular values reads or makes.
double most_len(const Entry& entry, const types::typed_list& values) {
    double largest = 0, product = 1;
    for (Type* value : values) {
        if (value->getType() == Type::ScilabSparse) largest = std::max(largest, static_cast<double>(value->getAs<types::Sparse>()->nonZeros()));
        if (!value->isDouble() && !value->isBool() && !value->isInt()) continue;
        const int len = value->getAs<types::GenericType>()->getSize();
        largest = std::max<double>(largest, len);
        product *= std::max(len, 1);
        // The first few numbers of any argument may be sizes.
        if (!entry.is_constructor || !value->isDouble() || len > 4) continue;
        for (int k = 0; k < len; k++) product *= std::max(std::abs(value->getAs<types::Double>()->get(k)), 1.0);
    }
    if (entry.is_constructor) return values.size() == 1 ? product * product : product;
    return entry.code == L"m" ? std::max(product, largest) : largest;
}

uint64_t running_site() {
    const Location place = running_node ? running_node->getLocation() : Location();
    const auto& calls = ConfigVariable::getWhere();
    const auto macro = std::find_if(calls.rbegin(), calls.rend(), [](const auto& each) { return each.call && each.call->isMacro(); });
    const uint64_t name = macro == calls.rend() ? 0 : std::hash<std::wstring>()(macro->call->getName());
    return name ^ static_cast<uint64_t>(place.first_line) << 32 ^ static_cast<uint64_t>(place.first_column) << 16 ^ static_cast<uint64_t>(place.last_column);
}

// Tells whether a call only lays out its arguments' elements, or multiplies a column by a row. The device gives
// the same numbers.
bool only_copies(const Entry& entry, const types::typed_list& values) {
    if (entry.code == L"m") return values[0]->isDouble() && values[0]->getAs<types::Double>()->getCols() == 1 && values[1]->isDouble();
    return entry.is_constructor && entry.name != L"logspace" && entry.name != L"rand" && entry.name != L"grand";
}

// The results of these sites have been sent to meet a GPU matrix of the user's. Scilab may call after static objects are destroyed.
auto& feeding_sites = *new std::unordered_set<uint64_t>();
constexpr size_t MAX_FEEDING_SITES = 1024;
uint64_t copying_site = 0;
// The latest results of such calls are known by their addresses and lengths, which others may come to have. The
// core stops placing the results of a site that was mistaken so.
struct Made {
    const Type* matrix;
    int len;
    uint64_t site;
} latest_made[16];
size_t made_count = 0;

}  // namespace

void note_result(ast::RunVisitor& interpreter) {
    copying_node = nullptr;
    for (int k = 0; k < interpreter.getResultSize(); k++) {
        Type* result = interpreter.getResult(k);
        if (result && result->isArrayOf()) latest_made[made_count++ % std::size(latest_made)] = {result, result->getAs<types::GenericType>()->getSize(), copying_site};
    }
}

void note_sent(const Type* matrix, int len) {
    if (feeding_sites.size() >= MAX_FEEDING_SITES) feeding_sites.clear();
    for (const Made& made : latest_made) {
        if (made.matrix == matrix && made.len == len) feeding_sites.insert(made.site);
    }
}

std::optional<scigpu::Occasion> occasion(const Entry& entry, const types::typed_list& values, std::optional<double> len) {
    bool has_placed = false;
    for (Type* value : values) {
        GpuValue* gpu = GpuValue::from(value);
        if (gpu && (!gpu->is_placed() || !entry.has_work)) return scigpu::Occasion{Choice::Device, 0};
        has_placed |= gpu != nullptr;
    }
    if (!entry.has_work || !(has_placed || GpuValue::any_of_users() || is_on_here())) return {};
    // A solver takes differences of its callback's results, and single precision would round them to zero.
    if (thresholds.is_single && is_in_callback) return {};
    if (!len) len = has_placed ? INFINITY : most_len(entry, values);
    const auto reaches = [&](size_t least) { return *len >= static_cast<double>(least); };
    const bool may_be_expected = GpuValue::any_of_users() && running_node && reaches(entry.is_constructor ? thresholds.least_made : thresholds.least_kept);
    if (may_be_expected) {
        if (syntax::meets_gpu_matrix(*running_node, waiting_operator)) return scigpu::Occasion{Choice::Expected, running_site()};
        if (!has_placed && !is_in_library && reaches(thresholds.least_placed) && only_copies(entry, values)) {
            if (feeding_sites.count(running_site())) return scigpu::Occasion{Choice::Open, running_site()};
            copying_node = running_node, copying_site = running_site();
        }
    }
    // An extraction is exact, so even without `gpuAuto` it is not worth a download.
    const auto is_extraction = [&] { return entry.name == L"extraction" && GpuValue::from(values.back()) && !GpuValue::from(values.back())->host_copy; };
    const bool is_open = has_placed ? is_on_here() || is_in_stand_in || is_extraction() : is_on_here() && reaches(thresholds.least_placed);
    return is_open ? std::optional(scigpu::Occasion{Choice::Open, running_site()}) : std::nullopt;
}

std::pair<std::wstring, int> running_line() {
    const int line = running_node ? running_node->getLocation().first_line : 0;
    const auto& calls = ConfigVariable::getWhere();
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
        const bool is_running_one = call == calls.rbegin() && running_node && call->call && (running_node->isCallExp() || call->call->getName()[0] == L'%');
        if (is_running_one || !call->call) continue;
        return {call->m_file_name ? *call->m_file_name : call->call->getName(), line};
    }
    return {L"", line};
}

}  // namespace gateway::placement
