apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-sections-are-separate-parents
  labels: {suite: routes}
spec:
  description: Two listeners of one Gateway are two parents, each with its own result.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public, sectionName: http}, {name: public, sectionName: https}]
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public, sectionName: http}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
        - parentRef: {name: public, sectionName: https}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public, sectionName: http}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
        - parentRef: {name: public, sectionName: https}
          conditions:
          - {type: Accepted, status: "False", reason: NoMatchingParent}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 2
          $contains:
          - parentRef: {name: public, sectionName: http}
            conditions: [{type: Accepted, status: "True"}]
          - parentRef: {name: public, sectionName: https}
            conditions: [{type: Accepted, status: "False", reason: NoMatchingParent}]
