gpuconform_add_layer(reference
  SOURCES
    divider.cpp epilogue.cpp narrow_order.cpp ordered_tiles.cpp plain_order.cpp sum.cpp tiles.cpp
    conv_backward_filter.cpp conv_windows.cpp gemm.cpp int_divide.cpp modulus.cpp spgemm.cpp spmm.cpp spmv.cpp syrk.cpp
    attention.cpp norms.cpp reduce.cpp scan.cpp softmax.cpp unary.cpp
  USES gpuconform::ops
  USES_PRIVATELY $<BUILD_INTERFACE:Eigen3::Eigen> OpenMP::OpenMP_CXX)
gpuconform_allow_vectors(reference)

# A test that links the matchers may use Eigen too, built for other vector units. The two must share no symbol.
# The work is split here and not by Eigen, whose results would depend on the number of threads.
target_compile_definitions(gpuconform_reference PRIVATE Eigen=GpuconformEigen EIGEN_DONT_PARALLELIZE)

# Eigen has no vector code for these formulas, so the compiler must write it.
set_source_files_properties(int_divide.cpp modulus.cpp PROPERTIES COMPILE_OPTIONS -O3)

# Eigen picks its instructions as it is compiled, so its dense product is built once for each VectorUnit.
function(gpuconform_add_tile_product unit)
  set(target gpuconform_tile_product_${unit})
  add_library(${target} OBJECT tile_product.cpp)
  gpuconform_set_flags(${target})
  target_link_libraries(${target} PRIVATE gpuconform::ops Eigen3::Eigen)
  target_compile_definitions(${target} PRIVATE
    Eigen=GpuconformEigen${unit} GPUCONFORM_VECTOR_UNIT=k${unit} EIGEN_DONT_PARALLELIZE EIGEN_NO_DEBUG)
  # Without -O2, std::min and its like would be emitted here, and the linker might pick that copy for all callers.
  # GCC 12 warns about its own AVX-512 headers.
  target_compile_options(${target} PRIVATE
    -O2 ${ARGN} "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
  target_sources(gpuconform_reference PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

gpuconform_add_tile_product(Baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" GPUCONFORM_IS_X86_64)
if(GPUCONFORM_IS_X86_64)
  gpuconform_add_tile_product(Avx2 -mavx2 -mfma)
  gpuconform_add_tile_product(Avx512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl -mavx512bw)
endif()
