apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "pmu-exporter.metadata" (list . "" dict) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "pmu-exporter.selector" . | nindent 6 }}
  updateStrategy: {{ toJson .Values.updateStrategy }}
  template:
    metadata:
      labels:
        {{- include "pmu-exporter.selector" . | nindent 8 }}
        {{- range $name, $value := .Values.podLabels }}
        {{ $name }}: {{ $value | quote }}
        {{- end }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum | quote }}
        {{- range $name, $value := .Values.podAnnotations }}
        {{ $name }}: {{ $value | quote }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      containers:
        - name: pmu-exporter
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --config.file=/etc/pmu-exporter/pmu-exporter.yaml
            - --path.sysfs=/host/sys
            - --web.listen-address=:{{ .Values.port }}
            {{- if .Values.historyPath }}
            - --history.default-path=/var/lib/pmu-exporter
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          securityContext:
            # Kubernetes sets no ambient capabilities, so any other user would lose these at exec.
            runAsUser: 0
            runAsGroup: 0
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL], add: {{ toJson .Values.capabilities }}}
            seccompProfile: {{ toJson .Values.seccompProfile }}
            {{- with .Values.seLinuxOptions }}
            seLinuxOptions: {{ toJson . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ .Values.port }}}
          startupProbe:
            httpGet: {path: /-/healthy, port: metrics}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /-/ready, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/pmu-exporter, readOnly: true}
            # The runtime masks powercap and the firmware's tables in the container's own /sys.
            - name: sys
              mountPath: /host/sys
              readOnly: true
              {{- if semverCompare ">=1.31-0" .Capabilities.KubeVersion.Version }}
              recursiveReadOnly: IfPossible
              {{- end }}
            {{- range $number, $path := .Values.readOnlyMounts }}
            - {name: sys-{{ $number }}, mountPath: {{ print "/host" $path | quote }}, readOnly: true}
            {{- end }}
            {{- if .Values.followResctrl }}
            - {name: resctrl, mountPath: /host/sys/fs/resctrl, readOnly: true, mountPropagation: HostToContainer}
            {{- end }}
            {{- if .Values.containerLinks }}
            - {name: container-links, mountPath: /var/log/containers, readOnly: true}
            {{- end }}
            {{- if .Values.historyPath }}
            - {name: history, mountPath: /var/lib/pmu-exporter}
            {{- end }}
            - {name: run, mountPath: /run/pmu-exporter}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "pmu-exporter.name" . }}}
        - name: sys
          hostPath: {path: /sys, type: Directory}
        {{- range $number, $path := .Values.readOnlyMounts }}
        - name: sys-{{ $number }}
          hostPath: {path: {{ quote $path }}, type: Directory}
        {{- end }}
        {{- if .Values.followResctrl }}
        - name: resctrl
          hostPath: {path: /sys/fs/resctrl, type: Directory}
        {{- end }}
        {{- with .Values.containerLinks }}
        - name: container-links
          hostPath: {path: {{ quote . }}, type: DirectoryOrCreate}
        {{- end }}
        {{- with .Values.historyPath }}
        - name: history
          hostPath: {path: {{ quote . }}, type: DirectoryOrCreate}
        {{- end }}
        - name: run
          {{- if .Values.shareYieldLock }}
          hostPath: {path: /run/pmu-exporter, type: DirectoryOrCreate}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
