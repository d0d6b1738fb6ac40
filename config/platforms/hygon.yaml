# These derive from the first Zen, and mirror the package's energy on each die as it does.
name: hygon
title: Hygon
extends: zen
match: {vendor: HygonGenuine, gives_way: true}
roles:
  llc_references:
  llc_misses:
  flops_of_any_precision:
