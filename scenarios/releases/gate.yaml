apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gate
  labels: {suite: releases}
spec:
  description: A rollout is done on one edge and under way on the other.
  members: [edge-1, edge-2]
  providers: [local]
  definitions:
  - &rollingOut
    observedGeneration: $generation
    replicas: 3
    updatedReplicas: 1
    readyReplicas: 2
    availableReplicas: 2
    conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: ReplicaSetUpdated}]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/deployment.yaml}
  - setStatus:
      cluster: edge-1
      status: {<<: *rollingOut, replicas: 2, updatedReplicas: 2, conditions: [{type: Available, status: "True"}]}
  - setStatus: {cluster: edge-2, status: *rollingOut}
  cases:
  - name: fail-fast-ends-at-a-missed-progress-deadline
    steps:
    - run: {args: [wait, deployment/shop, --members, "edge-*", --timeout, 1h, --fail-fast, -o, json], background: true}
    - expectOutput:
        stderr: {$matches: '\ds: 0/1 objects are done; waiting for deployment.apps/shop on edge-2: RollingOut'}
    - setStatus:
        cluster: edge-2
        status:
          <<: *rollingOut
          conditions:
          - {type: Available, status: "True"}
          - {type: Progressing, status: "False", reason: ProgressDeadlineExceeded, lastTransitionTime: "2026-01-01T10:00:00Z"}
    - await:
        exitCode: 1
        stderr: {$contains: "deployment.apps/shop on edge-2: ProgressDeadlineExceeded"}
        stdout:
          $json:
            result: Failing
            unmet: {$len: 1, $contains: [{kind: Deployment, name: shop, member: edge-2}]}
            items: [{members: [{name: edge-2, verdict: Failing, since: "2026-01-01T10:00:00Z"}]}]

  - name: status-names-the-edge-that-is-not-done
    steps:
    - run:
        args: [status, -n, "${namespace}", --members, "edge-*", -o, json]
        stdout:
          $json:
            healthy: false
            problems: {$len: 1, $contains: [{members: [edge-2], reason: RollingOut, objects: [{kind: Deployment, name: shop}]}]}

  - name: allow-unhealthy-names-who-falls-short
    steps:
    - run: {args: [wait, deployment/shop, --members, "edge-*", --timeout, "0", --allow-unhealthy, 49%], exitCode: 1}
    - run:
        args: [wait, deployment/shop, --members, "edge-*", --timeout, "0", --allow-unhealthy, 50%]
        stderr: {$contains: "--allow-unhealthy lets this pass without edge-2"}

  - name: jsonpath-needs-the-value-on-every-edge
    steps:
    - run: {args: [wait, deployment/shop, --members, "edge-*", --for, "jsonpath={.status.readyReplicas}=2"]}
    - run:
        args: [wait, deployment/shop, --members, "edge-*", --timeout, "0", --for, "jsonpath={.status.updatedReplicas}=2"]
        exitCode: 1
        stderr: {$contains: "on edge-2: .status.updatedReplicas is 1, not 2"}

  - name: delete-waits-for-the-last-copy
    steps:
    - delete: {clusters: [hub, edge-1]}
    - run:
        args: [wait, deployment/shop, --members, "edge-*", --timeout, "0", --for, delete]
        exitCode: 1
        stderr: {$contains: "deployment.apps/shop on edge-2: still exists"}
    - run: {args: [wait, -f, ../objects/deployment.yaml, --no-hub, --members, "edge-*", --timeout, 1h, --for, delete], background: true}
    - delete: {cluster: edge-2}
    - await: {stdout: deployment.apps/shop condition met}
