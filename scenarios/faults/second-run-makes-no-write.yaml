apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: second-run-makes-no-write
  labels: {suite: faults}
spec:
  description: With nothing changed a second run leaves the hub alone, and no run writes to an edge.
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
  - name: first-run
    run: {args: [aggregate, httproute, --members, "edge-*"], stdout: {$contains: updated}}
  - run: {args: [aggregate, httproute, --members, "edge-*"], stdout: {$contains: unchanged}}
  - expectUnchanged: {object: httproute/rates}
  - expectUnchanged: {clusters: [edge-1, edge-2], object: httproute/rates, since: first-run}
