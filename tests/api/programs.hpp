#pragma once

// Short forms for the tests of programs.

#include "tests/api/support.hpp"

namespace yoke::api_test {

inline cl_int build_with(cl_program program, const char* options) {
    return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
}

inline cl_build_status build_status(cl_program program) {
    return build_info(program).get<cl_build_status>(CL_PROGRAM_BUILD_STATUS);
}

/// What the program's kernel `answer` writes last.
inline cl_uint answer_of(cl_program program, size_t groups = 1) {
    const Queue queue = make_queue();
    const Buffer out = make_buffer(groups * group_size * sizeof(cl_uint));
    const Kernel kernel = create(clCreateKernel, program, "answer");
    set_arguments(kernel, out);
    launch(queue, kernel, groups * group_size);
    return contents(queue, out).back();
}

inline Bytes binary_of(cl_program program) {
    Bytes binary(info(program).get<size_t>(CL_PROGRAM_BINARY_SIZES));
    cl_uchar* target = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof target, &target, nullptr));
    return binary;
}

struct Loaded {
    Program program;
    cl_int code = CL_SUCCESS;
    cl_int binary_status = CL_INVALID_VALUE;
};

inline Loaded load(const Bytes& binary) {
    const cl_device_id only = device();
    const size_t length = binary.size();
    const cl_uchar* bytes = binary.data();
    Loaded loaded;
    loaded.program = Program{clCreateProgramWithBinary(context(), 1, &only, &length, &bytes,
                                                       &loaded.binary_status, &loaded.code)};
    return loaded;
}

}  // namespace yoke::api_test
