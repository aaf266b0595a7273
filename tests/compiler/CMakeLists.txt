yoke_test(compiler_test
    SOURCES
        analyse_test.cpp
        cache_test.cpp
        child_process_test.cpp
        plain_source_test.cpp
        directive_test.cpp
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

find_library(YOKE_OCLGRIND oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)
set(vendors "${CMAKE_CURRENT_BINARY_DIR}/vendors/")
file(WRITE "${vendors}pocl.icd" "libpocl.so.2\n")
file(WRITE "${vendors}oclgrind.icd" "${YOKE_OCLGRIND}\n")

yoke_test(window_test
    SOURCES ../cpu/engine.cpp reference_device.cpp window_fixture.cpp window_test.cpp
    USES yoke_compiler_client yoke_opencl_loader)
yoke_embed(window_test windows.cl ../../bench/kernels/matrix.cl ../../bench/kernels/stencil.cl)
add_dependencies(window_test yoke-compile)
target_compile_definitions(window_test PRIVATE
    YOKE_COMPILE="$<TARGET_FILE:yoke-compile>" YOKE_TEST_VENDORS="${vendors}")
