apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: installation-with-a-condition-twice
  labels: {suite: installations}
spec:
  description: An edge lists Ready twice. The hub has it once, as the worse of the two.
  members: [edge-1]
  requires: [installations.operator.tigera.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/installation.yaml}
  - setStatus:
      cluster: edge-1
      object: installation/default
      status:
        conditions:
        - {type: Ready, status: "True", reason: AllObjectsAvailable}
        - {type: Ready, status: "False", reason: ResourceNotReady}
  - run: {args: [aggregate, installation/default, --members, "edge-*"]}
  - expect:
      object: installation/default
      status:
        conditions:
          $len: 1
          $contains:
          - {type: Ready, status: "False", reason: ResourceNotReady}
