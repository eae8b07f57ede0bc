gpuconform_add_layer(engine
  SOURCES
    cause_search.cpp check.cpp dump.cpp engine.cpp fault_ledger.cpp pipeline.cpp schedule.cpp shared_case.cpp shrink.cpp workers.cpp
  USES gpuconform::client gpuconform::inputs gpuconform::verdict)
