#include "runtime/core/footprint_finder.hpp"

#include "runtime/core/launch_plan.hpp"
#include "runtime/core/strided_region.hpp"
#include "runtime/core/variants/declared_footprints.hpp"

namespace yoke::runtime {

using namespace scheduler;

FootprintFinder::FootprintFinder(const Launch& launch) : shape_(launch.shape), call_(launch.call) {
    const Storages storages = storages_of(launch);
    for (const Storage* storage : storages) {
        // The gaps in an image may be the application's, and members do not copy them.
        const bool has_gaps = storage->image() && storage->image()->has_gaps();
        untouched_.push_back(
            {.size_bytes = storage->size_bytes(), .can_merge = !has_gaps && !call_});
    }
    names_.resize(storages.size());
    for (const auto& given : launch.arguments.list) {
        const std::span<const std::byte> value = launch.arguments.value_of(given);
        Argument& argument = arguments_.emplace_back(Argument{{value.begin(), value.end()}});
        if (!given.buffer) continue;
        argument.range = given.buffer->range();
        argument.storage = index_in(storages, *given.buffer);
        if (given.buffer->image()) argument.image = given.buffer->image()->layout;
        std::string& name = names_[argument.storage];
        name += (name.empty() ? "" : " = ") +
                launch.code->signature().arguments[arguments_.size() - 1].name;
    }
}

std::vector<BufferFootprint> FootprintFinder::find(
    const compiler::KernelSummary& summary, const GroupBox& groups,
    const compiler::IndexReader& read_indices) const {
    std::vector<compiler::ArgumentValue> values;
    values.reserve(arguments_.size());
    for (const Argument& argument : arguments_)
        values.push_back({argument.value, argument.range.size(), argument.image});
    const std::vector<compiler::Footprint> by_argument =
        call_ ? declared_footprints(*call_, arguments_.size(), groups)
              : evaluate_footprints(summary, values, group_range(shape_, groups), read_indices);

    // Arguments that point into one storage are judged together.
    std::vector<BufferFootprint> by_storage = untouched_;
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
        const Argument& argument = arguments_[index];
        if (!argument.range.empty())
            add_footprint(by_storage[argument.storage], by_argument.at(index),
                          argument.range.begin);
    }
    return by_storage;
}

}  // namespace yoke::runtime
