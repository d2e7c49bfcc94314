apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: installation-degraded-on-one-edge
  labels: {suite: installations}
spec:
  description: Calico is degraded on one edge, and the hub says where and why.
  members: [edge-1, edge-2]
  requires: [installations.operator.tigera.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/installation.yaml}
  - setStatus:
      cluster: edge-1
      object: installation/default
      status:
        conditions:
        - {type: Ready, status: "True", reason: AllObjectsAvailable}
        - {type: Degraded, status: "False", reason: AllObjectsAvailable}
  - setStatus:
      cluster: edge-2
      object: installation/default
      status:
        conditions:
        - {type: Ready, status: "False", reason: PodFailure}
        - {type: Degraded, status: "True", reason: PodFailure, message: calico-node is crashing}
  - run: {args: [aggregate, installation/default, --members, "edge-*"]}
  - expect:
      object: installation/default
      status:
        conditions:
        - {type: Ready, status: "False", reason: PodFailure, message: {$matches: "^1/2 clusters", $contains: edge-2}}
        - {type: Degraded, status: "True", reason: PodFailure, message: {$contains: [edge-2, calico-node is crashing]}}
