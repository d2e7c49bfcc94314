apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-generations-do-not-cross
  labels: {suite: routes}
spec:
  description: The copy has the hub's spec at a later generation. The hub's status carries the hub's generation.
  members: [edge-1]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/httproute.yaml}
  - patch: {cluster: edge-1, object: httproute/rates, merge: {spec: {hostnames: [draft.example.com]}}}
  - patch: {clusters: [hub, edge-1], object: httproute/rates, merge: {spec: {hostnames: [rates.example.com]}}}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - expect: {cluster: edge-1, object: httproute/rates, metadata: {generation: 3}}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", observedGeneration: 2}
          - {type: ResolvedRefs, status: "True", observedGeneration: 2}
