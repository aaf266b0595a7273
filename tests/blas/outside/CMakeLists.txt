# Another project, which test_packages.py builds against a copy of the build's lib/ and include/.
cmake_minimum_required(VERSION 3.25)
project(Outside LANGUAGES C CXX)

find_package(YokeBlas 0.1 REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
foreach(source algebra.cpp blas.cpp clblast.c netlib.c sparse.c)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE Yoke::${name})
endforeach()
