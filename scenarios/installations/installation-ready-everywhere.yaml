apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: installation-ready-everywhere
  labels: {suite: installations}
spec:
  description: >-
    The operator has put its defaults in each copy's spec. The hub is ready, with the fields that the edges agree
    on.
  members: [edge-1, edge-2]
  requires: [installations.operator.tigera.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/installation.yaml}
  - patch: {clusters: [edge-1, edge-2], object: installation/default, merge: {spec: {controlPlaneReplicas: 2}}}
  - setStatus:
      cluster: edge-1
      object: installation/default
      status:
        variant: Calico
        mtu: 1450
        conditions:
        - {type: Ready, status: "True", reason: AllObjectsAvailable}
        - {type: Degraded, status: "False", reason: AllObjectsAvailable}
  - setStatus:
      cluster: edge-2
      object: installation/default
      status:
        variant: Calico
        mtu: 8950
        conditions:
        - {type: Ready, status: "True", reason: AllObjectsAvailable}
        - {type: Degraded, status: "False", reason: AllObjectsAvailable}
  - run: {args: [aggregate, installation/default, --members, "edge-*"]}
  - expect:
      object: installation/default
      status:
        variant: Calico
        mtu: {$absent: true}
        conditions:
        - {type: Ready, status: "True", message: {$matches: "^2/2 clusters"}}
        - {type: Degraded, status: "False"}
