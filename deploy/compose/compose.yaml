# The exporter, Prometheus and Grafana on one machine, reachable only from that machine:
#   docker compose -f deploy/compose/compose.yaml up --build
# The engine must run as root. In a user namespace, capabilities do not reach the counters.
name: pmu-exporter

services:
  exporter:
    build: {context: ../.., dockerfile: deploy/Containerfile}
    command: [--path.sysfs=/host/sys, --history.path=/history]
    # Root, because an engine gives capabilities to no other user. SYS_ADMIN is for kernels that
    # refuse PERFMON, and the process that serves HTTP never keeps it.
    user: "0:0"
    cap_drop: [ALL]
    cap_add: [PERFMON, SYS_ADMIN]
    security_opt: ["no-new-privileges:true"]
    read_only: true
    volumes:
      - /sys:/host/sys:ro
      - /run/pmu-exporter:/run/pmu-exporter
      - history:/history
    ports: ["127.0.0.1:10768:10768"]
    restart: unless-stopped

  prometheus:
    image: docker.io/prom/prometheus:v2.53.0
    command: [--config.file=/deploy/compose/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes:
      - ./prometheus.yaml:/deploy/compose/prometheus.yaml:ro,z
      - ../prometheus:/deploy/prometheus:ro,z
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: docker.io/grafana/grafana:11.2.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /usr/share/pmu-exporter/grafana/dashboards/node.json
    volumes:
      - ./datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro,z
      - ../grafana/provider.yaml:/etc/grafana/provisioning/dashboards/pmu-exporter.yaml:ro,z
      - ../grafana/dashboards:/usr/share/pmu-exporter/grafana/dashboards:ro,z
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  history:
  prometheus:
