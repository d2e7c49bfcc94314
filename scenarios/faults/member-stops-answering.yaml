apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: member-stops-answering
  labels: {suite: faults}
spec:
  description: >-
    All is well, then an edge falls silent. The hub names it and keeps its address, and recovers when it is back.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io, gateways.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/gateway.yaml}
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-1
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.1}]
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.2}]
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
  - run: {args: [aggregate, "gateway,httproute", --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
  - disconnect: {cluster: edge-2}
  - run:
      args: [aggregate, "gateway,httproute", --members, "edge-*", --member-timeout, 3s]
      exitCode: 3
      stderr: {$contains: edge-2}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: ClusterUnreachable, message: {$matches: "^1/2 clusters", $contains: edge-2}}
  - expect:
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.1}, {value: 192.0.2.2}]
        conditions: [{type: Programmed, status: Unknown, reason: ClusterUnreachable}]
  - reconnect: {cluster: edge-2}
  - run: {args: [aggregate, "gateway,httproute", --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
