apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproute-accepted-everywhere
  labels: {suite: routes}
spec:
  description: Both edges accept a route, and the hub says so once, at its own generation.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run:
      args: [aggregate, httproute, --members, "edge-*"]
      stdout: httproute.gateway.networking.k8s.io/rates updated
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public}
            controllerName: statusagg.io/aggregator
            conditions:
            - {type: Accepted, status: "True", reason: Accepted, message: {$matches: "^2/2 clusters"}, observedGeneration: $generation}
            - {type: ResolvedRefs, status: "True", observedGeneration: $generation}
            - {type: Programmed, $absent: true}
