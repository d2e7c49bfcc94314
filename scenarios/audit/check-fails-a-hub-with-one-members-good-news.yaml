apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: check-fails-a-hub-with-one-members-good-news
  labels: {suite: audit}
spec:
  description: A hub that copied its first member looks fine alone, and fails beside the member that rejects the route.
  members: [edge-1, edge-2]
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: public}
        spec: {gatewayClassName: edge, listeners: [{name: http, protocol: HTTP, port: 80}]}
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public}]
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
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: no listener allows it}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - run: {args: [check, httproute, --members, "edge-*", --strict], stdout: {$contains: Checked 3 objects}}
  - run: {args: [aggregate, httproute, --members, "edge-*", --strategy, first]}
  - run: {args: [check, httproute]}
  - run:
      args: [check, httproute, --members, "edge-*"]
      exitCode: 1
      stdout: {$contains: [error hub-disagrees, "edge-2: no listener allows it"]}
