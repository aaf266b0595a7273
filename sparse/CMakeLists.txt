# Like the BLAS, whose way to the device it shares, this is an ordinary OpenCL client.
yoke_library(yoke_sparse_core
    SOURCES calibration.cpp cocktail.cpp part_steps.cpp product.cpp host/arrays.cpp host/rows.cpp
            formats/blocks.cpp formats/diagonals.cpp formats/part.cpp formats/slices.cpp
            formats/tiles.cpp
            planning/chooser.cpp planning/sharing.cpp planning/speeds.cpp planning/survey.cpp
    USES yoke_blas_core TBB::tbb)
target_link_libraries(yoke_sparse_core PRIVATE nlohmann_json::nlohmann_json)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
yoke_embed(yoke_sparse_core ${kernels})

add_subdirectory(market)

add_library(yoke-sparse SHARED api/c_interface.cpp api/matrix.cpp api/solver.cpp)
target_link_libraries(yoke-sparse PRIVATE yoke_sparse_core yoke_market PUBLIC yoke-blas)
target_link_options(yoke-sparse PRIVATE LINKER:--no-undefined)
set_target_properties(yoke-sparse PROPERTIES SOVERSION 0)
