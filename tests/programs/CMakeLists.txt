# Whole programs, run through the yoke command as a user would.
add_library(fake_driver MODULE fake_driver.cpp)
target_link_libraries(fake_driver PRIVATE yoke_opencl_headers ${CMAKE_DL_LIBS})
target_include_directories(fake_driver PRIVATE "${PROJECT_SOURCE_DIR}")
set_target_properties(fake_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

# The system's own Python is the one that has the distribution's PyOpenCL.
find_program(YOKE_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(subject auto cache command compare directives drivers engine habits loading pool policies printf
                report simulate sparse splits trace tune emulation workloads pyopencl gpu)
    add_test(NAME programs_${subject}
        COMMAND ${YOKE_PYTHON} -B -m unittest -v test_${subject}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(programs_${subject} PROPERTIES
        ENVIRONMENT "YOKE_TEST_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
set_tests_properties(programs_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "there is no GPU")
