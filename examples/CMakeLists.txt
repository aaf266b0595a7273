foreach(name heat mandelbrot saxpy)
    add_executable(example_${name} ${name}.cpp)
    yoke_embed(example_${name} ${name}.cl)
    target_link_libraries(example_${name} PRIVATE yoke_opencl_loader)
    set_target_properties(example_${name} PROPERTIES
        OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples"
        INSTALL_RPATH "$ORIGIN/../../lib")
endforeach()

add_library(halves_policy MODULE halves_policy.c)
target_include_directories(halves_policy PRIVATE "${PROJECT_SOURCE_DIR}/include")
set_target_properties(halves_policy PROPERTIES
    PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples")

if(YOKE_LLVM)
    add_subdirectory(algebra)
endif()
