apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: member-rewrites-only-timestamps
  labels: {suite: faults}
spec:
  description: A controller resets its timestamps on every write. That makes no write to the hub.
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
          conditions:
          - {type: Accepted, status: "True", lastTransitionTime: "2024-05-01T10:00:00Z"}
          - {type: ResolvedRefs, status: "True", lastTransitionTime: "2024-05-01T10:00:00Z"}
  - run: {args: [aggregate, httproute, --members, "edge-*"], stdout: {$contains: updated}}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", lastTransitionTime: "2024-05-02T11:00:00Z"}
          - {type: ResolvedRefs, status: "True", lastTransitionTime: "2024-05-02T11:00:00Z"}
  - run: {args: [aggregate, httproute, --members, "edge-*"], stdout: {$contains: unchanged}}
  - expectUnchanged: {object: httproute/rates}
