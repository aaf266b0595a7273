#include "blas/tuning/gemm_parameters.hpp"

#include <bit>

namespace yoke::blas {
namespace {

using Method = GemmParameters::Method;

bool is_within(Index value, Index least, Index most) {
    return value >= least && value <= most;
}

bool is_power_within(Index value, Index least, Index most) {
    return is_within(value, least, most) && std::has_single_bit(static_cast<std::uint64_t>(value));
}

bool suits_cpu(const GemmParameters& p, const Member& member, Precision precision) {
    const Index lanes = member.vector_bytes / real_bytes(precision);
    if (!member.is_cpu || p.uses_tensor_cores || !is_within(p.item_rows, lanes, 4 * lanes) ||
        p.item_rows % lanes != 0 || !is_within(p.item_columns, 1, 16) ||
        !is_power_within(p.rows, 64, 2048) || !is_power_within(p.columns, 32, 2048) ||
        !is_within(p.depth, 16, 1024) || p.depth % 16 != 0 ||
        !is_within(p.panel_rows, p.item_rows, p.rows) || p.panel_rows % p.item_rows != 0)
        return false;
    // A driver keeps private arrays on its threads' stacks.
    const Index numbers = (p.panel_rows + p.columns) * p.depth + p.rows * p.columns;
    return numbers * real_bytes(precision) <= (member.is_engine ? 16 << 20 : 256 << 10);
}

bool suits_core(const GemmParameters& p, const Member& member, Precision precision) {
    if (!p.uses_tensor_cores) {
        return is_power_within(p.item_rows, 4, 16) && is_power_within(p.item_columns, 4, 16) &&
               is_power_within(p.depth, 4, 64);
    }
    if (member.nvidia < 80 || !is_power_within(p.item_columns, 16, 128)) return false;
    if (precision == Precision::f16)
        return is_power_within(p.item_rows, 32, 128) && is_power_within(p.depth, 16, 64);
    return is_double(precision) && is_power_within(p.item_rows, 16, 128) &&
           is_power_within(p.depth, 4, 64);
}

}  // namespace

bool GemmParameters::suits(const Member& member, Precision precision) const {
    if (method == Method::cpu) return suits_cpu(*this, member, precision);
    if (method == Method::hopper) {
        return *this == hopper_parameters(precision) && member.nvidia == 90 &&
               (precision == Precision::f16 || is_double(precision));
    }
    if (!suits_core(*this, member, precision) || !is_power_within(rows, item_rows, 256) ||
        !is_power_within(columns, item_columns, 256) || !is_within(slices, 1, 1024) ||
        !is_within(stages, 2, 8) || (registers != 0 && !is_within(registers, 32, 255)))
        return false;
    // NVIDIA's compiler takes a few bytes for itself.
    const Index local_bytes = (method == Method::packed ? stages : 2) *
                              (stage_bytes(rows, precision) + stage_bytes(columns, precision));
    return threads() <= member.max_group_items && local_bytes < member.local_bytes;
}

std::string GemmParameters::describe() const {
    using std::to_string;
    std::string text(method_names[static_cast<std::size_t>(method)]);
    if (uses_tensor_cores && method != Method::hopper) text += " tensor";
    text += " " + to_string(rows) + "x" + to_string(columns) + "x" + to_string(depth) + " by " +
            to_string(item_rows) + "x" + to_string(item_columns);
    if (method == Method::cpu) text += ", panels of " + to_string(panel_rows);
    if (method == Method::packed) text += ", " + to_string(stages) + " stages";
    if (registers > 0) text += ", " + to_string(registers) + " registers";
    if (slices > 1) text += ", " + to_string(slices) + " slices";
    return text;
}

}  // namespace yoke::blas
