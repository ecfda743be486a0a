target_compile_definitions(test_cases PRIVATE CLANG_HEADERS="${LLVM_LIBRARY_DIR}/clang/22/include")
