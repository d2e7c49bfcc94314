apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: init-gives-a-route-pending-entries
  labels: {suite: routes}
spec:
  description: A route with no status gets a pending entry for each parent, which aggregate later replaces.
  members: [edge-1]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/httproute-two-parents.yaml}
  - run: {args: [init, httproute]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 2
          $contains:
          - parentRef: {name: public}
            conditions:
            - {type: Accepted, status: Unknown, reason: Pending, message: {$contains: statusagg}, observedGeneration: null}
            - {type: ResolvedRefs, status: Unknown, reason: Pending, message: {$contains: statusagg}, observedGeneration: null}
          - parentRef: {name: internal}
            conditions:
            - {type: Accepted, status: Unknown, reason: Pending, message: {$contains: statusagg}, observedGeneration: null}
            - {type: ResolvedRefs, status: Unknown, reason: Pending, message: {$contains: statusagg}, observedGeneration: null}
  - run: {args: [init, httproute]}
  - expectUnchanged: {object: httproute/rates}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
        - parentRef: {name: internal}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 2
          $contains:
          - parentRef: {name: public}
            conditions: [{type: Accepted, status: "True"}]
          - parentRef: {name: internal}
            conditions: [{type: Accepted, status: "True"}]
