apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-moved-to-another-gateway
  labels: {suite: routes}
spec:
  description: >-
    A route moves to another Gateway and the edge keeps the old one's entry. The hub has only the new one.
  members: [edge-1]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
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
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
  - patch: {clusters: [hub, edge-1], object: httproute/rates, merge: {spec: {parentRefs: [{name: internal}]}}}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", observedGeneration: 1}
          - {type: ResolvedRefs, status: "True", observedGeneration: 1}
        - parentRef: {name: internal}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: internal}
            conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
