apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: copy-deleted-everywhere
  labels: {suite: faults}
spec:
  description: The last copy goes away, and the old True on the hub goes with it.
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
  - delete: {cluster: edge-1, object: httproute/rates}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: MissingOnCluster, message: {$matches: "^0/1 clusters", $contains: edge-1}}
