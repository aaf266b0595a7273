// Kernel objects, their arguments, and what work-items see.

#include <bit>

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

using testing::ElementsAre;

constexpr size_t items = 12 * group_size;

class Kernels : public testing::Test {
protected:
    cl_int enqueue(cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
                   const size_t* local) {
        return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, 0, nullptr,
                                      nullptr);
    }

    Queue queue = make_queue();
    Buffer data = buffer_of(sequence(items));
    Kernel add_one = kernel_with("add", data, cl_uint{1});
};

Info argument_info(cl_kernel kernel, cl_uint index) {
    return Info{std::bind_front(clGetKernelArgInfo, kernel, index)};
}

Info group_info(cl_kernel kernel, cl_device_id asked = device()) {
    return Info{std::bind_front(clGetKernelWorkGroupInfo, kernel, asked)};
}

TEST_F(Kernels, AnswerEveryQuery) {
    const Kernel kernel = kernel_with("rotate_in_group");
    const Info about = info(kernel);
    EXPECT_EQ(about.text(CL_KERNEL_FUNCTION_NAME), "rotate_in_group");
    EXPECT_EQ(about.get<cl_uint>(CL_KERNEL_NUM_ARGS), 1);
    EXPECT_EQ(about.get<cl_context>(CL_KERNEL_CONTEXT), context());
    EXPECT_EQ(about.get<cl_program>(CL_KERNEL_PROGRAM), shared_program());
    EXPECT_THAT(about.text(CL_KERNEL_ATTRIBUTES),
                testing::ContainsRegex("reqd_work_group_size\\(16, ?1, ?1\\)"));
    EXPECT_EQ(info(add_one).text(CL_KERNEL_ATTRIBUTES), "");
    EXPECT_EQ(about.error(unknown_name), CL_INVALID_VALUE);
}

TEST_F(Kernels, AnswerEveryWorkGroupQuery) {
    const Kernel kernel = kernel_with("rotate_in_group");
    const Info fixed = group_info(kernel);
    EXPECT_THAT(fixed.get<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE), ElementsAre(16, 1, 1));
    EXPECT_GE(fixed.get<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE), 16 * sizeof(cl_uint));

    const Info free = group_info(add_one, nullptr);
    EXPECT_THAT(free.get<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE), ElementsAre(0, 0, 0));
    EXPECT_GE(free.get<size_t>(CL_KERNEL_WORK_GROUP_SIZE), group_size);
    EXPECT_LE(free.get<size_t>(CL_KERNEL_WORK_GROUP_SIZE),
              info(device()).get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    const auto multiple = free.get<size_t>(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    EXPECT_TRUE(std::has_single_bit(multiple) && multiple <= 128) << multiple;
    free.get<cl_ulong>(CL_KERNEL_PRIVATE_MEM_SIZE);
    EXPECT_EQ(free.error(CL_KERNEL_GLOBAL_WORK_SIZE), CL_INVALID_VALUE);
    EXPECT_EQ(free.error(unknown_name), CL_INVALID_VALUE);
}

TEST_F(Kernels, CountLocalArgumentsInTheirLocalMemory) {
    const Kernel kernel = kernel_with("sum_groups", data, data, LocalMemory{4000});
    EXPECT_GE(group_info(kernel).get<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE), 4000);
}

TEST_F(Kernels, DescribeTheirArguments) {
    const auto described = [](const char* name, cl_uint index) {
        const Kernel kernel = kernel_with(name);
        const Info about = argument_info(kernel, index);
        EXPECT_EQ(about.get<cl_uint>(CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_NONE);
        return std::tuple{about.text(CL_KERNEL_ARG_NAME), about.text(CL_KERNEL_ARG_TYPE_NAME),
                          about.get<cl_uint>(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                          about.get<cl_bitfield>(CL_KERNEL_ARG_TYPE_QUALIFIER)};
    };
    using testing::FieldsAre;
    EXPECT_THAT(described("weigh", 0), FieldsAre("out", "uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                                 CL_KERNEL_ARG_TYPE_RESTRICT));
    EXPECT_THAT(described("weigh", 1), FieldsAre("weights", "uint*", CL_KERNEL_ARG_ADDRESS_CONSTANT,
                                                 CL_KERNEL_ARG_TYPE_CONST));
    EXPECT_THAT(described("weigh", 2), FieldsAre("extra", "uint*", CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                                 CL_KERNEL_ARG_TYPE_CONST));
    EXPECT_THAT(described("sum_groups", 2),
                FieldsAre("scratch", "uint*", CL_KERNEL_ARG_ADDRESS_LOCAL, 0));
    EXPECT_THAT(described("by_value", 2),
                FieldsAre("record", "Record", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0));
    EXPECT_THAT(described("by_value", 3),
                FieldsAre("point", "float3", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0));
    EXPECT_EQ(argument_info(add_one, 2).error(CL_KERNEL_ARG_NAME), CL_INVALID_ARG_INDEX);
    EXPECT_EQ(argument_info(add_one, 0).error(unknown_name), CL_INVALID_VALUE);
}

TEST_F(Kernels, RefusedArgumentsLeaveTheOldOnesInPlace) {
    const cl_ulong wide = 99;
    EXPECT_EQ(clSetKernelArg(add_one, 2, 4, &wide), CL_INVALID_ARG_INDEX);
    EXPECT_EQ(clSetKernelArg(add_one, 1, 8, &wide), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(clSetKernelArg(add_one, 1, 2, &wide), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(clSetKernelArg(add_one, 1, 4, nullptr), CL_INVALID_ARG_VALUE);
    EXPECT_EQ(clSetKernelArg(add_one, 0, 4, data.list()), CL_INVALID_ARG_SIZE);
    const Kernel with_local = kernel_with("sum_groups");
    EXPECT_EQ(clSetKernelArg(with_local, 2, 8, &wide), CL_INVALID_ARG_VALUE);
    EXPECT_EQ(clSetKernelArg(with_local, 2, 0, nullptr), CL_INVALID_ARG_SIZE);
    launch(queue, add_one, items);
    EXPECT_EQ(contents(queue, data), sequence(items, 1));
}

TEST_F(Kernels, TakeScalarsStructsAndVectorsByValue) {
    struct Record {
        cl_char tag;
        cl_long wide;
        cl_short parts[3];
    };
    const Buffer out = make_buffer(items * 8 * sizeof(cl_long));
    launch(queue,
           kernel_with("by_value", out, cl_char{-3}, Record{'t', -(1L << 40), {1, 2, -7}},
                       cl_float3{{10, 20, 30}}, cl_ushort2{{5, 65535}}),
           items);
    std::vector<cl_long> expected;
    for (size_t i = 0; i < items; ++i) {
        expected.insert(expected.end(), {-3, 't', -(1L << 40), -7, 10, 30, 65535, 12});
    }
    EXPECT_EQ(contents<cl_long>(queue, out), expected);
}

TEST_F(Kernels, TakeConstantAndNullBuffers) {
    const Buffer weights = buffer_of(Words{105, 70, 42, 30});
    const Buffer extra = buffer_of(sequence(items));
    const Kernel kernel = kernel_with("weigh", data, weights, Buffer{});
    launch(queue, kernel, items);
    EXPECT_EQ(contents(queue, data), Words(items, 1210));
    set_argument(kernel, 2, extra);
    launch(queue, kernel, items);
    EXPECT_EQ(contents(queue, data), sequence(items, 210));
    check(clSetKernelArg(kernel, 2, sizeof(cl_mem), nullptr));
    launch(queue, kernel, items);
    EXPECT_EQ(contents(queue, data), Words(items, 1210));
}

TEST_F(Kernels, ReadOverlappingSubBuffersToTheirEndsAsConstantAndGlobal) {
    constexpr size_t count = 8192;
    constexpr size_t bytes = count * sizeof(cl_uint);
    const Program program = build(R"(
        kernel void sum(global uint* out, constant uint* a, global const uint* b) {
            out[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
        })");
    const Kernel sum = create(clCreateKernel, program, "sum");
    const Buffer parent = buffer_of(sequence(16 * count));
    const Buffer out = make_buffer(bytes);
    for (const cl_uint first : {0, 1024, 2048, 100 * 1024}) {
        const Buffer a = make_sub_buffer(parent, first * sizeof(cl_uint), bytes);
        const Buffer b = make_sub_buffer(parent, 3072 * sizeof(cl_uint), bytes);
        set_arguments(sum, out, a, b);
        launch(queue, sum, count);
        EXPECT_EQ(contents(queue, out), sequence(count, first + 3072, 2));
    }
}

TEST_F(Kernels, ShareLocalMemoryWithinAGroup) {
    const Buffer sums = make_buffer(12 * sizeof(cl_uint));
    launch(queue, kernel_with("sum_groups", sums, data, LocalMemory{group_size * 4}), items);
    EXPECT_EQ(contents(queue, sums), sequence(12, 120, 256));
}

TEST_F(Kernels, CaptureTheirArgumentsAtEnqueue) {
    const Buffer other = make_buffer(items * sizeof(cl_uint));
    const Event gate = make_user_event();
    launch(queue, add_one, items, {gate});
    set_arguments(add_one, other, cl_uint{20});
    launch(queue, add_one, items);
    set_arguments(add_one, data, cl_uint{300});
    complete(gate);
    EXPECT_EQ(contents(queue, data), sequence(items, 1));
    EXPECT_EQ(contents(queue, other), Words(items, 20));
}

TEST_F(Kernels, ClonesStartWithTheArgumentsAndThenGoTheirOwnWay) {
    const Kernel clone = create(clCloneKernel, add_one);
    set_argument(add_one, 1, cl_uint{20});
    launch(queue, clone, items);
    set_argument(clone, 1, cl_uint{300});
    launch(queue, add_one, items);
    EXPECT_EQ(contents(queue, data), sequence(items, 21));
}

TEST_F(Kernels, RefusedLaunchesChangeNothing) {
    const Triple global{items, 1, 1};
    const size_t uneven = 7;
    const size_t far = SIZE_MAX - 5;
    EXPECT_EQ(enqueue(add_one, 0, nullptr, global.data(), nullptr), CL_INVALID_WORK_DIMENSION);
    EXPECT_EQ(enqueue(add_one, 4, nullptr, global.data(), nullptr), CL_INVALID_WORK_DIMENSION);
    EXPECT_EQ(enqueue(add_one, 1, nullptr, &items, &uneven), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_EQ(enqueue(add_one, 1, &far, &items, &group_size), CL_INVALID_GLOBAL_OFFSET);
    EXPECT_EQ(enqueue(kernel_with("add", data), 1, nullptr, &items, &group_size),
              CL_INVALID_KERNEL_ARGS);

    const Info limits = info(device());
    const auto widest = limits.list<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
    EXPECT_EQ(enqueue(add_one, 2, nullptr, widest.data(), widest.data()),
              CL_INVALID_WORK_GROUP_SIZE);
    const size_t too_wide = widest[0] + 1;
    EXPECT_THAT(enqueue(add_one, 1, nullptr, &too_wide, &too_wide),
                testing::AnyOf(CL_INVALID_WORK_ITEM_SIZE, CL_INVALID_WORK_GROUP_SIZE));
    const LocalMemory too_much{2 * limits.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)};
    EXPECT_EQ(
        enqueue(kernel_with("sum_groups", data, data, too_much), 1, nullptr, &items, &group_size),
        CL_OUT_OF_RESOURCES);
    EXPECT_EQ(contents(queue, data), sequence(items));
}

TEST_F(Kernels, RunOnlyAtTheirRequiredGroupSize) {
    const Kernel kernel = kernel_with("rotate_in_group", data);
    const size_t other = 8;
    EXPECT_EQ(enqueue(kernel, 1, nullptr, &items, &other), CL_INVALID_WORK_GROUP_SIZE);
    launch(queue, kernel, items);
    Words expected = sequence(items, 1);
    for (size_t last = 15; last < items; last += 16) expected[last] -= 16;
    EXPECT_EQ(contents(queue, data), expected);
}

TEST_F(Kernels, EmptyLaunchDoesNothingButKeepsItsPlaceInTheOrder) {
    const Event gate = make_user_event();
    const Event empty = launch(queue, add_one, 0, {gate});
    check(clFlush(queue));
    let_stray_work_run();
    EXPECT_GT(status(empty), CL_COMPLETE);
    complete(gate);
    wait(empty);
    EXPECT_EQ(contents(queue, data), sequence(items));
}

TEST_F(Kernels, TaskIsOneWorkItem) {
    check(clEnqueueTask(queue, add_one, 0, nullptr, nullptr));
    Words expected = sequence(items);
    expected[0] = 1;
    EXPECT_EQ(contents(queue, data), expected);
}

TEST_F(Kernels, AtomicsActAcrossAllGroups) {
    const Buffer bins = buffer_of(sequence(8));
    launch(queue, kernel_with("histogram", bins, data), items);
    EXPECT_EQ(contents(queue, bins), sequence(8, items / 8));

    const Buffer next = buffer_of(Words{1000});
    launch(queue, kernel_with("take_ticket", next, data), items);
    Words tickets = contents(queue, data);
    std::ranges::sort(tickets);
    EXPECT_EQ(tickets, sequence(items, 1000));
    EXPECT_THAT(contents(queue, next), ElementsAre(1000 + items));
}

/// What the `ask_` kernels must write.
Words work_item_answers(const Range& range) {
    Words answers;
    const auto& [dimensions, global, local, offset] = range;
    for (size_t item = 0; item < global[0] * global[1] * global[2]; ++item) {
        answers.push_back(dimensions);
        for (size_t axis = 0, rest = item; axis < 3; rest /= global[axis++]) {
            const size_t at = rest % global[axis];
            for (const size_t answer :
                 {at + offset[axis], global[axis], offset[axis], at % local[axis], local[axis],
                  at / local[axis], global[axis] / local[axis]}) {
                answers.push_back(static_cast<cl_uint>(answer));
            }
        }
    }
    return answers;
}

class WorkItems : public Kernels, public testing::WithParamInterface<const char*> {};

INSTANTIATE_TEST_SUITE_P(, WorkItems,
                         testing::Values("ask_directly", "ask_in_helpers", "ask_in_called_kernel"),
                         [](const auto& test) { return test.param; });

TEST_P(WorkItems, SeeTheWholeLaunch) {
    const Range ranges[] = {{1, {7 * group_size, 1, 1}, {group_size, 1, 1}},
                            {1, {7 * group_size, 1, 1}, {group_size, 1, 1}, {1001, 0, 0}},
                            {2, {8, 21, 1}, {4, 3, 1}, {5, 70, 0}},
                            {2, {28, 3, 1}, {4, 3, 1}},
                            {3, {4, 6, 10}, {2, 2, 2}, {1, 2, 3}},
                            {3, {2, 14, 2}, {2, 2, 2}}};
    for (const Range& range : ranges) {
        const Words expected = work_item_answers(range);
        const Buffer out = make_buffer(expected.size() * sizeof(cl_uint));
        launch(queue, kernel_with(GetParam(), out), range);
        EXPECT_EQ(contents(queue, out), expected) << "range " << &range - ranges;
    }
}

TEST_F(Kernels, AllItemsSeeAGroupsCopyAfterWaitingForIt) {
    Words expected = sequence(6 * group_size);
    const Buffer words = buffer_of(expected);
    launch(queue, kernel_with("reverse_in_groups", words), expected.size());
    for (cl_uint& value : expected) value ^= group_size - 1;
    EXPECT_EQ(contents(queue, words), expected);
}

TEST_F(Kernels, AllItemsAgreeOnAChosenLocalSize) {
    for (Range range : {Range{1, {6000, 1, 1}}, Range{1, {1009, 1, 1}}, Range{3, {30, 14, 9}}}) {
        const Buffer out = make_buffer(work_item_answers(range).size() * sizeof(cl_uint));
        check(enqueue(kernel_with("ask_directly", out), range.dimensions, nullptr,
                      range.global.data(), nullptr));
        const Words answers = contents(queue, out);
        range.local = {answers[5], answers[12], answers[19]};
        ASSERT_THAT(range.local, testing::Each(testing::Gt(0)));
        EXPECT_EQ(answers, work_item_answers(range));
    }
}

}  // namespace
}  // namespace yoke::api_test
