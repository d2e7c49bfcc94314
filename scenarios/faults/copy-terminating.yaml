apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: copy-terminating
  labels: {suite: faults}
spec:
  description: A copy that is being deleted no longer vouches for the route.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - patch: {cluster: edge-2, object: httproute/rates, merge: {metadata: {finalizers: [example.com/drain]}}}
  - delete: {cluster: edge-2, object: httproute/rates}
  - setStatus:
      clusters: [edge-1, edge-2]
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
          conditions:
          - {type: Accepted, status: Unknown, reason: Pending, message: {$matches: "^1/2 clusters", $contains: edge-2}}
