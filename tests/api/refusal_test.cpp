// A refused call reaches the error callback of the context that it was about.

#include "tests/api/support.hpp"

namespace yoke::api_test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Refusals : public testing::Test {
protected:
    static void CL_CALLBACK hear(const char* message, const void* /*detail*/, size_t /*size*/,
                                 void* test) {
        auto& self = *static_cast<Refusals*>(test);
        self.heard.emplace_back(message);
        if (self.react) self.react();
    }

    std::vector<std::string> heard;
    std::function<void()> react;
    cl_device_id only = device();
    Context owner = create(clCreateContext, nullptr, 1, &only, hear, this);
    Queue queue = make_queue(0, owner);
    Buffer buffer = create(clCreateBuffer, owner, 0, 64, nullptr);
};

TEST_F(Refusals, AreHeardOnceWithTheCallTheCodeAndTheReason) {
    EXPECT_EQ(error_of(clCreateBuffer, owner, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
    EXPECT_THAT(heard, ElementsAre(AllOf(HasSubstr("create_buffer"), HasSubstr("size is zero"),
                                         HasSubstr("CL_INVALID_BUFFER_SIZE (-61)"))));
}

TEST_F(Refusals, AreHeardWhicheverObjectTheCallNames) {
    const char* source = "kernel void k() { oops; }";
    const Program program = create(clCreateProgramWithSource, owner, 1, &source, nullptr);
    const Event event = marker(queue);
    clEnqueueMarker(queue, nullptr);
    clGetMemObjectInfo(buffer, unknown_name, 0, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    clSetUserEventStatus(event, CL_COMPLETE);
    clEnqueueSVMUnmap(queue, &source, 0, nullptr, nullptr);
    EXPECT_THAT(heard, ElementsAre(HasSubstr("event"), HasSubstr("no such name"), HasSubstr("oops"),
                                   HasSubstr("not a user event"), HasSubstr("feature")));
}

TEST_F(Refusals, OfAnotherContextAreNotHeardNorAreCallsThatWork) {
    cl_uint word = 1;
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr));
    EXPECT_EQ(error_of(clCreateBuffer, context(), 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
    EXPECT_THAT(heard, IsEmpty());
}

TEST_F(Refusals, OfANewContextAreHeardByItsCallback) {
    EXPECT_EQ(error_of(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_GPU, nullptr, this),
              CL_INVALID_VALUE);
    const cl_context_properties bad[] = {unknown_name, 0, 0};
    EXPECT_EQ(error_of(clCreateContext, bad, 1, &only, hear, this), CL_INVALID_PROPERTY);
    EXPECT_THAT(heard, ElementsAre(HasSubstr("CL_INVALID_PROPERTY")));
}

TEST_F(Refusals, MayBeAnsweredWithCallsOnTheSameObjectsEvenRefusedOnes) {
    react = [&] {
        fill(queue, buffer, 7);
        EXPECT_EQ(clEnqueueMarker(queue, nullptr), CL_INVALID_VALUE);
    };
    const Event failed = create(clCreateUserEvent, owner);
    check(clSetUserEventStatus(failed, -1));
    cl_uint word = 0;
    EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &word, 1, failed.list(), nullptr),
              CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT_EQ(heard.size(), 1);
    EXPECT_EQ(contents(queue, buffer), Words(16, 7));
}

}  // namespace
}  // namespace yoke::api_test
