yoke_test(vector_test
    SOURCES ../cpu/engine.cpp vectoriser_test.cpp
    USES yoke_compiler_client yoke_opencl_headers)
add_dependencies(vector_test yoke-compile)
target_compile_definitions(vector_test PRIVATE YOKE_COMPILE="$<TARGET_FILE:yoke-compile>")
