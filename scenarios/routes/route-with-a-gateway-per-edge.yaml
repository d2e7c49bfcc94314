apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-with-a-gateway-per-edge
  labels: {suite: routes}
spec:
  description: Under --expect present, a parent counts only the edges that report it.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute-two-parents.yaml}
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
        - parentRef: {name: internal}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*", --expect, present]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}]
        - parentRef: {name: internal}
          conditions: [{type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}]
