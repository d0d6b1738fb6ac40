name: emeraldrapids
title: Intel Emerald Rapids
extends: sapphirerapids
match: {vendor: GenuineIntel, family: 6, models: 0xcf}
checked: event_list
registers: sapphirerapids
likwid: emeraldrapids
