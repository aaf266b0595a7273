yoke_test(compiler_test
    SOURCES
        analyse_test.cpp
        cache_test.cpp
        child_process_test.cpp
        link_test.cpp
        options_test.cpp
        reference_device.cpp
        resolve_test.cpp
        signature_test.cpp
        split_test.cpp
    USES yoke_compiler_client yoke_opencl_loader)
yoke_embed(compiler_test queries.cl unportable.cl)
add_dependencies(compiler_test yoke-compile)
target_compile_definitions(compiler_test PRIVATE YOKE_COMPILE="$<TARGET_FILE:yoke-compile>")
