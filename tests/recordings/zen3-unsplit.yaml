# Counts the emulated Zen 3 as a Zen 2 is counted. zen3-unsplit.rec was made with this file.
name: zen3-unsplit
extends: zen2
match: {vendor: AuthenticAMD, family: 0x19, models: 0x01}
