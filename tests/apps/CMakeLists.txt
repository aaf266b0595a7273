# A quick few of the real applications. `scripts/test --apps` runs them all.
add_test(NAME applications
    COMMAND ${YOKE_PYTHON} -B run.py clinfo clfft:one_kernel clblast:dot
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(applications PROPERTIES ENVIRONMENT "YOKE_TEST_BUILD=${PROJECT_BINARY_DIR}")
