find_package(LibArchive REQUIRED)
find_path(YOKE_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

add_library(yoke_market OBJECT
    entries.cpp fault.cpp fields.cpp form_check.cpp gzip_check.cpp header.cpp input_file.cpp
    lines.cpp memory_limit.cpp output_file.cpp packing.cpp read.cpp symmetry.cpp tar_reader.cpp
    write.cpp)
target_include_directories(yoke_market
    PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_include_directories(yoke_market SYSTEM PRIVATE ${YOKE_FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(yoke_market PUBLIC yoke_opencl_headers LibArchive::LibArchive)
