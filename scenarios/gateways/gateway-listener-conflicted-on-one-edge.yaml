apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-listener-conflicted-on-one-edge
  labels: {suite: gateways}
spec:
  description: A listener conflicts on one edge. The hub shows the fault, and drops it when no edge has it.
  members: [edge-1, edge-2]
  requires: [gateways.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/gateway.yaml}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: gateway/public
      status:
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
        listeners:
        - name: http
          attachedRoutes: 0
          supportedKinds: [{kind: HTTPRoute}]
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Programmed, status: "True"}
          - {type: ResolvedRefs, status: "True"}
  - setStatus:
      cluster: edge-2
      object: gateway/public
      status:
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
        listeners:
        - name: http
          attachedRoutes: 0
          supportedKinds: [{kind: HTTPRoute}]
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Programmed, status: "True"}
          - {type: ResolvedRefs, status: "True"}
          - {type: Conflicted, status: "True", reason: HostnameConflict}
  - run: {args: [aggregate, gateway, --members, "edge-*"]}
  - expect:
      object: gateway/public
      status:
        listeners:
        - name: http
          conditions:
          - {type: Conflicted, status: "True", reason: HostnameConflict, message: {$contains: edge-2}}
  - setStatus:
      cluster: edge-2
      object: gateway/public
      status:
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
        listeners:
        - name: http
          attachedRoutes: 0
          supportedKinds: [{kind: HTTPRoute}]
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Programmed, status: "True"}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, gateway, --members, "edge-*"]}
  - expect:
      object: gateway/public
      status:
        listeners:
        - name: http
          conditions: [{type: Accepted, status: "True"}, {type: Conflicted, $absent: true}]
