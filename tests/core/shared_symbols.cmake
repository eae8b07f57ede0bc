# cmake -DNM=<nm> -DOBJECT=<file> -DUNIT=<name> -P shared_symbols.cmake
#
# The linker keeps one copy of an inline function. If it took that from an object built for a wider vector unit, the
# program would crash on an older CPU. So every function that such an object offers must be its own.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECT} OUTPUT_VARIABLE listed COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+" functions "${listed}")
if(NOT functions MATCHES multiplyWith)
  message(FATAL_ERROR "${OBJECT} does not define multiplyWith")
endif()
list(FILTER functions EXCLUDE REGEX "GpuconformEigen${UNIT}|multiplyWith|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "${OBJECT} defines functions that other code may share: ${functions}")
endif()
