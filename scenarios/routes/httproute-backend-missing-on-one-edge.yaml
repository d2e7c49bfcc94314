apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproute-backend-missing-on-one-edge
  labels: {suite: routes}
spec:
  description: One edge lacks a backend. The route stays accepted, and the hub says where the reference fails.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound, message: service rates not found}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound, message: {$matches: "^1/2 clusters", $contains: [edge-2, service rates not found]}}
