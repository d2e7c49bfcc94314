apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: member-refuses-connections
  labels: {suite: faults}
spec:
  description: >-
    An edge is down. A failure elsewhere still shows, the lost edge's ancestor stays, and a second run makes no
    write.
  members: [edge-1, edge-2]
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/securitypolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: east}
          conditions: [{type: Accepted, status: "False", reason: Invalid}]
  - setStatus:
      cluster: edge-2
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: west}
          conditions: [{type: Accepted, status: "True"}]
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: west}
          conditions: [{type: Accepted, status: "True"}]
  - disconnect: {cluster: edge-2, mode: stop}
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"], exitCode: 3}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: east}
          conditions:
          - {type: Accepted, status: "False", reason: Invalid, message: {$contains: [edge-1, edge-2]}}
        - ancestorRef: {name: west}
          conditions:
          - {type: Accepted, status: Unknown, reason: ClusterUnreachable, message: {$contains: edge-2}}
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"], exitCode: 3}
  - expectUnchanged: {object: securitypolicy/auth}
