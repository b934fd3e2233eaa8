receivers:
  otlp:
    protocols:
      http: { endpoint: '0.0.0.0:4318' }

exporters:
  jaeger_storage_exporter: { trace_storage: turns }

extensions:
  jaeger_storage:
    backends:
      turns:
        badger:
          ephemeral: false
          directories: { keys: /tmp/badger/keys, values: /tmp/badger/values }
          # As long as turnwatch keeps its turns.
          ttl: { spans: 720h }
  jaeger_query:
    storage: { traces: turns }
    http: { endpoint: '0.0.0.0:16686' }
  healthcheckv2:
    use_v2: true
    http: { endpoint: '127.0.0.1:13133' }

service:
  extensions: [jaeger_storage, jaeger_query, healthcheckv2]
  pipelines:
    # No batch processor: it would acknowledge spans before they are stored, and turnwatch trusts the acknowledgement.
    traces: { receivers: [otlp], exporters: [jaeger_storage_exporter] }
