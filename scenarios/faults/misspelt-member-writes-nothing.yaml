apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: misspelt-member-writes-nothing
  labels: {suite: faults}
spec:
  description: A context that does not exist stops the run before any write, with the nearest name.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run:
      args: [aggregate, httproute, --members, "edge-1,egde-2"]
      exitCode: 2
      stderr: {$contains: [egde-2, edge-2]}
  - expectUnchanged: {object: httproute/rates}
