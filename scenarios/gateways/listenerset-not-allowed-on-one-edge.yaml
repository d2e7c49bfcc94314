apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: listenerset-not-allowed-on-one-edge
  labels: {suite: gateways}
spec:
  description: One edge does not allow a ListenerSet, and the hub says which.
  members: [edge-1, edge-2]
  requires: [listenersets.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: ListenerSet
        metadata: {name: extra}
        spec:
          parentRef: {name: public}
          listeners: [{name: http, protocol: HTTP, port: 8080}]
  - setStatus:
      cluster: edge-1
      object: listenerset/extra
      status:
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
      object: listenerset/extra
      status:
        conditions:
        - {type: Accepted, status: "False", reason: NotAllowed}
        - {type: Programmed, status: "False", reason: Invalid}
  - run: {args: [aggregate, listenerset, --members, "edge-*"]}
  - expect:
      object: listenerset/extra
      status:
        conditions:
        - {type: Accepted, status: "False", reason: NotAllowed, message: {$matches: "^1/2 clusters", $contains: edge-2}}
        - {type: Programmed, status: "False"}
        listeners:
        - name: http
          attachedRoutes: 1
