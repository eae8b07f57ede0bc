# What starts and watches a worker.
gpuconform_add_layer(client
  SOURCES client.cpp conversation.cpp process.cpp request.cpp shared_process.cpp signals.cpp
  USES gpuconform::worker $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

gpuconform_add_layer(engine
  SOURCES
    cause_search.cpp check.cpp dump.cpp duplicates.cpp engine.cpp failure_size.cpp fault_ledger.cpp history.cpp
    inquest.cpp judged_outputs.cpp memory_policy.cpp pipeline.cpp recording.cpp repeated_runs.cpp schedule.cpp
    series.cpp shared_case.cpp shrink.cpp spreading.cpp tasks_under_way.cpp verdict_queue.cpp workers.cpp
  USES gpuconform::client gpuconform::oracle)

gpuconform_add_layer(hunt
  SOURCES
    hunt/fault_entry.cpp hunt/findings.cpp hunt/hunter.cpp hunt/neighbours.cpp hunt/novelty.cpp hunt/reduction.cpp
    hunt/shared_marks.cpp
  USES gpuconform::engine)
