# The BLAS through its C++ interface, and the parts of it that choose and tune kernels.
yoke_library(yoke_test_device SOURCES device.cpp USES yoke-blas)
yoke_test_program(blas_core_tests
    SOURCES model.cpp product_test.cpp submission_test.cpp tuning_test.cpp
    USES yoke_test_device yoke_blas_core yoke_toolkit Threads::Threads)
set_source_files_properties(model.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_test(NAME blas_core_engine COMMAND yoke-cli run --members cpu -- $<TARGET_FILE:blas_core_tests>)
add_test(NAME blas_core_split
    COMMAND yoke-cli run --members cpu,cpu,cpu --policy static -- $<TARGET_FILE:blas_core_tests>
            --gtest_filter=-*EveryCandidate*:*TheGpusKernel*)
set_tests_properties(blas_core_engine blas_core_split PROPERTIES ENVIRONMENT "${numerics_environment}")
