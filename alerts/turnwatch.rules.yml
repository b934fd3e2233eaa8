# Printed by "turnwatch rules". For other thresholds or links, see "turnwatch rules --help".
groups:
  - name: turnwatch-turns
    interval: 5s
    rules:
      - alert: NanoClawMessagesWaiting
        expr: last_over_time(turnwatch_oldest_queued_message_seconds[180s]) > 120
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.group }}: a message has not been picked up for over 120 s"
          description: Check that NanoClaw is running and that the group's container starts. The message is still in the queue, so do not repeat it.
          runbook_url: http://127.0.0.1:13338/runbooks#nanoclawmessageswaiting
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexRequestUnacknowledged
        expr: last_over_time(turnwatch_request_unacknowledged_seconds[180s]) > 60
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: OpenAI has not acknowledged a request for over 60 s"
          description: The connection is probably dead. Restart the group, or wait for Codex to retry. Send nothing again unless "turnwatch waiting" says so.
          runbook_url: http://127.0.0.1:13338/runbooks#codexrequestunacknowledged
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexTurnSilent
        expr: |-
          max without (phase) (last_over_time(turnwatch_turn_silence_seconds{phase!~"tool|review|safety_check"}[180s])) > 300
          or
          (
            max without (kind) (
              last_over_time(turnwatch_last_incident_timestamp_seconds{kind="stall"}[240s]) > time() - 240
              or
              last_over_time(turnwatch_last_incident_timestamp_seconds{kind="stall"}[240s]) > last_over_time(turnwatch_last_incident_timestamp_seconds{kind="stall"}[1h] offset 240s) > time() - 86400
            )
            unless on (job, instance) last_over_time(turnwatch_silent_after_seconds[360s]) < 300
          )
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.group }}: a turn has been silent for over 300 s"
          description: Run "turnwatch turns --outcome open" and then "turnwatch show" to see what it waits for. It may be a dead connection, a model that is thinking, a hook or start-up. Send nothing again unless "turnwatch waiting" says so.
          runbook_url: http://127.0.0.1:13338/runbooks#codexturnsilent
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexToolSilent
        expr: |-
          max without (phase) (last_over_time(turnwatch_turn_silence_seconds{phase="tool"}[180s])) > 300
          or
          (
            max without (kind) (
              last_over_time(turnwatch_last_incident_timestamp_seconds{kind="tool_stall"}[240s]) > time() - 240
              or
              last_over_time(turnwatch_last_incident_timestamp_seconds{kind="tool_stall"}[240s]) > last_over_time(turnwatch_last_incident_timestamp_seconds{kind="tool_stall"}[1h] offset 240s) > time() - 86400
            )
            unless on (job, instance) last_over_time(turnwatch_silent_after_seconds[360s]) < 300
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: a tool has run for over 300 s without output"
          description: The connection is not at fault. Wait if the tool is meant to take this long. A restart may run it again.
          runbook_url: http://127.0.0.1:13338/runbooks#codextoolsilent
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexTurnHeld
        expr: |-
          max without (phase) (last_over_time(turnwatch_turn_silence_seconds{phase=~"review|safety_check"}[180s])) > 300
          or
          (
            max without (kind) (
              last_over_time(turnwatch_last_incident_timestamp_seconds{kind="held"}[240s]) > time() - 240
              or
              last_over_time(turnwatch_last_incident_timestamp_seconds{kind="held"}[240s]) > last_over_time(turnwatch_last_incident_timestamp_seconds{kind="held"}[1h] offset 240s) > time() - 86400
            )
            unless on (job, instance) last_over_time(turnwatch_silent_after_seconds[360s]) < 300
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: a review or safety check has held a turn for over 300 s"
          description: The connection is not at fault, and a restart would only begin the wait again.
          runbook_url: http://127.0.0.1:13338/runbooks#codexturnheld
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexFollowUpWaiting
        expr: last_over_time(turnwatch_pending_steer_silence_seconds[180s]) > 120
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: a follow-up is waiting on a turn silent for over 120 s"
          description: "Someone is waiting for an answer. Send nothing more until the turn moves or ends: it can be lost."
          runbook_url: http://127.0.0.1:13338/runbooks#codexfollowupwaiting
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexSteersLost
        expr: |-
          max without (kind) (
            last_over_time(turnwatch_last_incident_timestamp_seconds{kind=~"lost_steer|unanswered_steer"}[180s]) > time() - 180
            or
            last_over_time(turnwatch_last_incident_timestamp_seconds{kind=~"lost_steer|unanswered_steer"}[180s]) > last_over_time(turnwatch_last_incident_timestamp_seconds{kind=~"lost_steer|unanswered_steer"}[1h] offset 180s) > time() - 86400
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: messages were lost or got no answer"
          description: Run "turnwatch waiting" to see which, and what is safe to do about each.
          runbook_url: http://127.0.0.1:13338/runbooks#codexsteerslost
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexTurnTimedOut
        expr: |-
          max without (kind) (
            last_over_time(turnwatch_last_incident_timestamp_seconds{kind="timeout"}[180s]) > time() - 180
            or
            last_over_time(turnwatch_last_incident_timestamp_seconds{kind="timeout"}[180s]) > last_over_time(turnwatch_last_incident_timestamp_seconds{kind="timeout"}[1h] offset 180s) > time() - 86400
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: a turn timed out"
          description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
          runbook_url: http://127.0.0.1:13338/runbooks#codexturntimedout
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexTurnFailed
        expr: |-
          max without (kind) (
            last_over_time(turnwatch_last_incident_timestamp_seconds{kind="other_failure"}[180s]) > time() - 180
            or
            last_over_time(turnwatch_last_incident_timestamp_seconds{kind="other_failure"}[180s]) > last_over_time(turnwatch_last_incident_timestamp_seconds{kind="other_failure"}[1h] offset 180s) > time() - 86400
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: a turn failed"
          description: Run "turnwatch show" for the cause. Send nothing again unless "turnwatch waiting" says so.
          runbook_url: http://127.0.0.1:13338/runbooks#codexturnfailed
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexTurnWarning
        expr: |-
          last_over_time(turnwatch_last_incident_timestamp_seconds{kind=~"answer_dropped|hook_blocked|review_denied|no_reply|history_lost"}[180s]) > time() - 180
          or
          last_over_time(turnwatch_last_incident_timestamp_seconds{kind=~"answer_dropped|hook_blocked|review_denied|no_reply|history_lost"}[180s]) > last_over_time(turnwatch_last_incident_timestamp_seconds{kind=~"answer_dropped|hook_blocked|review_denied|no_reply|history_lost"}[1h] offset 180s) > time() - 86400
          or
          last_over_time(turnwatch_last_incident_timestamp_seconds{kind="tools_missing"}[180s]) > time() - 86400
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: a turn ended, but not as it should"
          description: Run "turnwatch turns --warning {{ $labels.kind }}" to find the turn, and "turnwatch show" for what to do. Send nothing again unless "turnwatch waiting" says so.
          runbook_url: http://127.0.0.1:13338/runbooks#codexturnwarning
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexAuthFailing
        expr: max without (kind) (last_over_time(turnwatch_last_incident_timestamp_seconds{kind="auth"}[180s]) > time() - 86400) > last_over_time(turnwatch_last_completed_timestamp_seconds[180s])
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.group }}: OpenAI rejected Codex's credentials"
          description: Sign in again or replace the API key. Every turn fails until then.
          runbook_url: http://127.0.0.1:13338/runbooks#codexauthfailing
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexUsageLimitReached
        expr: max without (kind) (last_over_time(turnwatch_last_incident_timestamp_seconds{kind="usage_limit"}[180s]) > time() - 86400) > last_over_time(turnwatch_last_completed_timestamp_seconds[180s])
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.group }}: the account has reached its usage limit"
          description: Wait for the limit to reset, or raise it. Every turn fails until then.
          runbook_url: http://127.0.0.1:13338/runbooks#codexusagelimitreached
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexTurnsFailing
        expr: |-
          last_over_time(turnwatch_consecutive_failures[180s]) >= 3
          and
          max without (kind) (last_over_time(turnwatch_last_incident_timestamp_seconds{kind=~"timeout|auth|usage_limit|other_failure"}[180s]) > time() - 86400)
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.group }}: 3 or more turns in a row have failed"
          description: The group is not answering. Run "turnwatch turns" and look for a cause that the failures share.
          runbook_url: http://127.0.0.1:13338/runbooks#codexturnsfailing
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
  - name: turnwatch-trends
    interval: 1m
    rules:
      - alert: NanoClawRepliesUndelivered
        expr: last_over_time(turnwatch_undelivered_replies[180s]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: NanoClaw could not deliver a reply"
          description: The agent has done the work, so do not ask for it again. Check the channel's token and connection.
          runbook_url: http://127.0.0.1:13338/runbooks#nanoclawrepliesundelivered
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: NanoClawTaskFailing
        expr: last_over_time(turnwatch_task_consecutive_failures[180s]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: a scheduled task is failing"
          description: Run "turnwatch turns --task {{ $labels.task }}" and look for a cause that the runs share.
          runbook_url: http://127.0.0.1:13338/runbooks#nanoclawtaskfailing
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexHiddenRetriesRecurring
        expr: |-
          max without (kind) (
            changes(turnwatch_last_incident_timestamp_seconds{kind="hidden_retry"}[1d])
            + (min_over_time(turnwatch_last_incident_timestamp_seconds{kind="hidden_retry"}[1d]) > bool time() - 86400)
          ) >= 3
          and
          max without (kind) (last_over_time(turnwatch_last_incident_timestamp_seconds{kind="hidden_retry"}[180s]) > time() - 86400)
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: Codex has retried without telling the client 3 or more times in a day"
          description: Replies are late with no error to show for it. Check OpenAI's status page and any proxy on the way.
          runbook_url: http://127.0.0.1:13338/runbooks#codexhiddenretriesrecurring
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: CodexRateLimitHeadroomLow
        expr: max without (window) (last_over_time(turnwatch_rate_limit_used_ratio[180s])) >= 0.9
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: 10% or less of a rate limit is left"
          description: Put off scheduled work until the window resets, or raise the limit.
          runbook_url: http://127.0.0.1:13338/runbooks#codexratelimitheadroomlow
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
  - name: turnwatch-service
    interval: 30s
    rules:
      - alert: TurnwatchDown
        expr: up{job="turnwatch"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: turnwatch cannot be scraped, so no group there is watched"
          description: "Start the service. If it runs, Prometheus's Targets page has the error: 401 is the password, and 403 is --allowed-host."
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchdown
      - alert: TurnwatchAbsent
        expr: absent(up{job="turnwatch"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job }}: Prometheus has no target in this job, so no group is watched"
          description: Add the scrape job, or print the rules for the name that it has with "turnwatch rules --job".
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchabsent
      - alert: TurnwatchNotReading
        expr: |-
          time() - turnwatch_last_poll_timestamp_seconds > 60
          or
          last_over_time(turnwatch_unreadable_roots[180s]) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: turnwatch is up but is not reading journals"
          description: A watched folder is gone or unreadable, or the store cannot be written. Run "turnwatch doctor" on that host.
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnotreading
      - alert: TurnwatchJournalsRefused
        expr: |-
          sum without (reason) (
            increase(turnwatch_refusals_total{reason=~"unreadable|newer_format|too_large|too_many_files"}[1h]) > 0
            or
            last_over_time(turnwatch_refusals_total{reason=~"unreadable|newer_format|too_large|too_many_files"}[180s]) > 0 unless last_over_time(turnwatch_refusals_total{reason=~"unreadable|newer_format|too_large|too_many_files"}[1h] offset 1h)
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: turnwatch cannot read some journals"
          description: Their turns are not watched. The service's log names the folder and the reason.
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchjournalsrefused
      - alert: TurnwatchGroupBlind
        expr: max without (reason) (last_over_time(turnwatch_group_blind[180s])) > 0
        for: 4m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: turnwatch cannot see this group"
          description: A stall in this group would not be told. Run "turnwatch doctor" on that host.
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupblind
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: TurnwatchGroupUnwatched
        expr: last_over_time(turnwatch_group_unwatched[180s]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: the group uses Codex but writes no journal"
          description: Run "turnwatch doctor" on that host.
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchgroupunwatched
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: TurnwatchCodexLogMissing
        expr: last_over_time(turnwatch_codex_log_missing[180s]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }}: Codex's log does not arrive, so hidden retries go uncounted"
          description: Run "turnwatch doctor" on that host.
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchcodexlogmissing
          turns_url: http://127.0.0.1:13338/?group={{ $labels.group | urlquery }}
      - alert: TurnwatchExportBacklog
        expr: |-
          last_over_time(turnwatch_export_backlog_turns[180s]) > 0
          or
          sum without () (
            increase(turnwatch_export_rejected_spans_total[1h]) > 0
            or
            last_over_time(turnwatch_export_rejected_spans_total[180s]) > 0 unless last_over_time(turnwatch_export_rejected_spans_total[1h] offset 1h)
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: traces are not reaching the backend"
          description: The backend is down, or rejects spans. Alerts do not depend on it. Run "turnwatch doctor" on that host.
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchexportbacklog
      - alert: TurnwatchNoticeBacklog
        expr: sum without (receiver) (last_over_time(turnwatch_notice_backlog[180s])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: notices are not being delivered"
          description: They are kept and sent again. Run "turnwatch doctor --notify" on that host.
          runbook_url: http://127.0.0.1:13338/runbooks#turnwatchnoticebacklog
