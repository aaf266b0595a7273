# The BLAS's classic interfaces and packages, used from outside as a program would.
find_program(YOKE_PYTHON python3 HINTS /usr/bin REQUIRED)

function(yoke_blas_test name)
    add_test(NAME blas_${name} COMMAND ${YOKE_PYTHON} -B -m unittest -v ${ARGN}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(blas_${name} PROPERTIES
        ENVIRONMENT "YOKE_TEST_BUILD=${PROJECT_BINARY_DIR}")
endfunction()

yoke_blas_test(clblast_real test_clblast.Real)
yoke_blas_test(clblast_complex test_clblast.Complex)
yoke_blas_test(clblast_edges test_clblast.Edges)
yoke_blas_test(clblast_pocl test_clblast.OnAnotherPlatform)
yoke_blas_test(netlib test_netlib)
yoke_blas_test(netlib_suite test_netlib_suite)
yoke_blas_test(packages test_packages)

# Compiling kernels takes most of the time. The first two tests share none, and leave them cached.
set_tests_properties(blas_clblast_edges blas_netlib blas_netlib_suite PROPERTIES
    DEPENDS "blas_clblast_real;blas_clblast_complex")
