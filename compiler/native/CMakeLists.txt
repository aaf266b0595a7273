yoke_library(yoke_native SOURCES host_processor.cpp load_image.cpp optional_passes.cpp USES yoke_host_functions)
