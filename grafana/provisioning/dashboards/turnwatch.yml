apiVersion: 1

providers:
  - name: turnwatch
    type: file
    folder: turnwatch
    options:
      path: /etc/grafana/dashboards
