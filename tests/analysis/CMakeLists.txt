yoke_test(analysis_tests
    SOURCES
        analysed_kernel.cpp
        atomics_test.cpp
        directives_test.cpp
        footprint_test.cpp
        generated_kernel_test.cpp
        image_footprint_test.cpp
        index_arrays_test.cpp
        kernel_generator.cpp
        stores_test.cpp
        summary_test.cpp
    USES yoke_compiler_client yoke_summary fmt::fmt)
add_dependencies(analysis_tests yoke-compile)
target_compile_definitions(analysis_tests PRIVATE "YOKE_COMPILE_PATH=\"$<TARGET_FILE:yoke-compile>\"")
