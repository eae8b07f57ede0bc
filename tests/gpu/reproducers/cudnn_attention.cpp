#include <cudnn_frontend.h>

#include <unordered_map>

#include "plain.h"

// Causal attention in half on zeros as queries and keys, and ones as values. Each output is 1 under any scale.
// Arguments: [scale=0]
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a bad argument may end it so
  namespace frontend = cudnn_frontend;
  constexpr long kLength = 128, kHeadSize = 64, kCount = kLength * kHeadSize;
  const Settings settings{{argv + 1, argv + argc}};
  const std::vector<__half> zeros(kCount, __half(0.0F)), ones(kCount, __half(1.0F));
  const std::vector<long> sizes = {1, 1, kLength, kHeadSize}, strides = {kCount, kCount, kHeadSize, 1};

  frontend::graph::Graph graph;
  graph.set_io_data_type(frontend::DataType_t::HALF)
      .set_intermediate_data_type(frontend::DataType_t::FLOAT)
      .set_compute_data_type(frontend::DataType_t::FLOAT);
  const auto input = [&](long number) {
    return graph.tensor(frontend::graph::Tensor_attributes().set_uid(number).set_dim(sizes).set_stride(strides));
  };
  const auto options = frontend::graph::SDPA_attributes()
                           .set_generate_stats(false)
                           .set_attn_scale(static_cast<float>(settings.real("scale", 0)))
                           .set_diagonal_band_right_bound(0);
  graph.sdpa(input(1), input(2), input(3), options)[0]->set_output(true).set_uid(4).set_dim(sizes).set_stride(strides);

  cudnnHandle_t handle = nullptr;
  must(cudnnCreate(&handle));
  std::printf("cuDNN %zu\n", cudnnGetVersion());
  must(static_cast<int>(graph.build(handle, {frontend::HeurMode_t::A}).get_code()));
  __half* result = upload(zeros);
  std::unordered_map<long, void*> pointers = {{1, upload(zeros)}, {2, upload(zeros)}, {3, upload(ones)}, {4, result}};
  auto status = graph.execute(handle, pointers, dirtyWorkspace(graph.get_workspace_size()));
  return report(static_cast<int>(status.get_code()), result, ones);
}
