apiVersion: v2
name: pmu-exporter
description: Hardware counters of every node as Prometheus metrics
version: 0.2.0
appVersion: 0.2.0
keywords: [prometheus, exporter, hardware-counters]
