# DSA and IAA: event codes and units are from Intel PCM's src/opCode-6-143-accel.txt.
# QAT: Linux Documentation/ABI/testing/debugfs-driver-qat_telemetry.
collector: accelerator
help: Work done by DSA, IAA and QAT devices.
priority: 35
options:
  by_engine:
    kind: flag
    help: Split the bytes of DSA and IAA by `engine`. Their events are then multiplexed.
  by_work_queue:
    kind: flag
    help: Split requests by `work_queue`. Beyond six queues a device, events are multiplexed.
  enable_qat_telemetry:
    kind: flag
    help: Turn QAT's telemetry on where it is off, and off again at the end.
metrics:
  pmu_accelerator_input_bytes_total:
    help: Bytes that the device took in.
    by: [device, engine]
    series:
      - {role: dsa_input_bytes, labels: {kind: dsa}}
      - {role: iaa_input_bytes, labels: {kind: iaa}}
      - {role: qat_input_bytes, labels: {kind: qat}}
  pmu_accelerator_output_bytes_total:
    help: Bytes that the device put out.
    by: [device, engine]
    series:
      - {role: dsa_output_bytes, labels: {kind: dsa}}
      - {role: iaa_output_bytes, labels: {kind: iaa}}
      - {role: qat_output_bytes, labels: {kind: qat}}
  pmu_accelerator_requests_total:
    help: Descriptors that the device's work queues accepted.
    by: [device, work_queue]
    series:
      - {role: dsa_shared_requests, labels: {kind: dsa, queue: shared}, optional: true}
      - {role: dsa_dedicated_requests, labels: {kind: dsa, queue: dedicated}, optional: true}
      - {role: iaa_shared_requests, labels: {kind: iaa, queue: shared}, optional: true}
      - {role: iaa_dedicated_requests, labels: {kind: iaa, queue: dedicated}, optional: true}
  pmu_accelerator_engine_busy_seconds_total:
    help: Time that one slice of an engine spent working. Its rate is the slice's utilisation.
    by: [device, slice]
    series:
      - {role: qat_cpr_seconds, labels: {kind: qat, engine: compress}}
      - {role: qat_dcpr_seconds, labels: {kind: qat, engine: decompress}}
      - {role: qat_xlt_seconds, labels: {kind: qat, engine: translate}}
      - {role: qat_pke_seconds, labels: {kind: qat, engine: public_key}}
      - {role: qat_ucs_seconds, labels: {kind: qat, engine: unified_crypto}}
      - {role: qat_cph_seconds, labels: {kind: qat, engine: cipher}}
      - {role: qat_ath_seconds, labels: {kind: qat, engine: authenticate}}
      - {role: qat_wat_seconds, labels: {kind: qat, engine: wireless_authenticate}}
      - {role: qat_wcp_seconds, labels: {kind: qat, engine: wireless_cipher}}
  pmu_accelerator_latency_seconds:
    help: Mean latency in the latest one-second sample. Absent if nothing passed that stage.
    type: gauge
    by: device
    series:
      - {role: qat_request_seconds, labels: {kind: qat, stage: request}}
      - {role: qat_read_seconds, labels: {kind: qat, stage: read}}
      - {role: qat_page_request_seconds, labels: {kind: qat, stage: page_request}}
      - {role: qat_translation_seconds, labels: {kind: qat, stage: address_translation}}
  pmu_accelerator_max_latency_seconds:
    help: The longest latency in that sample.
    type: gauge
    by: device
    series:
      - {role: qat_max_request_seconds, labels: {kind: qat, stage: request}}
      - {role: qat_max_read_seconds, labels: {kind: qat, stage: read}}

events:
  dsa_in: dsa/event_category=1,event=0x1/
  dsa_out: dsa/event_category=1,event=0x2/
  dsa_shared: dsa/event_category=0,event=0x5/
  dsa_dedicated: dsa/event_category=0,event=0x10/
  dsa_engine_in:
    event: dsa/engine,event_category=1,event=0x1/
    repeat: {label: engine, count: 4, term: alias}
  dsa_engine_out:
    event: dsa/engine,event_category=1,event=0x2/
    repeat: {label: engine, count: 4, term: alias}
  dsa_queue_shared:
    event: dsa/shared_queue,event_category=0,event=0x5/
    repeat: {label: work_queue, count: 32, term: alias}
  dsa_queue_dedicated:
    event: dsa/dedicated_queue,event_category=0,event=0x10/
    repeat: {label: work_queue, count: 32, term: alias}
  iaa_in: iax/event_category=1,event=0x1/
  iaa_out: iax/event_category=1,event=0x2/
  iaa_shared: iax/event_category=0,event=0x5/
  iaa_dedicated: iax/event_category=0,event=0x10/
  iaa_engine_in:
    event: iax/engine,event_category=1,event=0x1/
    repeat: {label: engine, count: 8, term: alias}
  iaa_engine_out:
    event: iax/engine,event_category=1,event=0x2/
    repeat: {label: engine, count: 8, term: alias}
  iaa_queue_shared:
    event: iax/shared_queue,event_category=0,event=0x5/
    repeat: {label: work_queue, count: 32, term: alias}
  iaa_queue_dedicated:
    event: iax/dedicated_queue,event_category=0,event=0x10/
    repeat: {label: work_queue, count: 32, term: alias}
  qat_megabits_in: qat/sum_bw_in/
  qat_megabits_out: qat/sum_bw_out/
  qat_cpr: {event: qat/sum_util_cpr/, repeat: {label: slice, count: 24, term: alias}}
  qat_dcpr: {event: qat/sum_util_dcpr/, repeat: {label: slice, count: 24, term: alias}}
  qat_xlt: {event: qat/sum_util_xlt/, repeat: {label: slice, count: 24, term: alias}}
  qat_pke: {event: qat/sum_util_pke/, repeat: {label: slice, count: 24, term: alias}}
  qat_ucs: {event: qat/sum_util_ucs/, repeat: {label: slice, count: 24, term: alias}}
  qat_cph: {event: qat/sum_util_cph/, repeat: {label: slice, count: 24, term: alias}}
  qat_ath: {event: qat/sum_util_ath/, repeat: {label: slice, count: 24, term: alias}}
  qat_wat: {event: qat/sum_util_wat/, repeat: {label: slice, count: 24, term: alias}}
  qat_wcp: {event: qat/sum_util_wcp/, repeat: {label: slice, count: 24, term: alias}}
  qat_request_ns: qat/gp_lat_acc_avg/
  qat_read_ns: qat/rd_lat_acc_avg/
  qat_page_request_ns: qat/at_page_req_lat_avg/
  qat_translation_ns: qat/at_trans_lat_avg/
  qat_max_request_ns: qat/max_gp_lat/
  qat_max_read_ns: qat/max_rd_lat/
roles:
  dsa_input_bytes: "32 * (dsa_engine_in if #by_engine else dsa_in)"
  dsa_output_bytes: "32 * (dsa_engine_out if #by_engine else dsa_out)"
  dsa_shared_requests: "dsa_queue_shared if #by_work_queue else dsa_shared"
  dsa_dedicated_requests: "dsa_queue_dedicated if #by_work_queue else dsa_dedicated"
  iaa_input_bytes: "32 * (iaa_engine_in if #by_engine else iaa_in)"
  iaa_output_bytes: "512 * (iaa_engine_out if #by_engine else iaa_out)"
  iaa_shared_requests: "iaa_queue_shared if #by_work_queue else iaa_shared"
  iaa_dedicated_requests: "iaa_queue_dedicated if #by_work_queue else iaa_dedicated"
  qat_input_bytes: 125000 * qat_megabits_in
  qat_output_bytes: 125000 * qat_megabits_out
  qat_cpr_seconds: qat_cpr / 100
  qat_dcpr_seconds: qat_dcpr / 100
  qat_xlt_seconds: qat_xlt / 100
  qat_pke_seconds: qat_pke / 100
  qat_ucs_seconds: qat_ucs / 100
  qat_cph_seconds: qat_cph / 100
  qat_ath_seconds: qat_ath / 100
  qat_wat_seconds: qat_wat / 100
  qat_wcp_seconds: qat_wcp / 100
  # The driver shows 0 where there was nothing to time.
  qat_request_seconds: "qat_request_ns / 1e9 if qat_request_ns > 0 else #NA"
  qat_read_seconds: "qat_read_ns / 1e9 if qat_read_ns > 0 else #NA"
  qat_page_request_seconds: "qat_page_request_ns / 1e9 if qat_page_request_ns > 0 else #NA"
  qat_translation_seconds: "qat_translation_ns / 1e9 if qat_translation_ns > 0 else #NA"
  qat_max_request_seconds: "qat_max_request_ns / 1e9 if qat_max_request_ns > 0 else #NA"
  qat_max_read_seconds: "qat_max_read_ns / 1e9 if qat_max_read_ns > 0 else #NA"
