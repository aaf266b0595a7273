yoke_library(yoke_compiler_client
    SOURCES cache_folder.cpp child.cpp child_process.cpp compiler_client.cpp file_snapshot.cpp
            plain_source.cpp protocol.cpp reply_cache.cpp sealed_file.cpp summary_folder.cpp
            windows.cpp
    USES yoke_native yoke_summary yoke_xxhash)
