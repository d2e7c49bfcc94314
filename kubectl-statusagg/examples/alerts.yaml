# Prometheus rules for `aggregate --watch --listen`. They expect one `job` for each Deployment.
# With the Prometheus operator, put `groups` under the `spec` of a PrometheusRule.
groups:
- name: statusagg
  rules:
  - alert: StatusaggMemberSilent
    expr: max by (job, member) (statusagg_member_up) == 0
    for: 2m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.member }} does not answer, or refuses access"
      description: "Its objects are Unknown on the hub. `kubectl statusagg members` says why."

  - alert: StatusaggMemberFailing
    expr: max by (job, member) (statusagg_member_failing_objects) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} objects fail on {{ $labels.member }}"
      description: "`kubectl statusagg get -A` lists them, and `describe` says why."

  # In the middle of a rollout such an object is only Unknown on the hub, so the alert above is quiet.
  - alert: StatusaggOutOfSyncFailing
    expr: max by (job, member) (statusagg_member_out_of_sync_objects{own_verdict="Failing"}) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} objects fail on {{ $labels.member }}, on a spec that is not the hub's"
      description: "`kubectl statusagg get -A` lists them, and `describe` says why."

  # Route this one by namespace. Scrape with `honor_labels`, or Prometheus may put the pod's own there.
  # The reason is left out, since each change of it would start the five minutes again.
  - alert: StatusaggObjectFailing
    expr: |
      max by (job, kind, namespace, name) (
        statusagg_unhealthy_object{verdict="Failing"} or statusagg_unhealthy_object{own_verdict="Failing"}
      )
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.kind }}/{{ $labels.name }} fails on a member"
      description: "`kubectl statusagg describe` says where and why."

  - alert: StatusaggObjectsOmitted
    expr: max by (job) (statusagg_unhealthy_objects_omitted) > 0
    for: 15m
    labels: {severity: info}
    annotations:
      summary: "{{ $value }} unhealthy objects have no series, and so no alert of their own"
      description: Failing objects come first. `--max-object-series` raises the limit.

  # The hub's status stays as it was, True included, for as long as nobody writes.
  - alert: StatusaggNotLeading
    expr: max by (job) (statusagg_leader) == 0 or absent(statusagg_leader)
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: No statusagg process is keeping the hub's status current

  - alert: StatusaggWritesFailing
    expr: sum by (job) (rate(statusagg_writes_total{result="failed"}[5m])) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: The hub refuses status writes
      description: The leader's log names each object and the cause.
