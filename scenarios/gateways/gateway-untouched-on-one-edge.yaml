apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-untouched-on-one-edge
  labels: {suite: gateways}
spec:
  description: One edge's Gateway still has the CRD's default status. That edge is pending, and named.
  members: [edge-1, edge-2]
  requires: [gateways.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/gateway.yaml}
  - setStatus:
      cluster: edge-1
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.1}]
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
  - run: {args: [aggregate, gateway, --members, "edge-*"]}
  - expect:
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.1}]
        conditions:
        - {type: Accepted, status: Unknown, reason: Pending, message: {$matches: "^1/2 clusters", $contains: edge-2}}
        - {type: Programmed, status: Unknown, reason: Pending, message: {$matches: "^1/2 clusters", $contains: edge-2}}
