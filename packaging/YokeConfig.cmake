# find_package(Yoke) gives:
#   Yoke::command   the yoke command, as in add_test(NAME t COMMAND Yoke::command run -- ./program)
#   Yoke::headers   <yoke/policy.h> and <yoke/variants.h>
#   Yoke_PLATFORM   the path of libyoke.so, which programs reach through a loader and never link
# and all that find_package(YokeBlas) gives, unless Yoke was built without LLVM.

get_filename_component(_yoke_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(Yoke_PLATFORM "${_yoke_prefix}/lib/libyoke.so")

if(NOT TARGET Yoke::command)
    add_executable(Yoke::command IMPORTED)
    set_target_properties(Yoke::command PROPERTIES IMPORTED_LOCATION "${_yoke_prefix}/bin/yoke")
    add_library(Yoke::headers INTERFACE IMPORTED)
    target_include_directories(Yoke::headers INTERFACE "${_yoke_prefix}/include")
endif()

include("${_yoke_prefix}/lib/cmake/YokeBlas/YokeBlasConfig.cmake" OPTIONAL)
unset(_yoke_prefix)
