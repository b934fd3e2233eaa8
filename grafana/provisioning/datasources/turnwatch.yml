apiVersion: 1

datasources:
  - name: Prometheus
    uid: turnwatch-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      # It must be the scrape interval, or the bars of the dashboards miss events or count them twice.
      timeInterval: 5s
      # The dollar is doubled because Grafana reads a single one as an environment variable.
      exemplarTraceIdDestinations:
        - name: trace_id
          url: http://127.0.0.1:13338/turns/$${__value.raw}
          urlDisplayLabel: Open the turn in turnwatch
        - name: trace_id
          url: http://127.0.0.1:16686/trace/$${__value.raw}
          urlDisplayLabel: Open the trace in Jaeger

  - name: Jaeger
    uid: turnwatch-jaeger
    type: jaeger
    access: proxy
    url: http://jaeger:16686
