# Libraries that several folders use. scripts/packages lists the Debian packages that hold them.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

find_library(YOKE_XXHASH_LIBRARY xxhash REQUIRED)
add_library(yoke_xxhash INTERFACE)
target_link_libraries(yoke_xxhash INTERFACE ${YOKE_XXHASH_LIBRARY})

# The headers alone: the platform must never link a loader.
find_path(YOKE_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)
add_library(yoke_opencl_headers INTERFACE)
target_include_directories(yoke_opencl_headers SYSTEM INTERFACE ${YOKE_OPENCL_INCLUDE_DIR})
target_compile_definitions(yoke_opencl_headers INTERFACE
    CL_TARGET_OPENCL_VERSION=300
    CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS
    CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_0_APIS
    CL_USE_DEPRECATED_OPENCL_2_1_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)

# For ordinary OpenCL programs: examples, benchmarks and tests.
find_library(YOKE_OPENCL_LOADER OpenCL REQUIRED)
add_library(yoke_opencl_loader INTERFACE)
target_link_libraries(yoke_opencl_loader INTERFACE yoke_opencl_headers ${YOKE_OPENCL_LOADER})

# Only Abseil's inlined vector is used, which needs no library at run time.
find_path(YOKE_ABSEIL_INCLUDE_DIR absl/container/inlined_vector.h REQUIRED)
add_library(yoke_abseil_headers INTERFACE)
target_include_directories(yoke_abseil_headers SYSTEM INTERFACE ${YOKE_ABSEIL_INCLUDE_DIR})
