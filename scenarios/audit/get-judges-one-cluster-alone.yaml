apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: get-judges-one-cluster-alone
  labels: {suite: audit}
spec:
  description: With no members, get judges a cluster's own status, and no status is never Healthy.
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
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound, message: no such Service}
  - run:
      args: [get, httproute/rates, --context, edge-1]
      stdout: {$matches: "rates +Healthy +1/1"}
  - run:
      args: [get, httproute/rates, --context, edge-2]
      stdout: {$matches: "rates +Failing +0/1 +edge-2: BackendNotFound"}
  - run:
      args: [get, httproute/rates]
      stdout: {$matches: "rates +Unknown +0/1 +hub: Pending"}
