apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: owner-falls-back-to-the-name
  labels: {suite: owners}
spec:
  description: A copy with no annotation, or one that names no hub object, goes by its name.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - patch:
      cluster: edge-2
      object: httproute/rates
      merge: {metadata: {annotations: {statusagg.io/owned-by: "${namespace}/gone"}}}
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
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*", --match, owner]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", message: {$matches: "^1/2 clusters", $contains: edge-2}}
