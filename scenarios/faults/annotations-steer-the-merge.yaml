apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: annotations-steer-the-merge
  labels: {suite: faults}
spec:
  description: An annotation on the hub names the members that count, and another has the object skipped.
  members: [edge-1, edge-2]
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
  - patch: {cluster: hub, object: httproute/rates, merge: {metadata: {annotations: {statusagg.io/ignore: "true"}}}}
  - run: {args: [aggregate, httproute, --members, "edge-*"], stdout: {$contains: skipped}}
  - expectUnchanged: {object: httproute/rates}
  - patch:
      cluster: hub
      object: httproute/rates
      merge: {metadata: {annotations: {statusagg.io/ignore: null, statusagg.io/members: edge-1}}}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}]
