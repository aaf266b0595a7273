foreach(name graphs points)
    add_executable(example_${name} ${name}.cpp)
    target_link_libraries(example_${name} PRIVATE yoke-algebra)
    set_target_properties(example_${name} PROPERTIES
        OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples"
        INSTALL_RPATH "$ORIGIN/../../lib")
endforeach()
