# The settings are in env.example, and the manual is docs/prometheus.md.
name: turnwatch

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  logging: { driver: json-file, options: { max-size: 10m, max-file: '3' } }

x-healthcheck: &healthcheck
  interval: 30s
  timeout: 5s
  start_period: 60s

# A mistyped path is an error, where Docker would otherwise make an empty folder there, owned by root.
x-mount: &mount
  type: bind
  read_only: true
  bind: { create_host_path: false }

services:
  turnwatch:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile }
    user: ${NANOCLAW_UID:?set it to the owner of the NanoClaw install}:${NANOCLAW_GID:?set it to the group of that owner}
    read_only: true
    tmpfs: [/tmp]
    environment:
      TURNWATCH_PASSWORD: ${TURNWATCH_PASSWORD:?choose a password for turnwatch}
      TURNWATCH_NANOCLAW: /nanoclaw
      TURNWATCH_JOURNALS: /journals
      # NanoClaw's rollback replaces the mounted folders. turnwatch then exits, and its restart mounts the new ones.
      TURNWATCH_EXIT_ON_STALE_MOUNT: 'true'
      TURNWATCH_ALLOWED_HOST: turnwatch
      TURNWATCH_PUBLIC_URL: http://127.0.0.1:13338
      TURNWATCH_TRACE_URL: http://127.0.0.1:16686/trace/{traceId}
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
      TURNWATCH_SILENT_AFTER: ${TURNWATCH_SILENT_AFTER:-}
      TURNWATCH_TELEGRAM_TOKEN: ${TURNWATCH_TELEGRAM_TOKEN:-}
      TURNWATCH_TELEGRAM_CHAT: ${TURNWATCH_TELEGRAM_CHAT:-}
      TURNWATCH_WEBHOOK: ${TURNWATCH_WEBHOOK:-}
      TURNWATCH_HEARTBEAT_URL: ${TURNWATCH_HEARTBEAT_URL:-}
    ports: ['127.0.0.1:13338:13338']
    volumes:
      - turnwatch:/data
      - ${JOURNALS_DIR:-journals}:/journals:ro
      # The journals, the groups' names, and when the shim was installed. Do not mount the folders above these:
      # they hold NanoClaw's .env, its channels' credentials and the socket that controls it.
      - <<: *mount
        source: ${NANOCLAW_DIR:?set it to the path of the NanoClaw install}/data/v2-sessions
        target: /nanoclaw/data/v2-sessions
      - <<: *mount
        source: ${NANOCLAW_DIR:-}/groups
        target: /nanoclaw/groups
      - <<: *mount
        source: ${NANOCLAW_DIR:-}/container/agent-runner/src/providers
        target: /nanoclaw/container/agent-runner/src/providers
    # The image has the check itself.
    healthcheck: *healthcheck

  prometheus:
    <<: *service
    image: prom/prometheus:v3.13.2
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --enable-feature=exemplar-storage
      - --web.external-url=http://127.0.0.1:13340
    secrets: [turnwatch_password]
    # Prometheus does not read this. Compose recreates a container when a variable changes, but not when a secret does.
    environment:
      TURNWATCH_PASSWORD: ${TURNWATCH_PASSWORD:-}
    ports: ['127.0.0.1:13340:9090']
    volumes:
      - prometheus:/prometheus
      - <<: *mount
        source: ./prometheus.yml
        target: /etc/prometheus/prometheus.yml
      - <<: *mount
        source: ${RULES_FILE:-../alerts/turnwatch.rules.yml}
        target: /etc/prometheus/turnwatch.rules.yml
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:9090/-/ready']

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.34.0
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
      - --web.external-url=http://127.0.0.1:13341
    ports: ['127.0.0.1:13341:9093']
    volumes:
      - alertmanager:/alertmanager
      - <<: *mount
        source: ${ALERTMANAGER_CONFIG:-./alertmanager.yml}
        target: /etc/alertmanager/alertmanager.yml
      # A copy of alertmanager.yml from version 0.1 names this template, and would send empty messages without it.
      - <<: *mount
        source: ./alertmanager.tmpl
        target: /etc/alertmanager/turnwatch.tmpl
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:9093/-/ready']

  grafana:
    <<: *service
    image: grafana/grafana:13.2.1
    # Grafana takes the password from its variable only when it makes its database. This sets it at each later start.
    entrypoint:
      - sh
      - -c
      - |
        if [ -f "$$GF_PATHS_DATA/grafana.db" ]; then
          printenv GF_SECURITY_ADMIN_PASSWORD |
            grafana cli --homepath "$$GF_PATHS_HOME" --config "$$GF_PATHS_CONFIG" admin reset-admin-password --password-from-stdin
        fi
        exec /run.sh
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana}
      GF_SERVER_ROOT_URL: http://127.0.0.1:13339
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/overview.json
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_ANALYTICS_CHECK_FOR_UPDATES: 'false'
      GF_PLUGINS_PREINSTALL_AUTO_UPDATE: 'false'
    ports: ['127.0.0.1:13339:3000']
    volumes:
      - grafana:/var/lib/grafana
      - <<: *mount
        source: ../grafana/provisioning/datasources
        target: /etc/grafana/provisioning/datasources
      - <<: *mount
        source: ../grafana/provisioning/dashboards
        target: /etc/grafana/provisioning/dashboards
      - <<: *mount
        source: ../grafana/dashboards
        target: /etc/grafana/dashboards
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:3000/api/health']

  jaeger:
    <<: *service
    image: jaegertracing/jaeger:2.20.0
    command: [--config=/etc/jaeger/config.yml]
    ports: ['127.0.0.1:16686:16686']
    volumes:
      # A new volume takes the mode of the image's folder, and this is the one folder there that Jaeger's user can write.
      - jaeger:/tmp
      - <<: *mount
        source: ./jaeger.yml
        target: /etc/jaeger/config.yml
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:13133/status']

secrets:
  turnwatch_password: { environment: TURNWATCH_PASSWORD }

volumes:
  turnwatch:
  journals:
  prometheus:
  alertmanager:
  grafana:
  jaeger:
