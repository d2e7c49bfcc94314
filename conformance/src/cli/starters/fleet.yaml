apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: "SCENARIO_NAME"
  labels: {suite: "SUITE_NAME"}
spec:
  description: One edge rejects a route, and the hub says which.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  # Put the same route on every cluster, in a namespace that is the scenario's own.
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public}]

  # Play each edge's controller. Times, generations and the controller's name are filled in.
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "True"}
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: no listener allows it}
          - {type: ResolvedRefs, status: "True"}

  # This is `kubectl statusagg aggregate ...`, which must exit with 0.
  - run: {args: [aggregate, httproute, --members, "edge-*"]}

  # Name only what matters. Lists match in any order.
  - expect:
      cluster: hub
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", message: {$contains: edge-2}}
