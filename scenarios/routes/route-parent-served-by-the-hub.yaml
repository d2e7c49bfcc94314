apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-parent-served-by-the-hub
  labels: {suite: routes}
spec:
  description: A parent that no edge reports and a controller on the hub does is left to that controller.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute-two-parents.yaml}
  - setStatus:
      cluster: hub
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: internal}
          controllerName: example.com/mesh
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 2
          $contains:
          - parentRef: {name: internal}
            controllerName: example.com/mesh
            conditions: [{type: Accepted, status: "True"}]
          - parentRef: {name: public}
            controllerName: statusagg.io/aggregator
            conditions: [{type: Accepted, status: "True"}]
