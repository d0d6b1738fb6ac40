# Top-down is that of Arm's telemetry specifications. A file for a core gives `slots_per_cycle`, and
# the slots after a mispredicted branch that the stall events book to the front end and the back end.
name: neoverse
title: Arm Neoverse N1, as in Graviton 2
extends: arm
match: {vendor: "0x41", models: 0xd0c}
checked: event_list
events:
  stall_slot: cpu/stall_slot/
  stall_slot_frontend: cpu/stall_slot_frontend/
  stall_slot_backend: cpu/stall_slot_backend/
  op_retired: cpu/op_retired/
  op_spec: cpu/op_spec/
  br_mis_pred: cpu/br_mis_pred/
  FP_SCALE_OPS_SPEC: cpu/event=0x80c0/
  FP_FIXED_OPS_SPEC: cpu/event=0x80c1/
roles:
  miscounted_slots: "0"
  used_slots: slots_per_cycle * CPU_CYCLES - (stall_slot - miscounted_slots)
  slots_retiring: used_slots * d_ratio(op_retired, op_spec)
  slots_bad_speculation: used_slots - slots_retiring + frontend_recovery + backend_recovery
  # The first term that is missing gives the reason, and the N1's is best told by `slots_per_cycle`.
  slots_frontend_bound: -frontend_recovery + stall_slot_frontend - miscounted_slots
  slots_backend_bound: -backend_recovery + stall_slot_backend
  # The first event counts for each 128 bits of an SVE vector.
  flops_of_any_precision: FP_SCALE_OPS_SPEC * sve_bits / 128 + FP_FIXED_OPS_SPEC
  slots_per_cycle: {unsupported: the Neoverse N1 has no events for pipeline slots}
  frontend_recovery: slots_per_cycle * br_mis_pred
  backend_recovery: 3 * slots_per_cycle * br_mis_pred
  sve_bits: {unsupported: the Neoverse N1 has no events for floating-point operations}
