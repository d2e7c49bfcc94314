# For `promtool test rules`: each shipped alert fires when it should, and not before.
rule_files: [../../examples/alerts.yaml]
tests:
- name: a member is silent, and objects fail on another
  interval: 1m
  input_series:
  - {series: 'statusagg_member_up{job="fleet", member="edge-1"}', values: 1x10}
  - {series: 'statusagg_member_up{job="fleet", member="edge-2"}', values: 1 0x9}
  - {series: 'statusagg_member_failing_objects{job="fleet", member="edge-1"}', values: 2x10}
  - {series: 'statusagg_member_failing_objects{job="fleet", member="edge-2"}', values: 0x10}
  alert_rule_test:
  - {alertname: StatusaggMemberSilent, eval_time: 2m}
  - alertname: StatusaggMemberSilent
    eval_time: 3m
    exp_alerts:
    - exp_labels: {severity: warning, job: fleet, member: edge-2}
      exp_annotations:
        summary: edge-2 does not answer, or refuses access
        description: "Its objects are Unknown on the hub. `kubectl statusagg members` says why."
  - {alertname: StatusaggMemberFailing, eval_time: 4m}
  - alertname: StatusaggMemberFailing
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, job: fleet, member: edge-1}
      exp_annotations:
        summary: 2 objects fail on edge-1
        description: "`kubectl statusagg get -A` lists them, and `describe` says why."

- name: the leader's writes are refused, and then nobody leads
  interval: 1m
  input_series:
  - {series: 'statusagg_leader{job="fleet", pod="a"}', values: 1x14 0x5}
  - {series: 'statusagg_leader{job="fleet", pod="b"}', values: 0x20}
  - {series: 'statusagg_writes_total{job="fleet", pod="a", result="failed"}', values: 0+2x14}
  alert_rule_test:
  - {alertname: StatusaggWritesFailing, eval_time: 9m}
  - alertname: StatusaggWritesFailing
    eval_time: 12m
    exp_alerts:
    - exp_labels: {severity: warning, job: fleet}
      exp_annotations:
        summary: The hub refuses status writes
        description: The leader's log names each object and the cause.
  - {alertname: StatusaggNotLeading, eval_time: 14m}
  - alertname: StatusaggNotLeading
    eval_time: 17m
    exp_alerts:
    - exp_labels: {severity: critical, job: fleet}
      exp_annotations: &notLeading {summary: No statusagg process is keeping the hub's status current}

- name: no process runs at all
  interval: 1m
  alert_rule_test:
  - alertname: StatusaggNotLeading
    eval_time: 2m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: *notLeading

- name: in the middle of a wave, the old version fails on one edge and is healthy on another
  interval: 1m
  input_series:
  - {series: 'statusagg_member_out_of_sync_objects{job="fleet", member="edge-2", own_verdict="Failing"}', values: 1x10}
  - {series: 'statusagg_member_out_of_sync_objects{job="fleet", member="edge-3", own_verdict="Failing"}', values: 0x10}
  - {series: 'statusagg_member_out_of_sync_objects{job="fleet", member="edge-3", own_verdict="Healthy"}', values: 2x10}
  - series: 'statusagg_unhealthy_object{job="fleet", kind="deployment.apps", namespace="pay", name="api", verdict="Unknown", own_verdict="Failing", reason="OutOfSync"}'
    values: 1x10
  - series: 'statusagg_unhealthy_object{job="fleet", kind="deployment.apps", namespace="pay", name="web", verdict="Unknown", own_verdict="Healthy", reason="OutOfSync"}'
    values: 1x10
  alert_rule_test:
  - {alertname: StatusaggOutOfSyncFailing, eval_time: 4m}
  - alertname: StatusaggOutOfSyncFailing
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, job: fleet, member: edge-2}
      exp_annotations:
        summary: 1 objects fail on edge-2, on a spec that is not the hub's
        description: "`kubectl statusagg get -A` lists them, and `describe` says why."
  - alertname: StatusaggObjectFailing
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, job: fleet, kind: deployment.apps, namespace: pay, name: api}
      exp_annotations: &apiFails
        summary: deployment.apps/api fails on a member
        description: "`kubectl statusagg describe` says where and why."

- name: an object fails for one reason after another, and others are past the limit
  interval: 1m
  input_series:
  - series: 'statusagg_unhealthy_object{job="fleet", kind="deployment.apps", namespace="pay", name="api", verdict="Failing", reason="FailedCreate"}'
    values: 1 1 1 stale
  - series: 'statusagg_unhealthy_object{job="fleet", kind="deployment.apps", namespace="pay", name="api", verdict="Failing", reason="ProgressDeadlineExceeded"}'
    values: _ _ _ 1x12
  - {series: 'statusagg_unhealthy_objects_omitted{job="fleet"}', values: 7x15}
  alert_rule_test:
  - {alertname: StatusaggObjectFailing, eval_time: 4m}
  - alertname: StatusaggObjectFailing
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, job: fleet, kind: deployment.apps, namespace: pay, name: api}
      exp_annotations: *apiFails
  - {alertname: StatusaggObjectsOmitted, eval_time: 14m}
  - alertname: StatusaggObjectsOmitted
    eval_time: 15m
    exp_alerts:
    - exp_labels: {severity: info, job: fleet}
      exp_annotations:
        summary: 7 unhealthy objects have no series, and so no alert of their own
        description: Failing objects come first. `--max-object-series` raises the limit.
