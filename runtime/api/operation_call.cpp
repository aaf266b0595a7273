#include "runtime/api/operation_call.hpp"

#include "runtime/core/variants/operation_call.hpp"

namespace yoke::runtime::api {
namespace {

using scheduler::Triple;
using Wide = __int128_t;

constexpr std::uint64_t max_along_an_axis = std::numeric_limits<std::int32_t>::max();
constexpr std::uint64_t max_bytes = std::uint64_t{1} << 48;
constexpr std::uint64_t max_bounded_tiles = 1 << 24;
constexpr std::uint64_t max_parts = 1 << 20;
constexpr std::size_t max_accesses = 256;
constexpr std::size_t max_steps = 4096;
constexpr std::size_t max_arguments = 64;
constexpr std::size_t max_scratch_buffers = 8;
constexpr std::size_t max_value_bytes = 1024;

void require_value(bool condition, const char* reason) {
    require(condition, CL_INVALID_VALUE, reason);
}

class CallReader {
public:
    CallReader(const TiledOperation& operation, const cl_call_yoke& given, Launch& launch)
        : code_(*operation.code()),
          given_(given),
          launch_(launch),
          tiles_(launch.shape.global_size) {}

    OperationCall read() {
        call_.work = std::max<std::uint64_t>(given_.work, 1);
        const auto accesses = checked_list(given_.accesses, given_.access_count, max_accesses);
        call_.accesses.reserve(accesses.size());
        call_.sequences.reserve(code_.variants()->descriptions().size());
        call_.values.reserve(max_value_bytes);
        for (const auto& access : accesses) read_access(access);
        require_value(given_.sequences, "the sequences are null");
        const cl_sequence_yoke* next = given_.sequences;
        for (const VariantSet::Description& variant : code_.variants()->descriptions())
            read_sequence(*next++, variant);
        if (given_.partition) read_partition();
        return std::move(call_);
    }

private:
    OperationCall::Extent read_extent(const cl_extent_yoke& given) const {
        require_value(given.axis <= CL_NO_AXIS_YOKE, "an extent names no axis");
        require_value(given.count <= max_bytes, "an extent is too long");
        OperationCall::Extent extent{given.count, given.stride_bytes, given.axis};
        if (given.axis == CL_NO_AXIS_YOKE) return extent;
        const std::uint64_t tiles = tiles_[given.axis];
        if (!given.bounds) {
            extent.per_tile = std::min(given.per_tile, given.count);
            require_value(extent.per_tile > 0 && Wide{extent.per_tile} * tiles <= INT64_MAX,
                          "an extent gives a tile no indices, or too many");
            return extent;
        }
        require_value(tiles <= max_bounded_tiles, "too many tiles have bounds of their own");
        extent.bounds.assign(given.bounds, given.bounds + 2 * tiles);
        for (std::size_t i = 0; i < extent.bounds.size(); i += 2) {
            require_value(
                given.bounds[i] <= given.bounds[i + 1] && given.bounds[i + 1] <= given.count,
                "a tile's bounds lie outside their extent");
        }
        return extent;
    }

    void read_access(const cl_access_yoke& given) {
        require_value(given.operand < launch_.arguments.list.size(), "an access names no operand");
        require_value(given.mode <= CL_ACCESS_OVERWRITE_YOKE, "an access has no such mode");
        require_value(given.mode == CL_ACCESS_READ_YOKE || code_.may_write_through(given.operand),
                      "an access writes an operand that is only read");
        require_value(given.element_bytes > 0, "an access has elements of no size");
        OperationCall::Access& access = call_.accesses.emplace_back(OperationCall::Access{
            given.operand, given.mode, given.offset_bytes, given.element_bytes});
        Wide begin = given.offset_bytes;
        Wide end = begin + given.element_bytes;
        for (const cl_extent_yoke& extent : given.extents) {
            if (extent.count == 0) continue;
            access.extents.push_back(read_extent(extent));
            (extent.stride_bytes < 0 ? begin : end) +=
                Wide{extent.stride_bytes} * (extent.count - 1);
        }
        const Buffer* buffer = launch_.arguments.list[given.operand].buffer.get();
        require_value(buffer && begin >= 0 && end <= buffer->size_bytes(),
                      "an access lies outside its buffer");
    }

    void read_sequence(const cl_sequence_yoke& given, const VariantSet::Description& variant) {
        OperationCall::Sequence& sequence = call_.sequences.emplace_back();
        Wide parts = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::uint64_t limit = given.max_tiles[axis];
            sequence.max_tiles[axis] = limit == 0 ? tiles_[axis] : std::min(limit, tiles_[axis]);
            parts *= (tiles_[axis] - 1) / sequence.max_tiles[axis] + 1;
        }
        require_value(parts <= max_parts, "max_tiles cuts the grid into too many parts");
        for (const auto& scratch :
             checked_list(given.scratch, given.scratch_count, max_scratch_buffers)) {
            double bytes = scratch.bytes;
            for (std::size_t axis = 0; axis < 3; ++axis)
                bytes *= scratch.axes >> axis & 1 ? sequence.max_tiles[axis] : 1;
            require_value(bytes > 0 && bytes <= max_bytes,
                          "a scratch buffer is empty or too large");
            sequence.scratch.push_back(scratch);
        }
        require_value(given.step_count > 0, "a sequence has no steps");
        for (const cl_step_yoke& step : checked_list(given.steps, given.step_count, max_steps)) {
            require_value(step.kernel < variant.kernels.size(), "a step names no kernel");
            sequence.steps.push_back(read_step(step, variant.kernels[step.kernel], sequence));
        }
        require_value(has_steps_for_all_tiles(sequence), "a sequence has no step for some tile");
    }

    bool has_steps_for_all_tiles(const OperationCall::Sequence& sequence) const {
        const auto has_step = [&](std::uint64_t only_tile) {
            return std::ranges::count(sequence.steps, only_tile, &OperationCall::Step::only_tile) >
                   0;
        };
        if (has_step(0)) return true;
        std::uint64_t covered = 0;
        while (covered < tiles_[0] && has_step(covered + 1)) ++covered;
        return covered == tiles_[0];
    }

    OperationCall::Step read_step(const cl_step_yoke& given, const VariantSet::Kernel& kernel,
                                  const OperationCall::Sequence& sequence) {
        OperationCall::Step step{.kernel = given.kernel, .only_tile = given.only_tile};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const cl_group_count_yoke& rule = step.groups[axis] = given.groups[axis];
            const auto is_count = [](std::uint64_t n) { return n > 0 && n <= max_along_an_axis; };
            require_value(is_count(rule.groups) && (rule.axis == CL_NO_AXIS_YOKE ||
                                                    (rule.axis < 3 && is_count(rule.tiles))),
                          "a step's count of groups is zero, too large or on no axis");
            require(group_count(rule, sequence.max_tiles) <=
                        max_along_an_axis / kernel.local_size[axis],
                    CL_INVALID_GLOBAL_WORK_SIZE, "a step has 2^31 work-items along an axis");
        }
        for (const auto& argument :
             checked_list(given.arguments, given.argument_count, max_arguments))
            step.arguments.push_back(read_argument(argument, sequence));
        return step;
    }

    OperationCall::Argument read_argument(const cl_argument_yoke& given,
                                          const OperationCall::Sequence& sequence) {
        if (given.kind == CL_ARGUMENT_TILES_YOKE) return {given.kind, 0, sizeof(cl_long8)};
        if (given.kind == CL_ARGUMENT_OPERAND_YOKE || given.kind == CL_ARGUMENT_SCRATCH_YOKE) {
            require(given.index < (given.kind == CL_ARGUMENT_OPERAND_YOKE
                                       ? launch_.arguments.list.size()
                                       : sequence.scratch.size()),
                    CL_INVALID_ARG_INDEX, "an argument names no operand or scratch buffer");
            return {given.kind, given.index};
        }
        require(given.kind == CL_ARGUMENT_VALUE_YOKE && given.value, CL_INVALID_ARG_VALUE,
                "an argument is null or of no known kind");
        require(given.value_bytes > 0 && given.value_bytes <= max_value_bytes, CL_INVALID_ARG_SIZE,
                "a value is empty or has more than 1,024 bytes");
        const auto offset = static_cast<std::uint32_t>(call_.values.size());
        const auto* bytes = static_cast<const std::byte*>(given.value);
        call_.values.insert(call_.values.end(), bytes, bytes + given.value_bytes);
        return {given.kind, offset, static_cast<std::uint32_t>(given.value_bytes)};
    }

    void read_partition() {
        require_value(given_.partition_axis < 3, "the partition names no axis");
        call_.partition_axis = given_.partition_axis;
        Wide total = 0;
        for (const auto& member : code_.machine().team.members) {
            const std::uint64_t tiles = given_.partition[member->index()];
            total += tiles;
            if (tiles == 0) continue;
            if (!code_.kernel_on(*member, Variant::whole))
                throw ApiError(CL_BUILD_PROGRAM_FAILURE, code_.failure_on(*member));
            call_.partition.push_back({member->id(), static_cast<double>(tiles)});
        }
        require_value(total == tiles_[call_.partition_axis],
                      "the partition does not add up to the tiles along its axis");
    }

    KernelCode& code_;
    const cl_call_yoke& given_;
    Launch& launch_;
    const Triple& tiles_;
    OperationCall call_;
};

}  // namespace

Launch checked_operation_call(const EnqueueCall& enqueue, const TiledOperation& operation,
                              const cl_call_yoke& call) {
    Launch launch{.code = operation.code(), .shape = {.dimensions = 3}};
    Wide tiles = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        tiles *= launch.shape.global_size[axis] = std::min(call.tiles[axis], max_bytes);
        require(call.tiles[axis] <= max_along_an_axis && tiles <= max_bytes,
                CL_INVALID_GLOBAL_WORK_SIZE, "there are too many tiles");
    }
    const std::size_t operand_count = launch.code->signature().arguments.size();
    for (cl_mem operand : checked_list(call.operands, operand_count, operand_count)) {
        launch.arguments.list.push_back(
            {.buffer = operand ? ref_to(enqueue.buffer(operand)) : nullptr});
    }
    launch.call = std::make_shared<OperationCall>(CallReader(operation, call, launch).read());
    if (call.partition) launch.partitioner = operation.partitioner();
    launch.code->home();
    return launch;
}

}  // namespace yoke::runtime::api
