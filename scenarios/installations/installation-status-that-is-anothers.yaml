apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: installation-status-that-is-anothers
  labels: {suite: installations}
spec:
  description: >-
    A condition that the hub's own operator wrote stays, and that is reported, until --force-conflicts takes it
    over.
  members: [edge-1]
  requires: [installations.operator.tigera.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/installation.yaml}
  - setStatus:
      cluster: hub
      object: installation/default
      fieldManager: tigera-operator
      status:
        conditions:
        - {type: Ready, status: "False", reason: ResourceNotReady, message: written on the hub}
  - setStatus:
      cluster: edge-1
      object: installation/default
      status:
        conditions: [{type: Ready, status: "True", reason: AllObjectsAvailable}]
  - run: {args: [aggregate, installation/default, --members, "edge-*"], exitCode: 3}
  - expect:
      object: installation/default
      status:
        conditions:
        - {type: Ready, status: "False", reason: ResourceNotReady, message: written on the hub}
  - run: {args: [aggregate, installation/default, --members, "edge-*", --force-conflicts]}
  - expect:
      object: installation/default
      status:
        conditions: [{type: Ready, status: "True", message: {$matches: "^1/1 clusters"}}]
