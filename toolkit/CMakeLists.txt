yoke_library(yoke_toolkit SOURCES process.cpp table.cpp timing.cpp)
