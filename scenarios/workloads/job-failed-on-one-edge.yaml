apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: job-failed-on-one-edge
  labels: {suite: workloads}
spec:
  description: A Job fails on one edge while the other still runs it, and the hub's is Failed in a form that the server accepts.
  members: [edge-1, edge-2]
  providers: [local]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate}
        spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "shop:1"}]}}}
  - setStatus:
      cluster: edge-1
      status: {startTime: "2026-01-01T00:00:00Z", active: 1, ready: 1}
  - setStatus:
      cluster: edge-2
      status:
        startTime: "2026-01-01T00:01:00Z"
        failed: 7
        conditions:
        - {type: FailureTarget, status: "True", reason: BackoffLimitExceeded}
        - {type: Failed, status: "True", reason: BackoffLimitExceeded}
  - run: {args: [aggregate, job, --members, "edge-*"]}
  - expect:
      status:
        active: null
        failed: 7
        startTime: "2026-01-01T00:00:00Z"
        conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: {$contains: edge-2}}]
