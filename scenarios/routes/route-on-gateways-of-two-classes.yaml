apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-on-gateways-of-two-classes
  labels: {suite: routes}
spec:
  description: >-
    Two controllers report a route, in a different order on each edge. The hub has two entries that stay put.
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
          controllerName: example.com/envoy
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
        - parentRef: {name: internal}
          controllerName: example.com/mesh
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: internal}
          controllerName: example.com/mesh
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners}
          - {type: ResolvedRefs, status: "True"}
        - parentRef: {name: public}
          controllerName: example.com/envoy
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 2
          $contains:
          - parentRef: {name: public}
            controllerName: statusagg.io/aggregator
            conditions: [{type: Accepted, status: "True"}]
          - parentRef: {name: internal}
            controllerName: statusagg.io/aggregator
            conditions: [{type: Accepted, status: "False", message: {$contains: edge-2}}]
  - run: {args: [aggregate, httproute, --members, "edge-2,edge-1"], stdout: {$contains: unchanged}}
  - expectUnchanged: {object: httproute/rates}
