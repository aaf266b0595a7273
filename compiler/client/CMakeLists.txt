yoke_library(yoke_compiler_client
    SOURCES child_process.cpp compiler_client.cpp file_snapshot.cpp protocol.cpp reply_cache.cpp
    USES $<TARGET_NAME_IF_EXISTS:yoke_summary> yoke_xxhash)
