global:
  # A stall pages within one scrape, one evaluation and Alertmanager's group_wait of passing the threshold.
  scrape_interval: 5s

rule_files:
  - /etc/prometheus/turnwatch.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: turnwatch
    basic_auth:
      username: prometheus
      password_file: /run/secrets/turnwatch_password
    static_configs:
      - targets: [turnwatch:13338]
