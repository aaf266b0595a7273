# Whole programs, run through the yoke command as a user would.
foreach(name fake_driver failing_driver)
    add_library(${name} MODULE ${name}.cpp)
    target_link_libraries(${name} PRIVATE yoke_opencl_headers ${CMAKE_DL_LIBS})
    target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endforeach()

add_executable(failing_workload failing_workload.cpp)
yoke_embed(failing_workload failing_workload.cl)
target_link_libraries(failing_workload PRIVATE yoke_opencl_loader ${CMAKE_DL_LIBS})
set_target_properties(failing_workload PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_library(odd_driver OBJECT odd_driver.cpp)
target_link_libraries(odd_driver PUBLIC yoke_opencl_headers ${CMAKE_DL_LIBS})
target_include_directories(odd_driver PRIVATE "${PROJECT_SOURCE_DIR}")
function(yoke_odd_driver kind exports)
    set(map "${CMAKE_CURRENT_BINARY_DIR}/odd_${kind}.map")
    file(CONFIGURE OUTPUT "${map}" CONTENT "{ global: ${exports}; local: *; };\n")
    add_library(odd_${kind} MODULE)
    target_link_libraries(odd_${kind} PRIVATE odd_driver)
    target_link_options(odd_${kind} PRIVATE "LINKER:--version-script=${map}")
    set_target_properties(odd_${kind} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endfunction()
yoke_odd_driver(icd clGetExtensionFunctionAddress)
yoke_odd_driver(pixel "enableOpenCL; loadOpenCLPointer")
yoke_odd_driver(plain "cl[!G]*; clGet[!E]*; clGetEvent*")

# The system's own Python is the one that has the distribution's PyOpenCL.
find_program(YOKE_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(subject auto cache command compare directives doctor drivers engine failures habits install
                loading odd_drivers pool policies printf remote report simulate sparse splits trace tune
                emulation without_compiler workloads pyopencl gpu)
    add_test(NAME programs_${subject}
        COMMAND ${YOKE_PYTHON} -B -m unittest -v test_${subject}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(programs_${subject} PROPERTIES
        ENVIRONMENT "YOKE_TEST_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
set_tests_properties(programs_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "there is no GPU")
