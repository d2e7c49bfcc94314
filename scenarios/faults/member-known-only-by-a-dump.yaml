apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: member-known-only-by-a-dump
  labels: {suite: faults}
spec:
  description: A dump from an edge behind an air gap counts like the edges that answer.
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
  - run: {args: [aggregate, httproute, --members, "edge-*", --member-file, dumps/edge-9.yaml]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: {$matches: "^2/3 clusters", $contains: edge-9}}
