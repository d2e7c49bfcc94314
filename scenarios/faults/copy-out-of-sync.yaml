apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: copy-out-of-sync
  labels: {suite: faults}
spec:
  description: An edit has not reached one edge. Its True is about another spec, and the hub names the field.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - patch: {clusters: [hub, edge-1], object: httproute/rates, merge: {spec: {hostnames: [rates.example.com]}}}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: OutOfSync, message: {$matches: "^1/2 clusters", $contains: [edge-2, hostnames]}}
  - run: {args: [aggregate, httproute, --members, "edge-*", --sync, ignore]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
