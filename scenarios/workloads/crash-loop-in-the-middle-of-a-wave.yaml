apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: crash-loop-in-the-middle-of-a-wave
  labels: {suite: workloads}
spec:
  description: The hub and one edge have the new version. The old one crashes on the other edge, and get, describe, the page and the alert's metric show it.
  members: [edge-1, edge-2]
  providers: [local]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/deployment.yaml}
  - patch:
      clusters: [hub, edge-1]
      json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "shop:2"}]
  - setStatus:
      cluster: edge-1
      status:
        observedGeneration: $generation
        replicas: 2
        updatedReplicas: 2
        readyReplicas: 2
        availableReplicas: 2
        conditions: [{type: Available, status: "True"}]
  - setStatus:
      cluster: edge-2
      status:
        observedGeneration: $generation
        replicas: 2
        updatedReplicas: 2
        conditions:
        - {type: Available, status: "False", reason: MinimumReplicasUnavailable}
        - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
  - apply:
      clusters: [edge-2]
      objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: shop-1, labels: {app: shop}}
        spec: {containers: [{name: app, image: "shop:1"}]}
  - setStatus:
      cluster: edge-2
      status:
        phase: Running
        containerStatuses:
        - {name: app, image: "shop:1", imageID: a, ready: false, restartCount: 7, state: {waiting: {reason: CrashLoopBackOff}}}
  - run:
      args: [get, deployment, --members, "edge-*"]
      stdout: {$contains: "edge-2: Failing on its own spec"}
  - run:
      args: [describe, deployment, --members, "edge-*"]
      stdout: {$matches: "why on edge-2\\s+pod/shop-1: CrashLoopBackOff"}
  - run:
      args: [get, deployment, --members, "edge-*", -o, html]
      stdout: {$contains: "edge-2: Failing on its own spec"}
  - name: the metric that StatusaggOutOfSyncFailing reads
    timeout: 1m
    script: |
      log=$(mktemp)
      trap 'rm -f "$log"' EXIT
      kubectl statusagg aggregate deployment --members 'edge-*' --watch --listen 0 >"$log" 2>&1 &
      until address=$(sed -n 's/^listening on //p' "$log") && [ -n "$address" ] &&
        KUBECONFIG=/dev/null kubectl --server "http://$address" get --raw /metrics |
        grep -Fx 'statusagg_member_out_of_sync_objects{member="edge-2",own_verdict="Failing"} 1'
      do sleep 0.2; done
