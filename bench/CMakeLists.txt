# The workloads use header-only libraries alone, so they run wherever there is an OpenCL loader.

yoke_library(yoke_bench_reporting
    SOURCES compare/comparison.cpp compare/report.cpp harness/results.cpp json.cpp options.cpp
    USES yoke_toolkit CLI11::CLI11 nlohmann_json::nlohmann_json)
# Nothing here is timed, and optimising its libraries would dominate the build.
target_compile_options(yoke_bench_reporting PRIVATE -O0)

yoke_library(yoke_bench_workloads
    SOURCES workloads/catalogue.cpp harness/check.cpp harness/device.cpp harness/job.cpp
            harness/measure.cpp harness/parallel.cpp harness/peak_memory.cpp
    USES yoke_bench_reporting yoke_opencl_loader Threads::Threads)
foreach(kind collective compute irregular matrix stencil streaming tiny)
    target_sources(yoke_bench_workloads PRIVATE workloads/${kind}.cpp)
    yoke_embed(yoke_bench_workloads kernels/${kind}.cl)
endforeach()
# The inputs must be the same bits on every host.
target_compile_options(yoke_bench_workloads PRIVATE -ffp-contract=off)

add_executable(yoke-workloads workloads_main.cpp)
target_link_libraries(yoke-workloads PRIVATE yoke_bench_workloads)

add_executable(yoke-soak soak_main.cpp harness/device.cpp)
target_include_directories(yoke-soak PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(yoke-soak PRIVATE yoke_opencl_loader)

add_executable(yoke-pool pool_main.cpp harness/device.cpp harness/parallel.cpp)
yoke_embed(yoke-pool kernels/matrix.cl kernels/stencil.cl kernels/streaming.cl)
target_link_libraries(yoke-pool PRIVATE yoke_bench_reporting yoke_opencl_loader Threads::Threads)

add_executable(yoke-mixes mixes_main.cpp harness/device.cpp)
yoke_embed(yoke-mixes kernels/mixes.cl)
target_link_libraries(yoke-mixes PRIVATE yoke_bench_reporting yoke_opencl_loader)

add_executable(yoke-planning planning_main.cpp)
target_link_libraries(yoke-planning PRIVATE yoke_scheduler yoke_toolkit)

add_executable(yoke-bench bench_main.cpp compare/lone_driver.cpp compare/start_up.cpp)
target_link_libraries(yoke-bench PRIVATE yoke_bench_reporting)
add_dependencies(yoke-bench yoke-workloads)

add_executable(yoke-market market_main.cpp)
target_link_libraries(yoke-market PRIVATE yoke_market yoke_toolkit)

add_subdirectory(algebra)
add_subdirectory(sparse)
