{{- if .Values.rules.enabled }}
{{- $groups := (.Files.Get "files/prometheus/rules.yaml" | fromYaml).groups }}
{{- if .Values.rules.alerts }}
{{- $alerts := (.Files.Get "files/prometheus/alerts.yaml" | fromYaml).groups }}
{{- with $url := .Values.rules.runbookUrl }}
{{- range $group := $alerts }}
{{- range $group.rules }}
{{- $_ := set .annotations "runbook_url" (replace "docs/runbook.md" $url .annotations.runbook) }}
{{- end }}
{{- end }}
{{- end }}
{{- $groups = concat $groups $alerts }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "pmu-exporter.metadata" (list . "" .Values.rules.labels) | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
