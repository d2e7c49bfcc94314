apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: crash-loop-in-the-middle-of-a-wave
  labels: {suite: workloads}
spec:
  description: The hub and one edge have the new version. The old one crashes on the other edge, and get, describe, the page and the alert's metric show it.
  members: [edge-1, edge-2]
  workloads: true
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/deployment.yaml}
  - patch:
      clusters: [hub, edge-1]
      json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "shop:2"}]
  - patch:
      cluster: edge-2
      json: [{op: replace, path: /spec/template/spec/containers/0/image, value: "shop:crash"}]
  - expect: {cluster: edge-1, status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2}}
  - name: until the pod has crashed
    timeout: 1m
    script: until kubectl statusagg get deployment --members 'edge-*' -o json | grep CrashLoopBackOff; do sleep 0.2; done
  - run:
      args: [get, deployment, --members, "edge-*", --grace, 0s]
      stdout: {$contains: "edge-2: Failing on its own spec"}
  - run:
      args: [describe, deployment, --members, "edge-*", --grace, 0s]
      stdout: {$matches: "why on edge-2\\s+pod/shop-\\S+: CrashLoopBackOff"}
  - run:
      args: [get, deployment, --members, "edge-*", --grace, 0s, -o, html]
      stdout: {$contains: "edge-2: Failing on its own spec"}
  - name: the metric that StatusaggOutOfSyncFailing reads
    timeout: 1m
    script: |
      log=$(mktemp)
      trap 'rm -f "$log"' EXIT
      kubectl statusagg aggregate deployment --members 'edge-*' --grace 0s --watch --listen 0 >"$log" 2>&1 &
      until address=$(sed -n 's/^listening on //p' "$log") && [ -n "$address" ] &&
        KUBECONFIG=/dev/null kubectl --server "http://$address" get --raw /metrics |
        grep -Fx 'statusagg_member_out_of_sync_objects{member="edge-2",own_verdict="Failing"} 1'
      do sleep 0.2; done
