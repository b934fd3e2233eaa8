# Nothing is sent until you fill in a receiver. Uncomment Telegram, the webhook or both, under both receivers.

route:
  receiver: turnwatch-warning
  group_by: [alertname, job, instance, group]
  # Long enough for the alert that inhibits this one to arrive first.
  group_wait: 15s
  group_interval: 15s
  repeat_interval: 24h
  routes:
    - matchers: ['severity = critical']
      receiver: turnwatch-page
      group_wait: 5s
      repeat_interval: 12h
    # An alert that resolves while inhibited stays on record as sent, and its next firing would count as a repeat.
    - matchers: ['alertname =~ "CodexRequestUnacknowledged|CodexFollowUpWaiting|CodexTurnTimedOut|CodexTurnFailed"']
      repeat_interval: 5m

# CodexSteersLost is never inhibited: it is the only word that a message may need sending again.
inhibit_rules:
  - source_matchers: ['alertname = CodexTurnSilent']
    target_matchers:
      ['alertname =~ "CodexRequestUnacknowledged|CodexFollowUpWaiting|CodexTurnTimedOut|CodexTurnFailed"']
    equal: [job, instance, group]
  - source_matchers: ['alertname = CodexRequestUnacknowledged']
    target_matchers: ['alertname = CodexFollowUpWaiting']
    equal: [job, instance, group]
  - source_matchers: ['alertname =~ "CodexToolSilent|CodexTurnHeld"']
    target_matchers: ['alertname = CodexTurnTimedOut']
    equal: [job, instance, group]
  - source_matchers: ['alertname =~ "CodexAuthFailing|CodexUsageLimitReached"']
    target_matchers: ['alertname =~ "CodexTurnsFailing|CodexTurnTimedOut"']
    equal: [job, instance, group]
  - source_matchers: ['alertname = CodexUsageLimitReached']
    target_matchers: ['alertname = CodexRateLimitHeadroomLow']
    equal: [job, instance, group]
  - source_matchers: ['alertname = CodexTurnsFailing']
    target_matchers: ['alertname =~ "CodexTurnTimedOut|CodexTurnFailed"']
    equal: [job, instance, group]
  - source_matchers: ['alertname = TurnwatchGroupBlind']
    target_matchers: ['alertname = TurnwatchGroupUnwatched']
    equal: [job, instance, group]

# An empty parse_mode makes Telegram show a group's name as it is, whatever characters it has.
# The message leaves out links to loopback, which lead nowhere on a phone.
receivers:
  - name: turnwatch-page
    # telegram_configs:
    #   - bot_token: BOT_TOKEN
    #     chat_id: CHAT_ID
    #     api_url: https://api.telegram.org
    #     parse_mode: ''
    #     message: &message |-
    #       {{ range .Alerts -}}
    #       {{ if eq .Status "resolved" -}}
    #       RESOLVED {{ .Annotations.summary }}
    #       {{ else -}}
    #       {{ .Labels.severity | toUpper }} {{ .Annotations.summary }}
    #       {{ .Annotations.description }}
    #       {{ if .Labels.group }}Host: {{ .Labels.instance }}
    #       {{ end -}}
    #       {{ $loopback := "^https?://(127[.]|localhost|.::1.)" -}}
    #       {{ with .Annotations.turns_url }}{{ if not (match $loopback .) }}Turns: {{ . }}
    #       {{ end }}{{ end -}}
    #       {{ with .Annotations.runbook_url }}{{ if not (match $loopback .) }}Runbook: {{ . }}
    #       {{ end }}{{ end -}}
    #       {{ end -}}
    #       {{ end }}
    # webhook_configs:
    #   - url: WEBHOOK_URL

  - name: turnwatch-warning
    # telegram_configs:
    #   - bot_token: BOT_TOKEN
    #     chat_id: CHAT_ID
    #     api_url: https://api.telegram.org
    #     parse_mode: ''
    #     message: *message
    #     disable_notifications: true
    #     send_resolved: false
    # webhook_configs:
    #   - url: WEBHOOK_URL
