#include "compiler/summary/access_model.hpp"

#include <algorithm>

namespace yoke::compiler {
namespace {

bool has_valid_immediate(const AccessModel& model, const Node& node) {
    switch (node.op) {
        case Op::group_id:
        case Op::local_id:
        case Op::local_size:
        case Op::group_count:
        case Op::global_offset: return node.immediate < 3;
        case Op::iteration:
        case Op::trips: return node.immediate != kernel_body && node.immediate < model.loops.size();
        case Op::carried: return node.immediate < model.recurrences.size();
        case Op::element: return node.width % 8 == 0;
        default: return true;
    }
}

bool is_valid_node(const AccessModel& model, NodeId id) {
    const Node& node = model.nodes[id];
    if (node.op > Op::select || node.width < 1 || node.width > 64) return false;
    for (unsigned index = 0; index < operand_count(node.op); ++index) {
        if (node.operands[index] >= id) return false;
    }
    return node.scope < model.loops.size() && has_valid_immediate(model, node);
}

}  // namespace

bool is_well_formed(const AccessModel& model) {
    const std::size_t nodes = model.nodes.size();
    const std::size_t loops = model.loops.size();
    for (NodeId id = 0; id < nodes; ++id) {
        if (!is_valid_node(model, id)) return false;
    }
    for (LoopId id = 1; id < loops; ++id) {
        const Loop& loop = model.loops[id];
        if (loop.parent >= id || loop.entered >= nodes || loop.continues >= nodes) return false;
    }
    const auto is_valid_recurrence = [&](const Recurrence& recurrence) {
        return recurrence.loop < loops && recurrence.first < nodes && recurrence.next < nodes;
    };
    const auto is_valid_access = [&](const Access& access) {
        return access.kind <= AccessKind::atomic && access.loop < loops && access.guard < nodes &&
               access.offset < nodes && access.size_bytes > 0 && access.alignment_bytes > 0 &&
               access.operation <= AtomicOperation::ordered;
    };
    return loops > 0 && std::ranges::all_of(model.recurrences, is_valid_recurrence) &&
           std::ranges::all_of(model.accesses, is_valid_access) &&
           std::ranges::all_of(model.stated, is_valid_access);
}

}  // namespace yoke::compiler
