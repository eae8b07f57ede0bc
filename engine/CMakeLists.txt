gpuconform_add_layer(engine
  SOURCES check.cpp dump.cpp engine.cpp pipeline.cpp schedule.cpp shared_case.cpp shrink.cpp workers.cpp
  USES gpuconform::client gpuconform::inputs gpuconform::verdict)
