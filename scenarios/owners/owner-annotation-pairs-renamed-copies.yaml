apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: owner-annotation-pairs-renamed-copies
  labels: {suite: owners}
spec:
  description: Copies under other names count for the hub object that they name. Of two on one edge, the worse counts.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub], file: ../objects/httproute.yaml}
  - apply:
      clusters: [edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata:
          name: rates-a
          annotations: {operator.kyma-project.io/owned-by: "${namespace}/rates"}
        spec: {parentRefs: [{name: public}]}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates-a
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*", --match, owner, --watch], background: true}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}
  - apply:
      clusters: [edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata:
          name: rates-b
          annotations: {statusagg.io/owned-by: "${namespace}/rates"}
        spec: {parentRefs: [{name: public}]}
  - setStatus:
      cluster: edge-2
      object: httproute/rates-b
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}, {type: ResolvedRefs, status: "True"}]
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: {$contains: edge-2}}
  - delete: {cluster: edge-2, object: httproute/rates-b}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}
