apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-listeners-merge-by-name
  labels: {suite: gateways}
spec:
  description: A listener has the most routes that any edge attached, and the kinds that every edge supports.
  members: [edge-1, edge-2]
  requires: [gateways.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/gateway.yaml}
  - setStatus:
      cluster: edge-1
      object: gateway/public
      status:
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
        listeners:
        - name: http
          attachedRoutes: 2
          supportedKinds: [{kind: HTTPRoute}, {kind: GRPCRoute}]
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
          attachedRoutes: 3
          supportedKinds: [{kind: HTTPRoute}]
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Programmed, status: "True"}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, gateway, --members, "edge-*"]}
  - expect:
      object: gateway/public
      status:
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
        listeners:
          $len: 1
          $contains:
          - name: http
            attachedRoutes: 3
            supportedKinds: {$len: 1, $contains: {kind: HTTPRoute}}
            conditions:
            - {type: Accepted, status: "True"}
            - {type: Programmed, status: "True"}
            - {type: ResolvedRefs, status: "True"}
