yoke_test_program(sparse_tests
    SOURCES choice_test.cpp formats_test.cpp interface_test.cpp samples.cpp solver_test.cpp
    USES yoke-sparse yoke_sparse_core yoke_test_device yoke_toolkit)
set_source_files_properties(samples.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(sparse_tests PRIVATE
    REAL_MATRICES="${PROJECT_SOURCE_DIR}/../shared/matrices")

add_test(NAME sparse_engine COMMAND yoke-cli run --members cpu -- $<TARGET_FILE:sparse_tests>)
add_test(NAME sparse_split
    COMMAND yoke-cli run --members cpu,cpu,cpu --policy static -- $<TARGET_FILE:sparse_tests>
            --gtest_filter=-Choice*:GpuKernels*)
set_tests_properties(sparse_engine sparse_split PROPERTIES ENVIRONMENT "${numerics_environment}")
