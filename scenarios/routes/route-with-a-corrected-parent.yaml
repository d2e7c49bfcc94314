apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-with-a-corrected-parent
  labels: {suite: routes}
spec:
  description: >-
    An entry failed at generation 1 and the corrected parent is fine at 2. The old failure counts for nothing.
  members: [edge-1]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/httproute.yaml}
  - patch: {clusters: [hub, edge-1], object: httproute/rates, merge: {spec: {parentRefs: [{name: public, sectionName: http}]}}}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, observedGeneration: 1}
        - parentRef: {name: public, sectionName: http}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public, sectionName: http}
            conditions:
            - {type: Accepted, status: "True", observedGeneration: 2}
            - {type: ResolvedRefs, status: "True"}
