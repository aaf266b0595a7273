find_library(YOKE_OCLGRIND oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)

yoke_test(cpu_test
    SOURCES
        ../compiler/reference_device.cpp
        coalesce_test.cpp
        engine.cpp
        generated_kernel_test.cpp
        global_memory_test.cpp
        kernel_generator.cpp
        native_code_test.cpp
    USES yoke_compiler_client yoke_opencl_loader)
add_dependencies(cpu_test yoke-compile)
target_compile_definitions(cpu_test PRIVATE
    YOKE_COMPILE="$<TARGET_FILE:yoke-compile>" YOKE_OCLGRIND="${YOKE_OCLGRIND}")
