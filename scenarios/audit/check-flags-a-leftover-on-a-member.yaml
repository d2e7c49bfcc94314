apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: check-flags-a-leftover-on-a-member
  labels: {suite: audit}
spec:
  description: A member keeps the entry of a Gateway that the route has left. That is a warning on the member, not on the hub.
  members: [edge-1]
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: new}
        spec: {gatewayClassName: edge, listeners: [{name: http, protocol: HTTP, port: 80}]}
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: new}]
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: old}
          conditions: &fine [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
        - parentRef: {name: new}
          conditions: *fine
  - run: {args: [aggregate, httproute, --members, edge-1]}
  - run:
      args: [check, httproute, --members, edge-1]
      stdout: {$contains: ["rates on edge-1\n  warning GW-7", "0 errors, 1 warning"]}
  - run: {args: [check, httproute, --members, edge-1, --strict], exitCode: 1}
