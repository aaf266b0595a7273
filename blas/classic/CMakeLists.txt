# The classic interfaces: CLBlast's C API on buffers, and CBLAS and Fortran on host arrays.

yoke_library(yoke_blas_operands SOURCES operands.cpp USES yoke_opencl_headers)
target_include_directories(yoke_blas_operands PUBLIC "${PROJECT_SOURCE_DIR}/include")
yoke_library(yoke_blas_classic SOURCES perform.cpp USES yoke_blas_operands yoke-blas)

function(yoke_export_only target map)
    cmake_path(ABSOLUTE_PATH map)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${map},--no-undefined")
    set_target_properties(${target} PROPERTIES LINK_DEPENDS "${map}")
endfunction()

add_library(yoke-clblast SHARED
    clblast/batches.cpp clblast/boundary.cpp clblast/convolution.cpp clblast/housekeeping.cpp
    clblast/level1.cpp clblast/matrices.cpp clblast/status.cpp)
target_link_libraries(yoke-clblast PRIVATE yoke_blas_classic)
yoke_export_only(yoke-clblast clblast/exports.map)
# When it is loaded through its links in lib/yoke/clblast, $ORIGIN is that folder.
set_target_properties(yoke-clblast PROPERTIES SOVERSION 0 INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")

add_library(yoke-netlib-device MODULE
    netlib/device/connection.cpp netlib/device/footprint.cpp netlib/device/module.cpp
    netlib/device/routines.cpp netlib/device/staging.cpp)
target_link_libraries(yoke-netlib-device PRIVATE yoke_blas_classic)
yoke_export_only(yoke-netlib-device netlib/device/exports.map)

# It is preloaded into every process of a job, so it needs nothing but the C library.
add_library(yoke-netlib SHARED
    netlib/dispatch.cpp netlib/errors.cpp netlib/level1.cpp netlib/matrices.cpp netlib/own_blas.cpp
    netlib/signature.cpp netlib/worth.cpp)
target_link_libraries(yoke-netlib PRIVATE yoke_blas_operands ${CMAKE_DL_LIBS})
target_compile_definitions(yoke-netlib PRIVATE YOKE_DEVICE_MODULE="libyoke-netlib-device.so")
target_compile_options(yoke-netlib PRIVATE -fno-exceptions)
target_compile_options(yoke_blas_operands PRIVATE -fno-exceptions)
target_link_options(yoke-netlib PRIVATE LINKER:--as-needed,-z,nodelete)
yoke_export_only(yoke-netlib netlib/exports.map)
set_target_properties(yoke-netlib PROPERTIES SOVERSION 0)
add_dependencies(yoke-netlib yoke-netlib-device)

add_subdirectory(../package package)
