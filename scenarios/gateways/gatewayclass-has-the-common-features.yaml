apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: gatewayclass-has-the-common-features
  labels: {suite: gateways}
spec:
  description: A class supports the features that it supports on every edge.
  members: [edge-1, edge-2]
  requires: [gatewayclasses.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: GatewayClass
        metadata: {name: "${namespace}"}
        spec: {controllerName: example.com/edge}
  - setStatus:
      cluster: edge-1
      object: gatewayclass/${namespace}
      status:
        conditions: [{type: Accepted, status: "True"}]
        supportedFeatures: [{name: GRPCRoute}, {name: Gateway}, {name: HTTPRoute}]
  - setStatus:
      cluster: edge-2
      object: gatewayclass/${namespace}
      status:
        conditions: [{type: Accepted, status: "True"}]
        supportedFeatures: [{name: Gateway}, {name: HTTPRoute}, {name: TLSRoute}]
  - run: {args: [aggregate, "gatewayclass/${namespace}", --members, "edge-*"]}
  - expect:
      object: gatewayclass/${namespace}
      status:
        conditions: [{type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}]
        supportedFeatures: {$len: 2, $contains: [{name: Gateway}, {name: HTTPRoute}]}
