# Written by "npm run generate" from scripts/generate/cases/. Run with "promtool test rules".
rule_files:
  - turnwatch.rules.yml
evaluation_interval: 1m
tests:
  - name: a stall fires past 300 s on its own host, holds after the timeout, and resolves
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="model"}
        values: 0 0+60x10 0x10
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="stall"}
        values: -1000000+0x11 719+0x10
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",phase="model"}
        values: 0+60x5 0+60x5 0x10
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="stall"}
        values: -1000000+0x22
    alert_rule_test:
      - eval_time: 0m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 11m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 12m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 15m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 16m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexToolSilent
        exp_alerts: []
  - name: two hosts stall at once, and each alert keeps the labels of its target
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="startup"}
        values: "301"
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",phase="subagent"}
        values: "301"
    alert_rule_test:
      - eval_time: 0m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
  - name: a stall stays one alert when its phase changes
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="model"}
        values: 310 0 0
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="compaction"}
        values: 0 370 0
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="client"}
        values: 0 0 430
    alert_rule_test:
      - eval_time: 0m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 2m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
  - name: a stall keeps firing while turnwatch restarts
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="model"}
        values: 310 stale _ 490 0
    alert_rule_test:
      - eval_time: 0m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 2m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 3m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 4m
        alertname: CodexTurnSilent
        exp_alerts: []
  - name: a stall that passes 300 s and ends between two scrapes fires
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="model"}
        values: 58+60x4 0x10
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="stall"}
        values: -1000000+0x4 299+0x10
      - series: turnwatch_silent_after_seconds{job="turnwatch",instance="a:13338"}
        values: 300x15
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 9m
        alertname: CodexTurnSilent
        exp_alerts: []
  - name: a stall by a service's lower threshold is not one by the rule's
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="stall"}
        values: -1000000+0x4 299+0x5
      - series: turnwatch_silent_after_seconds{job="turnwatch",instance="a:13338"}
        values: 60x10
    alert_rule_test:
      - eval_time: 5m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexTurnSilent
        exp_alerts: []
  - name: a silent tool warns and does not page
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="tool"}
        values: 0+60x6 0x10
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="tool_stall"}
        values: -1000000+0x6 419+0x10
    alert_rule_test:
      - eval_time: 5m
        alertname: CodexToolSilent
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexToolSilent
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a tool has run for over 300 s without output"
              description: The connection is not at fault. Wait if the tool is meant to take this long. A restart may run it again.
              runbook_url: http://127.0.0.1:13338/runbooks#codextoolsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexToolSilent
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a tool has run for over 300 s without output"
              description: The connection is not at fault. Wait if the tool is meant to take this long. A restart may run it again.
              runbook_url: http://127.0.0.1:13338/runbooks#codextoolsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 10m
        alertname: CodexToolSilent
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a tool has run for over 300 s without output"
              description: The connection is not at fault. Wait if the tool is meant to take this long. A restart may run it again.
              runbook_url: http://127.0.0.1:13338/runbooks#codextoolsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 11m
        alertname: CodexToolSilent
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnSilent
        exp_alerts: []
  - name: a turn held in review warns and does not page
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="review"}
        values: 0+60x6 0x10
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="held"}
        values: -1000000+0x6 419+0x10
    alert_rule_test:
      - eval_time: 5m
        alertname: CodexTurnHeld
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexTurnHeld
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a review or safety check has held a turn for over 300 s"
              description: The connection is not at fault, and a restart would only begin the wait again.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnheld
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnHeld
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a review or safety check has held a turn for over 300 s"
              description: The connection is not at fault, and a restart would only begin the wait again.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnheld
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 10m
        alertname: CodexTurnHeld
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a review or safety check has held a turn for over 300 s"
              description: The connection is not at fault, and a restart would only begin the wait again.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnheld
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 11m
        alertname: CodexTurnHeld
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexToolSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexToolSilent
        exp_alerts: []
  - name: a turn held in safety_check warns and does not page
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="safety_check"}
        values: 0+60x6 0x10
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="held"}
        values: -1000000+0x6 419+0x10
    alert_rule_test:
      - eval_time: 5m
        alertname: CodexTurnHeld
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexTurnHeld
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a review or safety check has held a turn for over 300 s"
              description: The connection is not at fault, and a restart would only begin the wait again.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnheld
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnHeld
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a review or safety check has held a turn for over 300 s"
              description: The connection is not at fault, and a restart would only begin the wait again.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnheld
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 10m
        alertname: CodexTurnHeld
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a review or safety check has held a turn for over 300 s"
              description: The connection is not at fault, and a restart would only begin the wait again.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnheld
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 11m
        alertname: CodexTurnHeld
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 6m
        alertname: CodexToolSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexToolSilent
        exp_alerts: []
  - name: a hook that hangs pages, and is no unacknowledged request
    interval: 1m
    input_series:
      - series: turnwatch_turn_silence_seconds{job="turnwatch",instance="a:13338",group="family",phase="hook"}
        values: "301"
      - series: turnwatch_request_unacknowledged_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: "0"
    alert_rule_test:
      - eval_time: 0m
        alertname: CodexTurnSilent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn has been silent for over 300 s"
              description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 0m
        alertname: CodexRequestUnacknowledged
        exp_alerts: []
  - name: one lost_steer fires and resolves, a restart does not repeat it, and other kinds are not it
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="lost_steer"}
        values: -1000000+0x4 299+0x5 stale _x5 299x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="lost_steer"}
        values: -1000000+0x20
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="auth"}
        values: -1000000+0x4 299+0x15
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 17m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 18m
        alertname: CodexSteersLost
        exp_alerts: []
  - name: lost_steer fires as the first event ever, but not as old history
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="lost_steer"}
        values: _x20 1199x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="lost_steer"}
        values: _x20 60x5
    alert_rule_test:
      - eval_time: 20m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
  - name: lost_steer during an outage of turnwatch fires when it is back
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="lost_steer"}
        values: -1000000+0x4 stale _x24 600x10
    alert_rule_test:
      - eval_time: 29m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 30m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 32m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 33m
        alertname: CodexSteersLost
        exp_alerts: []
  - name: one unanswered_steer fires and resolves, a restart does not repeat it, and other kinds are not it
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="unanswered_steer"}
        values: -1000000+0x4 299+0x5 stale _x5 299x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="unanswered_steer"}
        values: -1000000+0x20
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="auth"}
        values: -1000000+0x4 299+0x15
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 17m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 18m
        alertname: CodexSteersLost
        exp_alerts: []
  - name: unanswered_steer fires as the first event ever, but not as old history
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="unanswered_steer"}
        values: _x20 1199x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="unanswered_steer"}
        values: _x20 60x5
    alert_rule_test:
      - eval_time: 20m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
  - name: unanswered_steer during an outage of turnwatch fires when it is back
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="unanswered_steer"}
        values: -1000000+0x4 stale _x24 600x10
    alert_rule_test:
      - eval_time: 29m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 30m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 32m
        alertname: CodexSteersLost
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: messages were lost or got no answer"
              description: Run "turnwatch waiting" to see which, and what is safe to do about each.
              runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 33m
        alertname: CodexSteersLost
        exp_alerts: []
  - name: one timeout fires and resolves, a restart does not repeat it, and other kinds are not it
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="timeout"}
        values: -1000000+0x4 299+0x5 stale _x5 299x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: -1000000+0x20
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="auth"}
        values: -1000000+0x4 299+0x15
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnTimedOut
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnTimedOut
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn timed out"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturntimedout
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnTimedOut
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn timed out"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturntimedout
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnTimedOut
        exp_alerts: []
      - eval_time: 17m
        alertname: CodexTurnTimedOut
        exp_alerts: []
      - eval_time: 18m
        alertname: CodexTurnTimedOut
        exp_alerts: []
  - name: timeout fires as the first event ever, but not as old history
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="timeout"}
        values: _x20 1199x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: _x20 60x5
    alert_rule_test:
      - eval_time: 20m
        alertname: CodexTurnTimedOut
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn timed out"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturntimedout
              turns_url: http://127.0.0.1:13338/?group=family
  - name: timeout during an outage of turnwatch fires when it is back
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="timeout"}
        values: -1000000+0x4 stale _x24 600x10
    alert_rule_test:
      - eval_time: 29m
        alertname: CodexTurnTimedOut
        exp_alerts: []
      - eval_time: 30m
        alertname: CodexTurnTimedOut
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn timed out"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturntimedout
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 32m
        alertname: CodexTurnTimedOut
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn timed out"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturntimedout
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 33m
        alertname: CodexTurnTimedOut
        exp_alerts: []
  - name: one other_failure fires and resolves, a restart does not repeat it, and other kinds are not it
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="other_failure"}
        values: -1000000+0x4 299+0x5 stale _x5 299x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="other_failure"}
        values: -1000000+0x20
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="auth"}
        values: -1000000+0x4 299+0x15
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnFailed
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnFailed
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn failed"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnfailed
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnFailed
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn failed"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnfailed
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnFailed
        exp_alerts: []
      - eval_time: 17m
        alertname: CodexTurnFailed
        exp_alerts: []
      - eval_time: 18m
        alertname: CodexTurnFailed
        exp_alerts: []
  - name: other_failure fires as the first event ever, but not as old history
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="other_failure"}
        values: _x20 1199x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="other_failure"}
        values: _x20 60x5
    alert_rule_test:
      - eval_time: 20m
        alertname: CodexTurnFailed
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn failed"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnfailed
              turns_url: http://127.0.0.1:13338/?group=family
  - name: other_failure during an outage of turnwatch fires when it is back
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="other_failure"}
        values: -1000000+0x4 stale _x24 600x10
    alert_rule_test:
      - eval_time: 29m
        alertname: CodexTurnFailed
        exp_alerts: []
      - eval_time: 30m
        alertname: CodexTurnFailed
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn failed"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnfailed
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 32m
        alertname: CodexTurnFailed
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a turn failed"
              description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnfailed
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 33m
        alertname: CodexTurnFailed
        exp_alerts: []
  - name: auth fires until a turn completes eight hours later, or for a day if none does
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="auth"}
        values: -1000000+0x4 299+0x1445
      - series: turnwatch_last_completed_timestamp_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: -1000000+0x1 119+0x482 29099+0x965
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="auth"}
        values: -1000000+0x4 299+0x1445
      - series: turnwatch_last_completed_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family"}
        values: -1000000+0x1450
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexAuthFailing
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexAuthFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: OpenAI rejected Codex's credentials"
              description: Sign in again or replace the API key. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexauthfailing
              turns_url: http://127.0.0.1:13338/?group=family
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: OpenAI rejected Codex's credentials"
              description: Sign in again or replace the API key. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexauthfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 484m
        alertname: CodexAuthFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: OpenAI rejected Codex's credentials"
              description: Sign in again or replace the API key. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexauthfailing
              turns_url: http://127.0.0.1:13338/?group=family
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: OpenAI rejected Codex's credentials"
              description: Sign in again or replace the API key. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexauthfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 485m
        alertname: CodexAuthFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: OpenAI rejected Codex's credentials"
              description: Sign in again or replace the API key. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexauthfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1444m
        alertname: CodexAuthFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: OpenAI rejected Codex's credentials"
              description: Sign in again or replace the API key. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexauthfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1445m
        alertname: CodexAuthFailing
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnFailed
        exp_alerts: []
  - name: usage_limit fires until a turn completes eight hours later, or for a day if none does
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="usage_limit"}
        values: -1000000+0x4 299+0x1445
      - series: turnwatch_last_completed_timestamp_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: -1000000+0x1 119+0x482 29099+0x965
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="usage_limit"}
        values: -1000000+0x4 299+0x1445
      - series: turnwatch_last_completed_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family"}
        values: -1000000+0x1450
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexUsageLimitReached
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexUsageLimitReached
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: the account has reached its usage limit"
              description: Wait for the limit to reset, or raise it. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexusagelimitreached
              turns_url: http://127.0.0.1:13338/?group=family
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: the account has reached its usage limit"
              description: Wait for the limit to reset, or raise it. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexusagelimitreached
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 484m
        alertname: CodexUsageLimitReached
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: the account has reached its usage limit"
              description: Wait for the limit to reset, or raise it. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexusagelimitreached
              turns_url: http://127.0.0.1:13338/?group=family
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: the account has reached its usage limit"
              description: Wait for the limit to reset, or raise it. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexusagelimitreached
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 485m
        alertname: CodexUsageLimitReached
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: the account has reached its usage limit"
              description: Wait for the limit to reset, or raise it. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexusagelimitreached
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1444m
        alertname: CodexUsageLimitReached
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: the account has reached its usage limit"
              description: Wait for the limit to reset, or raise it. Every turn fails until then.
              runbook_url: http://127.0.0.1:13338/runbooks#codexusagelimitreached
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1445m
        alertname: CodexUsageLimitReached
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnFailed
        exp_alerts: []
  - name: the warning answer_dropped fires for 3 min under its own name
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="answer_dropped"}
        values: -1000000+0x4 299+0x4
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: -1000000+0x4 299+0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: answer_dropped
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning answer_dropped" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: answer_dropped
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning answer_dropped" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnWarning
        exp_alerts: []
  - name: the warning hook_blocked fires for 3 min under its own name
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="hook_blocked"}
        values: -1000000+0x4 299+0x4
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: -1000000+0x4 299+0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: hook_blocked
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning hook_blocked" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: hook_blocked
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning hook_blocked" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnWarning
        exp_alerts: []
  - name: the warning review_denied fires for 3 min under its own name
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="review_denied"}
        values: -1000000+0x4 299+0x4
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: -1000000+0x4 299+0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: review_denied
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning review_denied" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: review_denied
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning review_denied" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnWarning
        exp_alerts: []
  - name: the warning no_reply fires for 3 min under its own name
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="no_reply"}
        values: -1000000+0x4 299+0x4
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: -1000000+0x4 299+0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: no_reply
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning no_reply" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: no_reply
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning no_reply" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnWarning
        exp_alerts: []
  - name: the warning history_lost fires for 3 min under its own name
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="history_lost"}
        values: -1000000+0x4 299+0x4
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: -1000000+0x4 299+0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: history_lost
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning history_lost" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 7m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: history_lost
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning history_lost" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 8m
        alertname: CodexTurnWarning
        exp_alerts: []
  - name: the warning tools_missing fires for 1440 min under its own name
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="tools_missing"}
        values: -1000000+0x4 299+0x1441
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="timeout"}
        values: -1000000+0x4 299+0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: tools_missing
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning tools_missing" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1444m
        alertname: CodexTurnWarning
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              kind: tools_missing
            exp_annotations:
              summary: "family: a turn ended, but not as it should"
              description: Run "turnwatch turns --warning tools_missing" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1445m
        alertname: CodexTurnWarning
        exp_alerts: []
  - name: three failures in a row page at three turns a day, and two do not
    interval: 1m
    input_series:
      - series: turnwatch_consecutive_failures{job="turnwatch",instance="a:13338",group="family"}
        values: 0x4 1x479 2x479 3x100 stale 3x377 0x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="other_failure"}
        values: -1000000+0x4 299+0x479 29099+0x965
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="timeout"}
        values: -1000000+0x964 57899+0x485
    alert_rule_test:
      - eval_time: 964m
        alertname: CodexTurnsFailing
        exp_alerts: []
      - eval_time: 965m
        alertname: CodexTurnsFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: 3 or more turns in a row have failed"
              description: The group is not answering. Run "turnwatch turns" and look for a cause that the failures share.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1066m
        alertname: CodexTurnsFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: 3 or more turns in a row have failed"
              description: The group is not answering. Run "turnwatch turns" and look for a cause that the failures share.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1444m
        alertname: CodexTurnsFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: 3 or more turns in a row have failed"
              description: The group is not answering. Run "turnwatch turns" and look for a cause that the failures share.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1445m
        alertname: CodexTurnsFailing
        exp_alerts: []
  - name: a group that is no longer used stops paging after a day
    interval: 1m
    input_series:
      - series: turnwatch_consecutive_failures{job="turnwatch",instance="a:13338",group="family"}
        values: 3x1450
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="timeout"}
        values: -1000000+0x0 59+0x1449
    alert_rule_test:
      - eval_time: 1440m
        alertname: CodexTurnsFailing
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: 3 or more turns in a row have failed"
              description: The group is not answering. Run "turnwatch turns" and look for a cause that the failures share.
              runbook_url: http://127.0.0.1:13338/runbooks#codexturnsfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1441m
        alertname: CodexTurnsFailing
        exp_alerts: []
  - name: three hidden retries in a day warn, the first event ever among them, and two do not
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="hidden_retry"}
        values: -1000000+0x4 299+0x479 29099+0x479 57899+0x485
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="b:13338",site="attic",group="family",kind="hidden_retry"}
        values: _x5 299x479 29099x479 57899x485
    alert_rule_test:
      - eval_time: 964m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts: []
      - eval_time: 965m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: Codex has retried without telling the client 3 or more times in a day"
              description: Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.
              runbook_url: http://127.0.0.1:13338/runbooks#codexhiddenretriesrecurring
              turns_url: http://127.0.0.1:13338/?group=family
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: Codex has retried without telling the client 3 or more times in a day"
              description: Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.
              runbook_url: http://127.0.0.1:13338/runbooks#codexhiddenretriesrecurring
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1440m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: Codex has retried without telling the client 3 or more times in a day"
              description: Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.
              runbook_url: http://127.0.0.1:13338/runbooks#codexhiddenretriesrecurring
              turns_url: http://127.0.0.1:13338/?group=family
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: b:13338
              site: attic
              group: family
            exp_annotations:
              summary: "family: Codex has retried without telling the client 3 or more times in a day"
              description: Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.
              runbook_url: http://127.0.0.1:13338/runbooks#codexhiddenretriesrecurring
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 1447m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts: []
  - name: events over a day old fire nothing, though their timestamps have just risen
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="stall"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="tool_stall"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="held"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="hidden_retry"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="timeout"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="auth"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="usage_limit"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="other_failure"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="lost_steer"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="unanswered_steer"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="answer_dropped"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="hook_blocked"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="review_denied"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="no_reply"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="history_lost"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="tools_missing"}
        values: -1000000+0x4 -99000 -98000 -97000x5
      - series: turnwatch_last_completed_timestamp_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: -1000000+0x12
      - series: turnwatch_consecutive_failures{job="turnwatch",instance="a:13338",group="family"}
        values: 0x4 5x7
    alert_rule_test:
      - eval_time: 5m
        alertname: CodexRequestUnacknowledged
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexRequestUnacknowledged
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnSilent
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexToolSilent
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexToolSilent
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnHeld
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnHeld
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexFollowUpWaiting
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexFollowUpWaiting
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexSteersLost
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnTimedOut
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnTimedOut
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnFailed
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnFailed
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnWarning
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexAuthFailing
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexAuthFailing
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexUsageLimitReached
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexUsageLimitReached
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexTurnsFailing
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexTurnsFailing
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexRateLimitHeadroomLow
        exp_alerts: []
      - eval_time: 7m
        alertname: CodexRateLimitHeadroomLow
        exp_alerts: []
  - name: a rejected key that a good turn has followed does not page when it is read late
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="auth"}
        values: -1000000+0x4 stale _x24 600x5
      - series: turnwatch_last_completed_timestamp_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: -1000000+0x4 stale _x24 900x5
    alert_rule_test:
      - eval_time: 30m
        alertname: CodexAuthFailing
        exp_alerts: []
      - eval_time: 31m
        alertname: CodexAuthFailing
        exp_alerts: []
  - name: the old name of a renamed group stops firing
    interval: 1m
    input_series:
      - series: turnwatch_last_incident_timestamp_seconds{job="turnwatch",instance="a:13338",group="family",kind="hidden_retry"}
        values: -1000000+0x1 119+0x1 239+0x1 359+0x4 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: Codex has retried without telling the client 3 or more times in a day"
              description: Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.
              runbook_url: http://127.0.0.1:13338/runbooks#codexhiddenretriesrecurring
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 15m
        alertname: CodexHiddenRetriesRecurring
        exp_alerts: []
  - name: NanoClawMessagesWaiting fires at 121 after 0 min, across a restart, and not at 120
    interval: 1m
    input_series:
      - series: turnwatch_oldest_queued_message_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: 120x4 121x17 stale 121 120x5
    alert_rule_test:
      - eval_time: 4m
        alertname: NanoClawMessagesWaiting
        exp_alerts: []
      - eval_time: 5m
        alertname: NanoClawMessagesWaiting
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a message has not been picked up for over 120 s"
              description: Check that NanoClaw is running and that the group's container starts. The message is still in the queue, so do not repeat it.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawmessageswaiting
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: NanoClawMessagesWaiting
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a message has not been picked up for over 120 s"
              description: Check that NanoClaw is running and that the group's container starts. The message is still in the queue, so do not repeat it.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawmessageswaiting
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: NanoClawMessagesWaiting
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a message has not been picked up for over 120 s"
              description: Check that NanoClaw is running and that the group's container starts. The message is still in the queue, so do not repeat it.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawmessageswaiting
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: NanoClawMessagesWaiting
        exp_alerts: []
  - name: CodexRequestUnacknowledged fires at 61 after 0 min, across a restart, and not at 60
    interval: 1m
    input_series:
      - series: turnwatch_request_unacknowledged_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: 60x4 61x17 stale 61 60x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexRequestUnacknowledged
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexRequestUnacknowledged
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: OpenAI has not acknowledged a request for over 60 s"
              description: The connection is probably dead. Restart the group, or wait for Codex to retry. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexrequestunacknowledged
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: CodexRequestUnacknowledged
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: OpenAI has not acknowledged a request for over 60 s"
              description: The connection is probably dead. Restart the group, or wait for Codex to retry. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexrequestunacknowledged
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: CodexRequestUnacknowledged
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: OpenAI has not acknowledged a request for over 60 s"
              description: The connection is probably dead. Restart the group, or wait for Codex to retry. Send nothing again unless "turnwatch waiting" says so.
              runbook_url: http://127.0.0.1:13338/runbooks#codexrequestunacknowledged
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: CodexRequestUnacknowledged
        exp_alerts: []
  - name: NanoClawRepliesUndelivered fires at 1 after 0 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_undelivered_replies{job="turnwatch",instance="a:13338",group="family"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: NanoClawRepliesUndelivered
        exp_alerts: []
      - eval_time: 5m
        alertname: NanoClawRepliesUndelivered
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: NanoClaw could not deliver a reply"
              description: The agent has done the work, so do not ask for it again. Check the channel's token and connection.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawrepliesundelivered
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: NanoClawRepliesUndelivered
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: NanoClaw could not deliver a reply"
              description: The agent has done the work, so do not ask for it again. Check the channel's token and connection.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawrepliesundelivered
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: NanoClawRepliesUndelivered
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: NanoClaw could not deliver a reply"
              description: The agent has done the work, so do not ask for it again. Check the channel's token and connection.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawrepliesundelivered
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: NanoClawRepliesUndelivered
        exp_alerts: []
  - name: NanoClawTaskFailing fires at 1 after 0 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_task_consecutive_failures{job="turnwatch",instance="a:13338",group="family",task="task-digest"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: NanoClawTaskFailing
        exp_alerts: []
      - eval_time: 5m
        alertname: NanoClawTaskFailing
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              task: task-digest
            exp_annotations:
              summary: "family: a scheduled task is failing"
              description: Run "turnwatch turns --task task-digest" and look for a cause that the runs share.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawtaskfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: NanoClawTaskFailing
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              task: task-digest
            exp_annotations:
              summary: "family: a scheduled task is failing"
              description: Run "turnwatch turns --task task-digest" and look for a cause that the runs share.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawtaskfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: NanoClawTaskFailing
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
              task: task-digest
            exp_annotations:
              summary: "family: a scheduled task is failing"
              description: Run "turnwatch turns --task task-digest" and look for a cause that the runs share.
              runbook_url: http://127.0.0.1:13338/runbooks#nanoclawtaskfailing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: NanoClawTaskFailing
        exp_alerts: []
  - name: TurnwatchGroupBlind fires at 1 after 4 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_group_blind{job="turnwatch",instance="a:13338",group="family",reason="no_journal"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 8m
        alertname: TurnwatchGroupBlind
        exp_alerts: []
      - eval_time: 9m
        alertname: TurnwatchGroupBlind
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: turnwatch cannot see this group"
              description: A stall in this group would not be told. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupblind
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: TurnwatchGroupBlind
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: turnwatch cannot see this group"
              description: A stall in this group would not be told. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupblind
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: TurnwatchGroupBlind
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: turnwatch cannot see this group"
              description: A stall in this group would not be told. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupblind
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: TurnwatchGroupBlind
        exp_alerts: []
  - name: CodexFollowUpWaiting fires at 121 after 0 min, across a restart, and not at 120
    interval: 1m
    input_series:
      - series: turnwatch_pending_steer_silence_seconds{job="turnwatch",instance="a:13338",group="family"}
        values: 120x4 121x17 stale 121 120x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexFollowUpWaiting
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexFollowUpWaiting
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a follow-up is waiting on a turn silent for over 120 s"
              description: "Someone is waiting for an answer. Send nothing more until the turn moves or ends: it can be lost."
              runbook_url: http://127.0.0.1:13338/runbooks#codexfollowupwaiting
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: CodexFollowUpWaiting
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a follow-up is waiting on a turn silent for over 120 s"
              description: "Someone is waiting for an answer. Send nothing more until the turn moves or ends: it can be lost."
              runbook_url: http://127.0.0.1:13338/runbooks#codexfollowupwaiting
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: CodexFollowUpWaiting
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: a follow-up is waiting on a turn silent for over 120 s"
              description: "Someone is waiting for an answer. Send nothing more until the turn moves or ends: it can be lost."
              runbook_url: http://127.0.0.1:13338/runbooks#codexfollowupwaiting
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: CodexFollowUpWaiting
        exp_alerts: []
  - name: CodexRateLimitHeadroomLow fires at 0.9 after 0 min, across a restart, and not at 0.89
    interval: 1m
    input_series:
      - series: turnwatch_rate_limit_used_ratio{job="turnwatch",instance="a:13338",group="family",window="primary"}
        values: 0.89x4 0.9x17 stale 0.9 0.89x5
    alert_rule_test:
      - eval_time: 4m
        alertname: CodexRateLimitHeadroomLow
        exp_alerts: []
      - eval_time: 5m
        alertname: CodexRateLimitHeadroomLow
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: 10% or less of a rate limit is left"
              description: Put off scheduled work until the window resets, or raise the limit.
              runbook_url: http://127.0.0.1:13338/runbooks#codexratelimitheadroomlow
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: CodexRateLimitHeadroomLow
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: 10% or less of a rate limit is left"
              description: Put off scheduled work until the window resets, or raise the limit.
              runbook_url: http://127.0.0.1:13338/runbooks#codexratelimitheadroomlow
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: CodexRateLimitHeadroomLow
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: 10% or less of a rate limit is left"
              description: Put off scheduled work until the window resets, or raise the limit.
              runbook_url: http://127.0.0.1:13338/runbooks#codexratelimitheadroomlow
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: CodexRateLimitHeadroomLow
        exp_alerts: []
  - name: TurnwatchNotReading fires at 1 after 2 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_unreadable_roots{job="turnwatch",instance="a:13338"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 6m
        alertname: TurnwatchNotReading
        exp_alerts: []
      - eval_time: 7m
        alertname: TurnwatchNotReading
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch is up but is not reading journals"
              description: A watched folder is gone or unreadable, or the store cannot be written. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnotreading
      - eval_time: 23m
        alertname: TurnwatchNotReading
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch is up but is not reading journals"
              description: A watched folder is gone or unreadable, or the store cannot be written. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnotreading
      - eval_time: 24m
        alertname: TurnwatchNotReading
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch is up but is not reading journals"
              description: A watched folder is gone or unreadable, or the store cannot be written. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnotreading
      - eval_time: 25m
        alertname: TurnwatchNotReading
        exp_alerts: []
  - name: TurnwatchGroupUnwatched fires at 1 after 5 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_group_unwatched{job="turnwatch",instance="a:13338",group="family"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 9m
        alertname: TurnwatchGroupUnwatched
        exp_alerts: []
      - eval_time: 10m
        alertname: TurnwatchGroupUnwatched
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: the group uses Codex but writes no journal"
              description: Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupunwatched
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: TurnwatchGroupUnwatched
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: the group uses Codex but writes no journal"
              description: Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupunwatched
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: TurnwatchGroupUnwatched
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: the group uses Codex but writes no journal"
              description: Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupunwatched
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: TurnwatchGroupUnwatched
        exp_alerts: []
  - name: TurnwatchCodexLogMissing fires at 1 after 5 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_codex_log_missing{job="turnwatch",instance="a:13338",group="family"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 9m
        alertname: TurnwatchCodexLogMissing
        exp_alerts: []
      - eval_time: 10m
        alertname: TurnwatchCodexLogMissing
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: Codex's log does not arrive, so hidden retries go uncounted"
              description: Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchcodexlogmissing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 23m
        alertname: TurnwatchCodexLogMissing
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: Codex's log does not arrive, so hidden retries go uncounted"
              description: Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchcodexlogmissing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 24m
        alertname: TurnwatchCodexLogMissing
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
              group: family
            exp_annotations:
              summary: "family: Codex's log does not arrive, so hidden retries go uncounted"
              description: Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchcodexlogmissing
              turns_url: http://127.0.0.1:13338/?group=family
      - eval_time: 25m
        alertname: TurnwatchCodexLogMissing
        exp_alerts: []
  - name: TurnwatchExportBacklog fires at 1 after 15 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_export_backlog_turns{job="turnwatch",instance="a:13338"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 19m
        alertname: TurnwatchExportBacklog
        exp_alerts: []
      - eval_time: 20m
        alertname: TurnwatchExportBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: traces are not reaching the backend"
              description: The backend is down, or rejects spans. Alerts do not depend on it. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchexportbacklog
      - eval_time: 23m
        alertname: TurnwatchExportBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: traces are not reaching the backend"
              description: The backend is down, or rejects spans. Alerts do not depend on it. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchexportbacklog
      - eval_time: 24m
        alertname: TurnwatchExportBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: traces are not reaching the backend"
              description: The backend is down, or rejects spans. Alerts do not depend on it. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchexportbacklog
      - eval_time: 25m
        alertname: TurnwatchExportBacklog
        exp_alerts: []
  - name: TurnwatchNoticeBacklog fires at 1 after 10 min, across a restart, and not at 0
    interval: 1m
    input_series:
      - series: turnwatch_notice_backlog{job="turnwatch",instance="a:13338",receiver="telegram"}
        values: 0x4 1x17 stale 1 0x5
    alert_rule_test:
      - eval_time: 14m
        alertname: TurnwatchNoticeBacklog
        exp_alerts: []
      - eval_time: 15m
        alertname: TurnwatchNoticeBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: notices are not being delivered"
              description: They are kept and sent again. Run "turnwatch doctor --notify" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnoticebacklog
      - eval_time: 23m
        alertname: TurnwatchNoticeBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: notices are not being delivered"
              description: They are kept and sent again. Run "turnwatch doctor --notify" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnoticebacklog
      - eval_time: 24m
        alertname: TurnwatchNoticeBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: notices are not being delivered"
              description: They are kept and sent again. Run "turnwatch doctor --notify" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnoticebacklog
      - eval_time: 25m
        alertname: TurnwatchNoticeBacklog
        exp_alerts: []
  - name: a host that is down pages, and a restart or another job does not
    interval: 1m
    input_series:
      - series: up{job="turnwatch",instance="a:13338"}
        values: 1 0 0 1 1 0x4 1
      - series: up{job="turnwatch",instance="b:13338",site="attic"}
        values: 1x10
      - series: up{job="node",instance="a:13338"}
        values: "0x10"
    alert_rule_test:
      - eval_time: 2m
        alertname: TurnwatchDown
        exp_alerts: []
      - eval_time: 6m
        alertname: TurnwatchDown
        exp_alerts: []
      - eval_time: 7m
        alertname: TurnwatchDown
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch cannot be scraped, so no group there is watched"
              description: "Start the service. If it runs, Prometheus's Targets page has the error: 401 is the password, and 403 is --allowed-host."
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchdown
      - eval_time: 9m
        alertname: TurnwatchDown
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch cannot be scraped, so no group there is watched"
              description: "Start the service. If it runs, Prometheus's Targets page has the error: 401 is the password, and 403 is --allowed-host."
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchdown
      - eval_time: 10m
        alertname: TurnwatchDown
        exp_alerts: []
  - name: a job with no target pages, and one whose target is down does not
    interval: 1m
    input_series:
      - series: up{job="turnwatch",instance="a:13338"}
        values: 0x9 stale _x9 1
    alert_rule_test:
      - eval_time: 9m
        alertname: TurnwatchAbsent
        exp_alerts: []
      - eval_time: 14m
        alertname: TurnwatchAbsent
        exp_alerts: []
      - eval_time: 15m
        alertname: TurnwatchAbsent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
            exp_annotations:
              summary: "turnwatch: Prometheus has no target in this job, so no group is watched"
              description: Add the scrape job, or print the rules for the name that it has with "turnwatch rules --job".
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchabsent
      - eval_time: 19m
        alertname: TurnwatchAbsent
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
            exp_annotations:
              summary: "turnwatch: Prometheus has no target in this job, so no group is watched"
              description: Add the scrape job, or print the rules for the name that it has with "turnwatch rules --job".
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchabsent
      - eval_time: 20m
        alertname: TurnwatchAbsent
        exp_alerts: []
  - name: a service that stops polling pages
    interval: 1m
    input_series:
      - series: turnwatch_last_poll_timestamp_seconds{job="turnwatch",instance="a:13338"}
        values: 0+60x5 300x4 660+60x2
    alert_rule_test:
      - eval_time: 5m
        alertname: TurnwatchNotReading
        exp_alerts: []
      - eval_time: 8m
        alertname: TurnwatchNotReading
        exp_alerts: []
      - eval_time: 9m
        alertname: TurnwatchNotReading
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch is up but is not reading journals"
              description: A watched folder is gone or unreadable, or the store cannot be written. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnotreading
      - eval_time: 10m
        alertname: TurnwatchNotReading
        exp_alerts:
          - exp_labels:
              severity: critical
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch is up but is not reading journals"
              description: A watched folder is gone or unreadable, or the store cannot be written. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnotreading
      - eval_time: 11m
        alertname: TurnwatchNotReading
        exp_alerts: []
  - name: an unreadable journal warns for an hour, at the first scrape too, and a bad line does not
    interval: 1m
    input_series:
      - series: turnwatch_refusals_total{job="turnwatch",instance="a:13338",reason="unreadable"}
        values: 0x4 1x70
      - series: turnwatch_refusals_total{job="turnwatch",instance="a:13338",reason="bad_line"}
        values: 0+1x75
      - series: turnwatch_refusals_total{job="turnwatch",instance="b:13338",site="attic",reason="unreadable"}
        values: _x5 1x70
    alert_rule_test:
      - eval_time: 4m
        alertname: TurnwatchJournalsRefused
        exp_alerts: []
      - eval_time: 5m
        alertname: TurnwatchJournalsRefused
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch cannot read some journals"
              description: Their turns are not watched. The service's log names the folder and the reason.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchjournalsrefused
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: b:13338
              site: attic
            exp_annotations:
              summary: "b:13338: turnwatch cannot read some journals"
              description: Their turns are not watched. The service's log names the folder and the reason.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchjournalsrefused
      - eval_time: 60m
        alertname: TurnwatchJournalsRefused
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: turnwatch cannot read some journals"
              description: Their turns are not watched. The service's log names the folder and the reason.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchjournalsrefused
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: b:13338
              site: attic
            exp_annotations:
              summary: "b:13338: turnwatch cannot read some journals"
              description: Their turns are not watched. The service's log names the folder and the reason.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchjournalsrefused
      - eval_time: 66m
        alertname: TurnwatchJournalsRefused
        exp_alerts: []
  - name: a moment of blindness does not warn
    interval: 1m
    input_series:
      - series: turnwatch_group_blind{job="turnwatch",instance="a:13338",group="family",reason="unreadable"}
        values: _x4 1 stale
    alert_rule_test:
      - eval_time: 4m
        alertname: TurnwatchGroupBlind
        exp_alerts: []
      - eval_time: 7m
        alertname: TurnwatchGroupBlind
        exp_alerts: []
      - eval_time: 8m
        alertname: TurnwatchGroupBlind
        exp_alerts: []
      - eval_time: 9m
        alertname: TurnwatchGroupBlind
        exp_alerts: []
  - name: rejected spans warn, though no backlog is left of them
    interval: 1m
    input_series:
      - series: turnwatch_export_rejected_spans_total{job="turnwatch",instance="a:13338"}
        values: 0x4 7x70
      - series: turnwatch_export_backlog_turns{job="turnwatch",instance="a:13338"}
        values: "0x75"
    alert_rule_test:
      - eval_time: 19m
        alertname: TurnwatchExportBacklog
        exp_alerts: []
      - eval_time: 20m
        alertname: TurnwatchExportBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: traces are not reaching the backend"
              description: The backend is down, or rejects spans. Alerts do not depend on it. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchexportbacklog
      - eval_time: 60m
        alertname: TurnwatchExportBacklog
        exp_alerts:
          - exp_labels:
              severity: warning
              job: turnwatch
              instance: a:13338
            exp_annotations:
              summary: "a:13338: traces are not reaching the backend"
              description: The backend is down, or rejects spans. Alerts do not depend on it. Run "turnwatch doctor" on that host.
              runbook_url: http://127.0.0.1:13338/runbooks#turnwatchexportbacklog
      - eval_time: 66m
        alertname: TurnwatchExportBacklog
        exp_alerts: []
