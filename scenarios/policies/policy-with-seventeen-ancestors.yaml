apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-with-seventeen-ancestors
  labels: {suite: policies}
spec:
  description: Seventeen ancestors do not fit. The hub keeps sixteen, the failure among them, and states the cut.
  members: [edge-1, edge-2]
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/securitypolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: securitypolicy/auth
      status:
        ancestors:
        - {ancestorRef: {name: gateway-01}, conditions: &accepted [{type: Accepted, status: "True"}]}
        - {ancestorRef: {name: gateway-02}, conditions: *accepted}
        - {ancestorRef: {name: gateway-03}, conditions: *accepted}
        - {ancestorRef: {name: gateway-04}, conditions: *accepted}
        - {ancestorRef: {name: gateway-05}, conditions: *accepted}
        - {ancestorRef: {name: gateway-06}, conditions: *accepted}
        - {ancestorRef: {name: gateway-07}, conditions: *accepted}
        - {ancestorRef: {name: gateway-08}, conditions: *accepted}
        - {ancestorRef: {name: gateway-09}, conditions: *accepted}
  - setStatus:
      cluster: edge-2
      object: securitypolicy/auth
      status:
        ancestors:
        - {ancestorRef: {name: gateway-10}, conditions: *accepted}
        - {ancestorRef: {name: gateway-11}, conditions: *accepted}
        - {ancestorRef: {name: gateway-12}, conditions: *accepted}
        - {ancestorRef: {name: gateway-13}, conditions: *accepted}
        - {ancestorRef: {name: gateway-14}, conditions: *accepted}
        - {ancestorRef: {name: gateway-15}, conditions: *accepted}
        - {ancestorRef: {name: gateway-16}, conditions: *accepted}
        - ancestorRef: {name: gateway-17}
          conditions: [{type: Accepted, status: "False", reason: Invalid}]
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
          $len: 16
          $contains:
          - ancestorRef: {name: gateway-17}
            conditions: [{type: Accepted, status: "False", reason: Invalid}]
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
        - conditions: [{message: {$contains: 1 more left out}}]
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"], stdout: {$contains: unchanged}}
  - expectUnchanged: {object: securitypolicy/auth}
