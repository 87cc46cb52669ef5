#include "tree.hpp"

#include "placement.hpp"

#include <cmath>

#include "syntax.hpp"

namespace gateway::placement {
namespace {

using scigpu::Choice;

// Returns an upper bound on the elements that a call on regular values reads or makes.
double most_len(const Entry& entry, const types::typed_list& values) {
    double largest = 0, product = 1;
    for (Type* value : values) {
        if (!value->isDouble() && !value->isBool() && !value->isInt()) continue;
        const int len = value->getAs<types::GenericType>()->getSize();
        largest = std::max<double>(largest, len);
        product *= std::max(len, 1);
        // The first few numbers of any argument may be sizes.
        if (!entry.is_constructor || !value->isDouble() || len > 4) continue;
        for (int k = 0; k < len; k++) product *= std::max(std::abs(value->getAs<types::Double>()->get(k)), 1.0);
    }
    if (entry.is_constructor) return values.size() == 1 ? product * product : product;
    return entry.code == L"m" ? product : largest;
}

uint64_t running_site() {
    const Location place = running_node ? running_node->getLocation() : Location();
    return static_cast<uint64_t>(place.first_line) << 32 | static_cast<uint64_t>(place.first_column) << 16 | static_cast<uint64_t>(place.last_column);
}

}  // namespace

std::optional<scigpu::Occasion> occasion(const Entry& entry, const types::typed_list& values, std::optional<double> len) {
    bool has_placed = false;
    for (Type* value : values) {
        GpuValue* gpu = GpuValue::from(value);
        if (gpu && (!gpu->is_placed() || !entry.has_work)) return scigpu::Occasion{Choice::Device, 0};
        has_placed |= gpu != nullptr;
    }
    if (!entry.has_work || !(has_placed || GpuValue::any_of_users() || is_on_here())) return {};
    if (!len) len = has_placed ? INFINITY : most_len(entry, values);
    const auto reaches = [&](size_t least) { return *len >= static_cast<double>(least); };
    const bool may_be_expected = GpuValue::any_of_users() && running_node && reaches(entry.is_constructor ? thresholds.least_made : thresholds.least_kept);
    if (may_be_expected && syntax::meets_gpu_matrix(*running_node, waiting_operator)) return scigpu::Occasion{Choice::Expected, running_site()};
    const bool is_open = has_placed ? is_on_here() || is_in_stand_in : is_on_here() && reaches(thresholds.least_placed);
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
