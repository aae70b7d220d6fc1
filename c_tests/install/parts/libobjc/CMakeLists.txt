cmake_minimum_required(VERSION 3.16)
project(client OBJC)
find_package(libobjc 2.0 REQUIRED)

add_executable(client ../../on_libobjc.m)
target_compile_options(client PRIVATE -fobjc-runtime=gnustep-2.0 -fblocks)
target_link_libraries(client objc)
