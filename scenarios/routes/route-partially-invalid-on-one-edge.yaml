apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-partially-invalid-on-one-edge
  labels: {suite: routes}
spec:
  description: A dropped rule on one edge shows on the hub, but only beside Accepted=True.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "True"}
          - {type: PartiallyInvalid, status: "True", reason: UnsupportedValue, message: Dropped Rule 0}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: PartiallyInvalid, status: "True", reason: UnsupportedValue, message: {$contains: edge-2}}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: UnsupportedValue}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False"}, {type: PartiallyInvalid, $absent: true}]
