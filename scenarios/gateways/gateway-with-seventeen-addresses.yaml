apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gateway-with-seventeen-addresses
  labels: {suite: gateways}
spec:
  description: Seventeen addresses do not fit. The hub keeps the same sixteen on every run, and stays programmed.
  members: [edge-1, edge-2]
  requires: [gateways.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/gateway.yaml}
  - setStatus:
      cluster: edge-1
      object: gateway/public
      status:
        addresses:
        - {value: 192.0.2.11}
        - {value: 192.0.2.12}
        - {value: 192.0.2.13}
        - {value: 192.0.2.14}
        - {value: 192.0.2.15}
        - {value: 192.0.2.16}
        - {value: 192.0.2.17}
        - {value: 192.0.2.18}
        - {value: 192.0.2.19}
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: gateway/public
      status:
        addresses:
        - {value: 192.0.2.20}
        - {value: 192.0.2.21}
        - {value: 192.0.2.22}
        - {value: 192.0.2.23}
        - {value: 192.0.2.24}
        - {value: 192.0.2.25}
        - {value: 192.0.2.26}
        - {value: 192.0.2.27}
        conditions: [{type: Accepted, status: "True"}, {type: Programmed, status: "True"}]
  - run: {args: [aggregate, gateway, --members, "edge-*"]}
  - expect:
      object: gateway/public
      status:
        addresses: {$len: 16}
        conditions: [{type: Programmed, status: "True"}]
  - run: {args: [aggregate, gateway, --members, "edge-2,edge-1"], stdout: {$contains: unchanged}}
  - expectUnchanged: {object: gateway/public}
