add_executable(yoke-algebra-bench main.cpp lines.cpp)
target_link_libraries(yoke-algebra-bench PRIVATE yoke-algebra yoke_bench_workloads)
# It counts the lines of both sides.
set(examples "${PROJECT_SOURCE_DIR}/examples/algebra")
yoke_embed(yoke-algebra-bench "${examples}/bfs.hpp" "${examples}/kmeans.hpp" "${examples}/nbody.hpp"
           ../workloads/compute.cpp ../workloads/irregular.cpp)
