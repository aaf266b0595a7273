# `cmake --install` and the Debian package. The layout is the build folder's, since the programs
# find each other by relative paths: lib/ is never lib64/ or an architecture's folder.

set(prefix "${PROJECT_BINARY_DIR}")

include(CMakePackageConfigHelpers)
configure_file(YokeConfig.cmake "${prefix}/lib/cmake/Yoke/YokeConfig.cmake" COPYONLY)
write_basic_package_version_file("${prefix}/lib/cmake/Yoke/YokeConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion)
configure_file(yoke.pc.in "${prefix}/lib/pkgconfig/yoke.pc" @ONLY)
configure_file(yoke.1.in yoke.1 @ONLY)
foreach(header policy.h variants.h)
    configure_file("../include/yoke/${header}" "${prefix}/include/yoke/${header}" COPYONLY)
endforeach()

install(TARGETS yoke-cli DESTINATION bin)
install(TARGETS yoke DESTINATION lib)
install(TARGETS yoke-probe DESTINATION lib/yoke)
install(TARGETS example_heat example_mandelbrot example_saxpy DESTINATION lib/yoke/examples)
if(YOKE_LLVM)
    install(TARGETS yoke-compile yoke-numerics DESTINATION lib/yoke)
    install(TARGETS yoke-blas yoke-clblast yoke-netlib yoke-netlib-device yoke-sparse yoke-algebra
            DESTINATION lib)
    install(DIRECTORY "${prefix}/lib/yoke/clblast" DESTINATION lib/yoke)
endif()
install(DIRECTORY "${prefix}/include/yoke" DESTINATION include)
install(DIRECTORY "${prefix}/lib/cmake" "${prefix}/lib/pkgconfig" DESTINATION lib)

install(FILES "${CMAKE_CURRENT_BINARY_DIR}/yoke.1" DESTINATION share/man/man1)
install(FILES yoke.bash DESTINATION share/bash-completion/completions RENAME yoke)
install(FILES ../README.md ../LICENSE DESTINATION share/doc/yoke)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/yoke PATTERN CMakeLists.txt EXCLUDE
        PATTERN __pycache__ EXCLUDE)

# A loader needs the library's full path, which is known only now. No loader looks in this folder.
install(CODE [[
    get_filename_component(root "${CMAKE_INSTALL_PREFIX}/." ABSOLUTE)
    cmake_path(APPEND root lib/libyoke.so OUTPUT_VARIABLE library)
    cmake_path(APPEND root share/yoke/yoke.icd OUTPUT_VARIABLE icd)
    message(STATUS "Installing: $ENV{DESTDIR}${icd}")
    file(WRITE "$ENV{DESTDIR}${icd}" "${library}\n")
    file(CHMOD "$ENV{DESTDIR}${icd}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME yoke)
set(CPACK_PACKAGE_CONTACT "The Yoke project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL platform that shows all CPUs and GPUs as one device")
set(CPACK_PACKAGE_DESCRIPTION "\
Unmodified OpenCL programs run on it with `yoke run -- PROGRAM`. It is not
registered with the system's OpenCL loader, so other programs do not see it.")
# The install step must see the prefix that the files will have, for the .icd file.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, ocl-icd-opencl-dev, opencl-icd")
include(CPack)
