# find_package(YokeBlas) gives:
#   Yoke::blas      the C++ API, <yoke/blas.hpp>
#   Yoke::clblast   CLBlast's C API, <clblast_c.h> or <yoke/clblast_c.h>
#   Yoke::netlib    the CBLAS and Fortran symbols, for any <cblas.h>
#   Yoke::sparse    sparse matrices, <yoke/sparse.hpp> or <yoke/sparse.h>
#   Yoke::algebra   matrix expressions, <yoke/algebra.hpp>

include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

function(_yoke_blas_import)
    get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." ABSOLUTE)
    foreach(name blas clblast netlib sparse algebra)
        add_library(Yoke::${name} SHARED IMPORTED)
        set_target_properties(Yoke::${name} PROPERTIES
            IMPORTED_LOCATION "${prefix}/lib/libyoke-${name}.so.0"
            IMPORTED_SONAME "libyoke-${name}.so.0")
    endforeach()
    set_target_properties(Yoke::blas PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
        INTERFACE_COMPILE_FEATURES cxx_std_20
        INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
    set_target_properties(Yoke::sparse PROPERTIES INTERFACE_LINK_LIBRARIES Yoke::blas)
    set_target_properties(Yoke::algebra PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
        INTERFACE_COMPILE_FEATURES cxx_std_20)
    set_target_properties(Yoke::clblast PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include;${prefix}/include/yoke/clblast"
        INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
endfunction()

if(NOT TARGET Yoke::blas)
    _yoke_blas_import()
endif()
