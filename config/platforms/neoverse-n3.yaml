name: neoverse-n3
title: Arm Neoverse N3
extends: neoverse
match: {vendor: "0x41", models: 0xd8e}
events:  # Arm's telemetry specification for the core has these.
  stall_backend: cpu/stall_backend/
  STALL_FRONTEND_FLUSH: cpu/event=0x8162/
  STALL_BACKEND_MEMBOUND: cpu/event=0x8164/
roles:
  slots_per_cycle: "5"
  frontend_recovery: slots_per_cycle * STALL_FRONTEND_FLUSH
  backend_recovery: "0"
  slots_memory_bound: slots_backend_bound * d_ratio(STALL_BACKEND_MEMBOUND, stall_backend)
  sve_bits: "128"
