{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "pmu-exporter.metadata" (list . "" .Values.podMonitor.labels) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "pmu-exporter.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.podMonitor.interval | quote }}
      # The series describe the node, and must go on when its pod is replaced.
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
        - {action: labeldrop, regex: pod|container}
      # In pmu_cgroup_info, `namespace` is the workload's, and absent for what is no pod.
      metricRelabelings:
        - action: replace
          sourceLabels: [__name__, exported_namespace]
          regex: pmu_cgroup_info;(.*)
          targetLabel: namespace
        - {action: labeldrop, regex: exported_namespace}
{{- end }}
