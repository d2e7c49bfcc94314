apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-rejected-on-one-edge
  labels: {suite: policies}
spec:
  description: One edge rejects a SecurityPolicy, and the hub says which, in either member order.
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
          conditions: [{type: Accepted, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: Invalid, message: secret not found}]
  - run: {args: [aggregate, securitypolicy, --members, "edge-1,edge-2"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
          $len: 1
          $contains:
          - ancestorRef: {name: public}
            conditions:
            - {type: Accepted, status: "False", reason: Invalid, message: {$matches: "^1/2 clusters", $contains: [edge-2, secret not found]}}
  - run: {args: [aggregate, securitypolicy, --members, "edge-2,edge-1"], stdout: {$contains: unchanged}}
  - expectUnchanged: {object: securitypolicy/auth}
