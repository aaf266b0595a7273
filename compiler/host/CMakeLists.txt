find_library(YOKE_SLEEF_LIBRARY sleef REQUIRED)

yoke_library(yoke_host_functions
    SOURCES host_functions.cpp kernel_printf.cpp
    USES ${YOKE_SLEEF_LIBRARY} ${CMAKE_DL_LIBS})
