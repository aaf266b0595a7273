# The BLAS is an ordinary OpenCL client. Its core is a library apart, since the tuner needs more of
# it than libyoke-blas.so exports.
yoke_library(yoke_blas_core
    SOURCES device/command_order.cpp device/device.cpp device/kernel_source.cpp device/member.cpp
            device/plain_backend.cpp device/variants_backend.cpp device/workspace.cpp
            operations/convolution.cpp operations/gemm_variant.cpp operations/gemv_variant.cpp
            operations/matrix_maps.cpp operations/operands.cpp operations/product.cpp
            operations/product_call.cpp operations/reduction.cpp operations/triangular.cpp
            operations/vector_maps.cpp routines/routine.cpp
            tuning/gemm_candidates.cpp tuning/gemm_parameters.cpp tuning/table.cpp
            tuning/table_file.cpp tuning/search.cpp tuning/trial.cpp
    USES yoke_opencl_loader)
target_include_directories(yoke_blas_core PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(yoke_blas_core PRIVATE nlohmann_json::nlohmann_json)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
include(HopperKernels.cmake)
yoke_embed(yoke_blas_core ${kernels} ${hopper_ptx})

add_library(yoke-blas SHARED library.cpp routines/extras.cpp routines/level1.cpp routines/level2.cpp
                             routines/level3.cpp)
target_link_libraries(yoke-blas PRIVATE yoke_blas_core PUBLIC yoke_opencl_loader)
target_include_directories(yoke-blas PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_options(yoke-blas PRIVATE LINKER:--no-undefined)
set_target_properties(yoke-blas PROPERTIES SOVERSION 0)

add_subdirectory(classic)
