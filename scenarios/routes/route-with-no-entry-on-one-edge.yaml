apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-with-no-entry-on-one-edge
  labels: {suite: routes}
spec:
  description: >-
    One edge has an empty list of parents. It is pending and named, and Programmed holds Argo CD back until it
    reports.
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
  - setStatus: {cluster: edge-2, object: httproute/rates, status: {parents: []}}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: Pending, message: {$matches: "^1/2 clusters", $contains: edge-2}}
          - {type: Programmed, status: Unknown}
  - setStatus:
      cluster: edge-2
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
          conditions: [{type: Accepted, status: "True"}, {type: Programmed, $absent: true}]
