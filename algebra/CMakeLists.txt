# Like the libraries that it hands plain products to, this is an ordinary OpenCL client.
add_library(yoke-algebra SHARED
    codegen/fold_kernels.cpp codegen/inliner.cpp codegen/kernel.cpp codegen/other_kernels.cpp
    codegen/table_kernel.cpp codegen/writer.cpp
    graph/dense.cpp graph/market.cpp graph/ordered.cpp graph/pattern.cpp graph/sparse.cpp
    graph/trace.cpp
    planning/fusion.cpp planning/graph.cpp planning/mapping.cpp planning/plan.cpp
    planning/profile.cpp
    run/evaluate.cpp run/session.cpp run/transfers.cpp)
yoke_embed(yoke-algebra kernels/sort.cl)
target_include_directories(yoke-algebra PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(yoke-algebra PRIVATE yoke_blas_core yoke-sparse fmt::fmt)
target_link_options(yoke-algebra PRIVATE LINKER:--no-undefined)
set_target_properties(yoke-algebra PROPERTIES SOVERSION 0)
