#include "runtime/core/queue.hpp"

#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

std::array<std::atomic<unsigned>, lane_slots> queues_in_slot;

std::size_t take_quietest_slot() {
    const auto quietest = std::ranges::min_element(queues_in_slot, {},
                                                   [](const auto& count) { return count.load(); });
    ++*quietest;
    return quietest - queues_in_slot.begin();
}

}  // namespace

Queue::Queue(Context& context, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> property_list)
    : context_(ref_to(context)),
      properties_(properties),
      property_list_(std::move(property_list)),
      lane_slot_(take_quietest_slot()) {}

Queue::~Queue() {
    --queues_in_slot[lane_slot_];
}

void Queue::raise_unreported_failure() {
    if (unreported_failure_ == CL_SUCCESS) return;
    const cl_int code = unreported_failure_.exchange(CL_SUCCESS);
    require(code == CL_SUCCESS, code, "an earlier command of the queue failed");
}

}  // namespace yoke::runtime
