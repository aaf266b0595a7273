add_executable(yoke-spmv-bench
    main.cpp contest.cpp problem.cpp report.cpp settings.cpp stopwatch.cpp yoke_contender.cpp
    matrices/catalogue.cpp matrices/lattice.cpp matrices/lengths.cpp matrices/mesh.cpp
    matrices/pattern.cpp matrices/scatter.cpp
    peers/cuda_api.cpp peers/cusparse.cpp peers/peer.cpp
    ../harness/device.cpp ../harness/parallel.cpp ../harness/peak_memory.cpp)
target_link_libraries(yoke-spmv-bench PRIVATE
    yoke-sparse yoke_toolkit yoke_opencl_loader CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
# The matrices must not depend on whether the host fuses products and sums.
target_compile_options(yoke-spmv-bench PRIVATE -ffp-contract=off)
# Nothing in it is timed, and optimising CLI11 would dominate the build.
set_source_files_properties(settings.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Each CPU peer is a module, so that the program runs where its library or OpenMP is missing.
function(yoke_spmv_peer name)
    add_library(yoke-spmv-${name} MODULE peers/${name}.cpp)
    target_include_directories(yoke-spmv-${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(yoke-spmv-${name} PRIVATE ${ARGN})
    target_compile_definitions(yoke-spmv-${name} PRIVATE NDEBUG)
    target_compile_options(yoke-spmv-${name} PRIVATE -O3 -ffp-contract=fast)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
        target_compile_options(yoke-spmv-${name} PRIVATE -mavx2 -mfma)
    endif()
    add_dependencies(yoke-spmv-bench yoke-spmv-${name})
endfunction()

find_package(OpenMP QUIET COMPONENTS CXX)
find_package(Eigen3 QUIET NO_MODULE)
if(OpenMP_CXX_FOUND AND Eigen3_FOUND)
    yoke_spmv_peer(eigen Eigen3::Eigen OpenMP::OpenMP_CXX)
endif()

find_library(YOKE_RSB_LIBRARY rsb)
if(YOKE_RSB_LIBRARY)
    yoke_spmv_peer(rsb ${YOKE_RSB_LIBRARY})
endif()
