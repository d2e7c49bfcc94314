apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-keeps-the-address-of-a-lagging-edge
  labels: {suite: gateways}
spec:
  description: An edge that lags behind an edit still serves, so its address stays for DNS.
  members: [edge-1, edge-2]
  requires: [gateways.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/gateway.yaml}
  - setStatus:
      cluster: edge-2
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.2}]
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
  - patch: {clusters: [hub, edge-1, edge-2], object: gateway/public, merge: {spec: {listeners: [{name: http, protocol: HTTP, port: 8080}]}}}
  - setStatus:
      cluster: edge-1
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.1}]
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
  - run: {args: [aggregate, gateway, --members, "edge-*"]}
  - expect:
      object: gateway/public
      status:
        addresses: [{value: 192.0.2.1}, {value: 192.0.2.2}]
        conditions:
        - {type: Programmed, status: Unknown, reason: Pending, message: {$contains: edge-2}}
