apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-not-programmed-on-one-edge
  labels: {suite: gateways}
spec:
  description: >-
    One edge has not programmed a Gateway. The hub names it, and has both addresses and the one listener.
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
        listeners:
        - name: http
          attachedRoutes: 1
          supportedKinds: [{kind: HTTPRoute}]
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Programmed, status: "True"}
          - {type: ResolvedRefs, status: "True"}
  - setStatus:
      cluster: edge-2
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.2}]
        conditions:
        - {type: Accepted, status: "True"}
        - {type: Programmed, status: "False", reason: NoResources, message: no replica is ready}
        listeners:
        - name: http
          attachedRoutes: 1
          supportedKinds: [{kind: HTTPRoute}]
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Programmed, status: "False", reason: Pending}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, gateway, --members, "edge-*"]}
  - expect:
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.1}, {value: 192.0.2.2}]
        conditions:
        - {type: Accepted, status: "True"}
        - {type: Programmed, status: "False", reason: NoResources, message: {$matches: "^1/2 clusters", $contains: [edge-2, no replica is ready]}}
        listeners:
          $len: 1
          $contains:
          - name: http
            conditions:
            - {type: Accepted, status: "True"}
            - {type: Programmed, status: "False", message: {$contains: edge-2}}
