# Makes the build folder a prefix for other projects. Every path in it is relative, so that lib/ and
# include/ can be copied anywhere together.

set(prefix "${PROJECT_BINARY_DIR}")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/include/yoke/*")
foreach(header IN LISTS headers)
    configure_file("${PROJECT_SOURCE_DIR}/${header}" "${prefix}/${header}" COPYONLY)
endforeach()

# CLBlast's own file names get folders of their own, so that they hide CLBlast only when asked to.
file(CONFIGURE OUTPUT "${prefix}/include/yoke/clblast/clblast_c.h"
     CONTENT "#include \"../clblast_c.h\"\n")
file(MAKE_DIRECTORY "${prefix}/lib/yoke/clblast")
foreach(name libclblast.so libclblast.so.1)
    file(CREATE_LINK ../../libyoke-clblast.so.0 "${prefix}/lib/yoke/clblast/${name}" SYMBOLIC)
endforeach()

include(CMakePackageConfigHelpers)
configure_file(YokeBlasConfig.cmake "${prefix}/lib/cmake/YokeBlas/YokeBlasConfig.cmake" COPYONLY)
write_basic_package_version_file("${prefix}/lib/cmake/YokeBlas/YokeBlasConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion)

function(yoke_pkg_config name description cflags libs)
    configure_file(library.pc.in "${prefix}/lib/pkgconfig/${name}.pc" @ONLY)
endfunction()

yoke_pkg_config(yoke-blas "Yoke's BLAS: the C++ API" [[-I${includedir}]] -lOpenCL)
yoke_pkg_config(yoke-clblast "Yoke's BLAS: CLBlast's C API"
                [[-I${includedir} -I${includedir}/yoke/clblast]] -lOpenCL)
yoke_pkg_config(yoke-sparse "Yoke's sparse matrices" [[-I${includedir}]] "-lyoke-blas -lOpenCL")
yoke_pkg_config(yoke-algebra "Yoke's matrix expressions" [[-I${includedir}]] "")
yoke_pkg_config(yoke-netlib "Yoke's BLAS: CBLAS and Fortran on host arrays" "" "")
