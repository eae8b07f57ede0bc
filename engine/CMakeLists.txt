gpuconform_add_layer(engine
  SOURCES check.cpp dump.cpp engine.cpp shrink.cpp workers.cpp
  USES gpuconform::client gpuconform::inputs gpuconform::verdict)
