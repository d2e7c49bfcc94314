apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-edited-after-a-failure
  labels: {suite: routes}
spec:
  description: An edge has not looked at an edit yet. Its old failure is pending, and so is its old success.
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
          - {type: Accepted, status: "False", reason: NoMatchingListenerHostname}
          - {type: ResolvedRefs, status: "True"}
  - patch: {clusters: [hub, edge-1, edge-2], object: httproute/rates, merge: {spec: {hostnames: [rates.example.com]}}}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: Pending, message: {$matches: "^0/2 clusters", $contains: [edge-1, edge-2]}}
          - {type: ResolvedRefs, status: Unknown}
