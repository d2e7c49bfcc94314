apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-recovers
  labels: {suite: policies}
spec:
  description: Once the failing edge is mended, nothing of the failure is left on the hub.
  members: [edge-1, edge-2]
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/securitypolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: Invalid, message: secret not found}]
  - setStatus:
      cluster: edge-2
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
  - run: {args: [aggregate, sp, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "False", message: {$contains: edge-1}}]
  - setStatus:
      cluster: edge-1
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
  - run: {args: [aggregate, sp, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", reason: Accepted, message: {$matches: "^2/2 clusters", $not: {$contains: secret}}}
