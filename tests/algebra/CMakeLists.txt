find_program(YOKE_PYTHON python3 HINTS /usr/bin REQUIRED)

yoke_test_program(algebra_tests
    SOURCES edges_test.cpp mappings_test.cpp plans_test.cpp random_test.cpp serial.cpp
    USES yoke-algebra yoke_toolkit Threads::Threads)
set_source_files_properties(serial.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_test(NAME algebra_engine COMMAND yoke-cli run --members cpu -- $<TARGET_FILE:algebra_tests>)
add_test(NAME algebra_split
    COMMAND ${YOKE_PYTHON} -B "${CMAKE_CURRENT_SOURCE_DIR}/check_split.py" $<TARGET_FILE:yoke-cli>
            $<TARGET_FILE:algebra_tests> --gtest_filter=Algebra/*)
add_test(NAME algebra_graphs
    COMMAND yoke-cli run --members cpu,cpu,cpu --policy static -- $<TARGET_FILE:example_graphs>
            "${PROJECT_SOURCE_DIR}/examples/algebra/roads.mtx")
add_test(NAME algebra_points
    COMMAND yoke-cli run --members cpu,cpu,cpu --policy static -- $<TARGET_FILE:example_points>)
add_test(NAME algebra_pocl COMMAND example_points)
add_test(NAME algebra_bench
    COMMAND yoke-cli run --members cpu -- $<TARGET_FILE:yoke-algebra-bench> --size test --repeats 1)
set_tests_properties(algebra_engine algebra_split algebra_graphs algebra_points algebra_bench
    PROPERTIES ENVIRONMENT "${numerics_environment}")
# The first leaves most kernels in the cache.
set_tests_properties(algebra_split PROPERTIES DEPENDS algebra_engine)
set_tests_properties(algebra_pocl PROPERTIES
    ENVIRONMENT "${numerics_environment};OCL_ICD_VENDORS=libpocl.so.2")
