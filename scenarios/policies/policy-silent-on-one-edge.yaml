apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-silent-on-one-edge
  labels: {suite: policies}
spec:
  description: An edge that reports no ancestor at all counts against the ancestors that the others report.
  members: [edge-1, edge-2]
  requires: [backendtrafficpolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/backendtrafficpolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: backendtrafficpolicy/retries
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
  - setStatus: {cluster: edge-2, object: backendtrafficpolicy/retries, status: {ancestors: []}}
  - run: {args: [aggregate, btp, --members, "edge-*"]}
  - expect:
      object: backendtrafficpolicy/retries
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: Pending, message: {$matches: "^1/2 clusters", $contains: edge-2}}
